#!/usr/bin/env bash
# Checks the syntax of the HIP code paths, for the host and for gfx90a. It needs no GPU, and no Kokkos
# that was built for one. Takes a configured build folder with MPI.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
build=$1

# shellcheck source=cmake/quickstart/dependencies.sh
source cmake/quickstart/dependencies.sh

hip_recipe() {
  use_suite unstable
  unpack "$staging" libamdhip64-dev
}
# Outside the prefix, where CMake could take these headers for an installed HIP.
prefix=$cache/checks provide HIP hip_recipe

# The packaged Kokkos has the headers of every back end, and only its configuration names OpenMP.
kokkos=$build/hip-kokkos
rm -rf "$kokkos"
cp -r "$prefix/Kokkos/include/kokkos" "$kokkos"
sed -i '/^#define KOKKOS_ENABLE_OPENMP$/d' "$kokkos/KokkosCore_config.h"
printf '#define KOKKOS_%s\n' ENABLE_SERIAL ENABLE_HIP ARCH_AMD_GFX90A 'ARCH_AMD_GPU "gfx90a"' \
  >>"$kokkos/KokkosCore_config.h"
sed -i -E 's/^(.*_)OPENMP(.*)$/\1SERIAL\2\n\1HIP\2/' "$kokkos"/KokkosCore_Config_{Fwd,Declare}Backend.hpp
echo '#include <setup/Kokkos_Setup_HIP.hpp>' >>"$kokkos/KokkosCore_Config_SetupBackend.hpp"
echo '#define DESUL_ATOMICS_ENABLE_HIP' >>"$kokkos/desul/atomics/Config.hpp"

echo 'static_assert(std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::HIP>);' \
  >>"$kokkos/Kokkos_Core.hpp"

read -ra mpi <<<"$(mpicxx -show | grep -oE -- '-I[^ ]+' | tr '\n' ' ')"
clang++-22 -x hip -std=c++20 -fsyntax-only --offload-arch=gfx90a -nogpulib --rocm-path="$cache/checks/HIP" \
  -D__AMDGCN_WAVEFRONT_SIZE=64 -Wall -Wextra -Werror -isystem "$kokkos" "${mpi[@]}" \
  -Icore -Icomm -Isolvers -Isolvers/bindings/include -I"$build/include" \
  "$build/solvers/Kernels_double__double.cpp" solvers/bindings/c/OtherDevice.cpp
