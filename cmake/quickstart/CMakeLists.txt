# Configures only where CMake finds a Kokkos that is new enough, and whole.
cmake_minimum_required(VERSION 3.25)
project(FindKokkos LANGUAGES CXX)
find_package(Kokkos REQUIRED)
if(Kokkos_VERSION VERSION_LESS 4.6)
  message(FATAL_ERROR "Kokkos ${Kokkos_VERSION} is too old")
endif()
