cmake_minimum_required(VERSION 3.25)
project(
  PascalTDMA
  VERSION 0.1.0
  DESCRIPTION "Batched tridiagonal solver for rows spread over MPI ranks, on Kokkos"
  LANGUAGES CXX)

option(PascalTDMA_BUILD_BENCHMARK "Build pascal_tdma_bench" ${PROJECT_IS_TOP_LEVEL})
option(PascalTDMA_BUILD_EXAMPLES "Build docs/examples" ${PROJECT_IS_TOP_LEVEL})
option(PascalTDMA_WARNINGS_AS_ERRORS "Fail on compiler warnings in this project's files" OFF)
set(PascalTDMA_REQUIRED_BACKEND "" CACHE STRING "Refuse a Kokkos without this back end, e.g. CUDA")

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests; needs Catch2 3 and LAPACK" ON)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

include(GNUInstallDirs)
include(cmake/Warnings.cmake)

set(PascalTDMA_KOKKOS_VERSION 5.0)
find_package(Kokkos ${PascalTDMA_KOKKOS_VERSION} REQUIRED)
if(PascalTDMA_REQUIRED_BACKEND)
  kokkos_check(DEVICES ${PascalTDMA_REQUIRED_BACKEND})
endif()
find_package(KokkosKernels QUIET)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

add_library(PascalTDMA)
add_library(PascalTDMA::PascalTDMA ALIAS PascalTDMA)
target_compile_features(PascalTDMA PUBLIC cxx_std_20)
target_link_libraries(PascalTDMA PUBLIC Kokkos::kokkos MPI::MPI_CXX)
set_target_properties(
  PascalTDMA
  PROPERTIES POSITION_INDEPENDENT_CODE ON
             VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
pascal_tdma_warn(PascalTDMA)

add_subdirectory(core)
add_subdirectory(comm)
add_subdirectory(solvers)
include(cmake/Install.cmake)

if(PascalTDMA_BUILD_BENCHMARK)
  add_subdirectory(bench)
endif()
if(PascalTDMA_BUILD_EXAMPLES)
  add_subdirectory(docs/examples)
  get_directory_property(examples DIRECTORY docs/examples BUILDSYSTEM_TARGETS)
  foreach(example IN LISTS examples)
    pascal_tdma_warn(${example})
  endforeach()
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
endif()
