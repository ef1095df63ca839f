target_sources(PascalTDMA PRIVATE src/Distribution.cpp src/FactorLayout.cpp src/FaultLog.cpp
                                  src/TeamShape.cpp src/TileShape.cpp)
target_include_directories(PascalTDMA PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)

# One file for each pair of matrix and field types in Precompiled.hpp, so that they build in parallel.
function(precompile_kernels name coef value)
  configure_file(src/Kernels.cpp.in Kernels${name}.cpp @ONLY)
  target_sources(PascalTDMA PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/Kernels${name}.cpp)
endfunction()

precompile_kernels(Float float float)
precompile_kernels(Double double double)
precompile_kernels(ComplexFloat Kokkos::complex<float> Kokkos::complex<float>)
precompile_kernels(ComplexDouble Kokkos::complex<double> Kokkos::complex<double>)
precompile_kernels(MixedFloat float Kokkos::complex<float>)
precompile_kernels(MixedDouble double Kokkos::complex<double>)
