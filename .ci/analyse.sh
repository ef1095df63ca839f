#!/usr/bin/env bash
# The slow checks that run no code: mypy, the Cuda and HIP code paths, and clang-tidy. Takes the
# Python of .ci/run, CMake's option for the dependencies, and its other options.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
python=$1 dependencies=$2 build=build/ci-analysis

"$python" -m mypy --strict --cache-dir build/ci-mypy bench/study solvers/npcf/gramsci_plot.py
"$python" -m mypy --strict --cache-dir build/ci-mypy --ignore-missing-imports \
  --allow-subclassing-any cmake/spack_repo/pascaltdma/packages/pascal_tdma/package.py

cmake -S . -B "$build" "${@:2}" -DCMAKE_BUILD_TYPE=Release -DPascalTDMA_ENABLE_FORTRAN=OFF >/dev/null
cmake -S . -B "$build-serial" "$dependencies" -DPascalTDMA_ENABLE_MPI=OFF \
  -DPascalTDMA_ENABLE_CFITSIO=OFF -DPascalTDMA_ENABLE_FORTRAN=OFF >/dev/null

"$python" -m pip install --quiet 'cuda-toolkit[cccl,crt,cudart,nvcc,nvvm]==13.0.2' \
  nvidia-nccl-cu13==2.28.9
.ci/gpu_paths.sh "$build" "${python%/bin/*}"/lib/python3*/site-packages/nvidia

# The examples on Kokkos move into one unity file, each in a namespace, so that the solver is read
# once. There, `main` looks like a function that could be static.
mapfile -t examples < <(grep -l '<PascalTDMA.hpp>' "$PWD"/docs/examples/*.cpp)
unity_file() { echo "$build/docs/examples/CMakeFiles/$1.dir/Unity/unity_0_cxx.cxx"; }
joined=$(grep -h '^#include <' "${examples[@]}" | sort -u)
joined+=$'\n'"#include \"$PWD/docs/examples/process_grid.hpp\""
for example in "${examples[@]}"; do
  name=$(basename "$example" .cpp)
  joined+=$(printf '\nnamespace %s {\n#include "%s"\n}' "$name" "$example")
  : >"$(unity_file "$name")"
done
echo "$joined" >"$(unity_file first_solve)"
echo '{InheritParentConfig: true, Checks: -misc-use-internal-linkage}' >"$build/docs/examples/.clang-tidy"

# Every file that a CPU build compiles. Where files or instances differ only in their types and
# instruction sets, it takes one of each kind.
tidy=(run-clang-tidy-22 -quiet -j "$(nproc)")
"${tidy[@]}" -p "$build" -extra-arg=-UTEST_HAS_FLOAT -extra-arg=-UTEST_EMULATES_GPU '/TrialSolver\.cpp$'
"${tidy[@]}" -p "$build" '/(?!TrialSolver\.|(Solvers|Sweeps)_(?!\w*_double_))[^/]*\.c(pp|xx)?$'
"${tidy[@]}" -p "$build-serial" 'WithoutMpi|FitsCatalogue|/test/consumer/.*\.c'
