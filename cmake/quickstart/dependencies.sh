# shellcheck shell=bash
# Supplies what the machine lacks. set_up leaves the CMAKE_PREFIX_PATH in $prefix_path.
#
# Compilers, MPI and LAPACK come from the system's own suite. Kokkos, Kokkos Kernels and Catch2 are
# too old there, so newer suites' packages are unpacked into the cache, never into the system.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/pascal-tdma
[[ $cache == /* ]] || cache=$PWD/$cache
# CMake searches <prefix>/<Package>/lib/cmake, so one entry finds every package below it.
prefix=$cache/prefix

step() { echo "==> $*" >&2; }

fail() {
  echo "quickstart: $*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

is_debian() { have apt-get && grep -qsx 'ID=debian' /etc/os-release; }

explain_other_system() {
  cat >&2 <<TEXT
quickstart: $1 is missing, and this script can fetch it on Debian only. Please install
  - a C++20 compiler, make, and CMake 3.25 or later
  - an MPI library (MPICH or Open MPI)
  - Kokkos 4.6 or later, and name it in Kokkos_ROOT
  - for the tests: Catch2 3 and LAPACK; for the benchmark: CLI11, nlohmann-json, Kokkos Kernels
for example with "spack install kokkos+openmp kokkos-kernels catch2 cli11 nlohmann-json mpich
openblas", and run this again.
TEXT
  exit 1
}

# Installs the named packages of the system's own suite.
install_packages() {
  local as_root=()
  if ((EUID != 0)); then
    have sudo || fail "please run as root: apt-get install $*"
    as_root=(sudo)
  fi
  step "Installing with apt: $*"
  as_root+=(env DEBIAN_FRONTEND=noninteractive)
  # After an interruption dpkg finishes what it can, and apt repairs the rest.
  "${as_root[@]}" dpkg --configure -a >&2 || true
  "${as_root[@]}" apt-get update >&2
  "${as_root[@]}" apt-get install -y --fix-broken --no-install-recommends >&2
  "${as_root[@]}" apt-get install -y --no-install-recommends "$@" >&2
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

is_at_least() { [[ $(printf '%s\n' "$2" "$1" | sort -V | head -n 1) == "$2" ]]; }

# Debian's mpich package has mpicxx without the headers.
have_mpi() { have mpicxx && have mpiexec && mpicxx -E -x c++ - <<<'#include <mpi.h>' &>/dev/null; }

install_system_packages() {
  local scope=$1 missing=() version
  have "${CXX:-c++}" || missing+=(g++)
  have make || missing+=(make)
  have cmake || missing+=(cmake)
  have_mpi || missing+=(mpich libmpich-dev)
  if is_debian; then
    [[ $scope == library ]] || is_installed liblapack-dev || is_installed libopenblas-dev ||
      missing+=(liblapack-dev)
    ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
  elif ((${#missing[@]} > 0)); then
    explain_other_system "${missing[0]}"
  fi
  version=$(cmake --version | awk 'NR == 1 { print $3 }')
  is_at_least "$version" 3.25 || fail "CMake is $version but must be 3.25 or later"
}

# apt with a source list and a state of its own. It checks signatures as usual.
private_apt() {
  "$1" -o Dir::Etc::SourceList="$cache/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null \
    -o Dir::State::Lists="$cache/apt/lists" -o Dir::Cache="$cache/apt/cache" \
    -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none -o Acquire::Retries=3 "${@:2}"
}

system_mirror() {
  # shellcheck disable=SC2016 # apt expands $(REPO_URI).
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
    awk -v suite="$1" '($2 == suite || $2 == "stable") && !found { print $1; found = 1 }'
}

release_name() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release; }

# Points the private apt at one suite.
use_suite() {
  local suite=$1 mirror=${PASCAL_TDMA_MIRROR:-$(system_mirror "$(release_name)")}
  [[ -n $mirror ]] || fail "apt names no Debian mirror; set PASCAL_TDMA_MIRROR to the URL of one"
  step "Reading the package list of Debian $suite"
  mkdir -p "$cache/apt/lists/partial" "$cache/apt/cache/archives/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
    >"$cache/apt/sources.list"
  private_apt apt-get update --error-on=any >&2 ||
    fail "could not read $suite at $mirror; check the network or set PASCAL_TDMA_MIRROR"
  current_suite=$suite
}

# Unpacks packages of the current suite below the given root.
unpack() {
  local root=$1 archive packages=("${@:2}")
  step "Downloading ${packages[*]}"
  (cd "$staging" && private_apt apt-get download "${packages[@]/%//$current_suite}" >&2)
  for archive in "$staging"/*.deb; do
    dpkg -x "$archive" "$root"
    rm "$archive"
  done
}

# Runs a recipe in a staging folder and renames the result, so a package is whole or absent.
provide() {
  local package=$1 recipe=$2
  if [[ -d $prefix/$package ]]; then
    step "$package is in $prefix"
    return
  fi
  staging=$cache/staging
  rm -rf "$staging"
  mkdir -p "$staging" "$prefix"
  "$recipe"
  mv "$staging/usr" "$prefix/$package"
  rm -rf "$staging"
}

kokkos_recipe() {
  local runtime_package config lib
  use_suite unstable
  runtime_package=$(private_apt apt-cache depends libkokkos-dev/unstable |
    awk '$1 == "Depends:" && $2 ~ /^libkokkos/ { print $2 }')
  unpack "$staging" libkokkos-dev "$runtime_package"
  config=$(dirname "$staging"/usr/lib/*/cmake/Kokkos/KokkosConfig.cmake)
  lib=${config%/cmake/Kokkos}
  # The package names an absolute include path, and two archives that it does not ship.
  # shellcheck disable=SC2016 # CMake expands the variable.
  sed -i 's|"/usr/include/kokkos"|"${_IMPORT_PREFIX}/include/kokkos"|' "$config/KokkosTargets.cmake"
  printf '!<arch>\n' | tee "$lib/libkokkosalgorithms.a" >"$lib/libkokkossimd.a"
  [[ $(release_name) != bookworm ]] || add_newer_runtime "$config" "$lib"
}

# That Kokkos needs a newer glibc than Debian 12 has. Programs that link it get a private one.
add_newer_runtime() {
  local config=$1 lib=$2 loader
  use_suite trixie
  unpack "$staging/runtime" libc6 libstdc++6 libgomp1 libgcc-s1
  mv "$staging/runtime${lib#"$staging"}" "$lib/runtime"
  loader=$(basename "$lib"/runtime/ld-linux*.so.*)
  cat >>"$config/KokkosTargets.cmake" <<TEXT

get_filename_component(_runtime "\${CMAKE_CURRENT_LIST_DIR}/../../runtime" ABSOLUTE)
set_property(TARGET Kokkos::kokkoscore APPEND PROPERTY INTERFACE_LINK_OPTIONS
  "LINKER:--allow-shlib-undefined,--disable-new-dtags"
  "LINKER:-rpath=\${_runtime},--dynamic-linker=\${_runtime}/$loader")
unset(_runtime)
TEXT
}

# The headers are configured for Trilinos' Serial build. Without its precompiled specialisations
# the batched routines are header-only and run on any back end.
kokkos_kernels_recipe() {
  local include=$staging/usr/include/trilinos config=$staging/usr/lib/cmake/KokkosKernels
  use_suite experimental
  unpack "$staging" libtrilinos-kokkos-kernels-dev
  truncate --size 0 "$include"/generated_specializations_hpp/*
  sed -i -E '/^#define KOKKOSKERNELS_(INST_|TEST_ETI|.*TPL|.*HOST_ONLY)/d' \
    "$include/KokkosKernels_config.h"
  rm -rf "${staging:?}/usr/lib"
  mkdir -p "$config"
  cat >"$config/KokkosKernelsConfig.cmake" <<'TEXT'
include(CMakeFindDependencyMacro)
find_dependency(Kokkos 5)
if(NOT TARGET Kokkos::kokkoskernels)
  get_filename_component(_include "${CMAKE_CURRENT_LIST_DIR}/../../../include/trilinos" ABSOLUTE)
  add_library(Kokkos::kokkoskernels INTERFACE IMPORTED)
  target_include_directories(Kokkos::kokkoskernels INTERFACE "${_include}")
  target_link_libraries(Kokkos::kokkoskernels INTERFACE Kokkos::kokkos)
  unset(_include)
endif()
TEXT
}

# A static library must be no newer than the compiler that links it.
catch2_recipe() {
  if [[ $(release_name) == bookworm ]]; then
    use_suite bookworm-backports
  else
    use_suite trixie
  fi
  unpack "$staging" libcatch2-dev
}

# These two have only headers, and the system's own suite has them.
cli11_recipe() {
  use_suite "$(release_name)"
  unpack "$staging" libcli11-dev
}

json_recipe() {
  use_suite "$(release_name)"
  unpack "$staging" nlohmann-json3-dev
}

# CMake would pass over an unsuitable Kokkos and take the cached one without a word.
require_suitable_kokkos() {
  local file version
  file=$(find -L "$1" -maxdepth 5 -name KokkosConfigVersion.cmake -print -quit 2>/dev/null) || true
  [[ -n $file ]] || fail "Kokkos_ROOT is $1, which holds no installed Kokkos"
  version=$(sed -n 's/^set(PACKAGE_VERSION "\([0-9.]*\)")/\1/p' "$file")
  is_at_least "$version" 4.6 || fail "the Kokkos in $1 is $version but must be 4.6 or later"
}

# The scope is "library", or "everything" for the tests and the benchmark too.
# shellcheck disable=SC2034 # prefix_path is the result.
set_up() {
  local scope=$1
  prefix_path=$prefix
  if [[ -n ${Kokkos_ROOT:-} ]]; then
    require_suitable_kokkos "$Kokkos_ROOT"
    Kokkos_ROOT=$(cd "$Kokkos_ROOT" && pwd)
    step "Using the Kokkos in $Kokkos_ROOT"
    prefix_path="$Kokkos_ROOT;$prefix_path"
  elif ! is_debian; then
    explain_other_system Kokkos
  fi
  [[ -z ${KokkosKernels_ROOT:-} ]] || prefix_path="$KokkosKernels_ROOT;$prefix_path"
  install_system_packages "$scope"
  if ! is_debian; then
    step "This is not Debian: the tests need Catch2 3 and LAPACK where CMake finds them"
    return
  fi

  mkdir -p "$cache"
  # One set-up at a time in a cache. The lock ends with the process, however that ends.
  exec 9>"$cache/lock"
  flock --nonblock 9 || { step "Waiting for another set-up in $cache" && flock 9; }
  [[ -n ${Kokkos_ROOT:-} ]] || provide Kokkos kokkos_recipe
  if [[ $scope == everything ]]; then
    [[ -n ${KokkosKernels_ROOT:-} ]] || provide KokkosKernels kokkos_kernels_recipe
    provide Catch2 catch2_recipe
    provide CLI11 cli11_recipe
    provide nlohmann_json json_recipe
  fi
  exec 9>&-
}
