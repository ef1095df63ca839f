target_sources(
  PascalTDMA
  PRIVATE src/BandLayout.cpp
          src/Distribution.cpp
          src/FactorLayout.cpp
          src/FaultLog.cpp
          src/MatrixForm.cpp
          src/Plans.cpp
          src/TeamShape.cpp
          src/TileShape.cpp)
target_include_directories(PascalTDMA PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)

if(PascalTDMA_WITH_TESTS)
  target_compile_definitions(PascalTDMA PRIVATE PASCALTDMA_EMULATE_TEAMS)
endif()

# Its batched routines are all in headers, so the installed library does not need the package.
if(PascalTDMA_WITH_KOKKOS_KERNELS)
  target_sources(PascalTDMA PRIVATE src/BandLU.cpp src/SwappingSweep.cpp)
  target_link_libraries(PascalTDMA PRIVATE $<BUILD_INTERFACE:Kokkos::kokkoskernels>)
endif()

# The kernels of Precompiled.hpp, in several files so that they build in parallel. Matrices of both
# precisions share a file, since the kernels of their reduced systems are the same.
function(precompile_kernels name value)
  foreach(entry IN LISTS ARGN)
    string(APPEND instances "PASCALTDMA_KERNELS(, ${entry}, ${value})\n")
  endforeach()
  configure_file(src/Kernels.cpp.in Kernels${name}.cpp @ONLY)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/Kernels${name}.cpp)
  target_sources(PascalTDMA PRIVATE ${source})
  set_source_files_properties(${source} TARGET_DIRECTORY PascalTDMA
                              PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

precompile_kernels(ComplexDouble Kokkos::complex<double> Kokkos::complex<double> Kokkos::complex<float>)
precompile_kernels(MixedDouble Kokkos::complex<double> double float)
precompile_kernels(Double double double float)
precompile_kernels(ComplexFloat Kokkos::complex<float> Kokkos::complex<float>)
precompile_kernels(MixedFloat Kokkos::complex<float> float)
precompile_kernels(Float float float)

add_subdirectory(bindings)
