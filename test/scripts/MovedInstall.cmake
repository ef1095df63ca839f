# Packs the build with CPack, unpacks it elsewhere, and builds and runs docs/examples against it.
# Takes SOURCE, BUILD, WORK, CUDA, CONFIGURE (arguments for the consumer's cmake), and MPI_C and
# MPI_FORTRAN (compiler wrappers).

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Kokkos' nvcc_wrapper splits a path at its spaces.
if(CUDA)
  set(prefix ${WORK}/moved)
else()
  set(prefix "${WORK}/moved prefix")
endif()

file(REMOVE_RECURSE ${WORK})
run(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -B ${WORK}/packed)
file(GLOB archive ${WORK}/packed/PascalTDMA-*.tar.gz)
file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${WORK}/unpacked)
file(REMOVE_RECURSE ${WORK}/packed)
file(GLOB unpacked ${WORK}/unpacked/*)
file(RENAME ${unpacked} "${prefix}")

file(GLOB_RECURSE package_files "${prefix}/*.cmake" "${prefix}/*.pc")
foreach(package_file IN LISTS package_files)
  file(READ ${package_file} text)
  foreach(path ${SOURCE}/core ${SOURCE}/comm ${SOURCE}/solvers ${WORK})
    string(FIND "${text}" ${path} position)
    if(position GREATER_EQUAL 0)
      message(FATAL_ERROR "${package_file} names ${path}")
    endif()
  endforeach()
endforeach()

# The consumer asks for C++17 and names neither Kokkos nor MPI. It finds the package twice.
file(WRITE ${WORK}/FindAgain.cmake "find_package(PascalTDMA ${VERSION} REQUIRED)\n"
           "find_package(PascalTDMA REQUIRED)\n")
run(${CMAKE_COMMAND} -S ${SOURCE}/docs/examples -B ${WORK}/examples ${CONFIGURE}
    "-DCMAKE_PREFIX_PATH=${prefix}" -DCMAKE_CXX_STANDARD=17
    -DCMAKE_PROJECT_INCLUDE=${WORK}/FindAgain.cmake)
run(${CMAKE_COMMAND} --build ${WORK}/examples --parallel 2)
run(${CMAKE_CTEST_COMMAND} --test-dir ${WORK}/examples --output-on-failure --no-tests=error)

# A parent whose Kokkos has another version is told so.
file(WRITE ${WORK}/other/CMakeLists.txt
     "cmake_minimum_required(VERSION 3.25)\nproject(Other CXX)\n"
     "add_library(Kokkos::kokkos INTERFACE IMPORTED)\nset(Kokkos_VERSION 99.0.0)\n"
     "find_package(PascalTDMA REQUIRED)\n")
execute_process(COMMAND ${CMAKE_COMMAND} -S ${WORK}/other -B ${WORK}/other/build ${CONFIGURE}
                        "-DCMAKE_PREFIX_PATH=${prefix}" OUTPUT_QUIET ERROR_VARIABLE errors)
if(NOT errors MATCHES "but this Kokkos is[ \n]+99.0.0")
  message(FATAL_ERROR "The package took another Kokkos:\n${errors}")
endif()

# One line links a C or a Fortran program. A shell would split a path at its spaces.
file(RENAME "${prefix}" ${WORK}/moved_again)
file(GLOB_RECURSE modules ${WORK}/moved_again/*.pc)
list(GET modules 0 module)
cmake_path(GET module PARENT_PATH folder)
set(ENV{PKG_CONFIG_PATH} ${folder})
function(link_and_run compiler example module)
  run(sh -c [["$0" "$1" $(pkg-config --cflags --libs $2) -o linked && ./linked]] ${compiler}
      ${SOURCE}/docs/examples/${example} ${module} WORKING_DIRECTORY ${WORK})
endfunction()
link_and_run(${MPI_C} c_poisson.c pascal-tdma)
if(MPI_FORTRAN)
  link_and_run(${MPI_FORTRAN} fortran_diffusion.f90 pascal-tdma-fortran)
endif()
