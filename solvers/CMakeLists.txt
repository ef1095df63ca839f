target_sources(
  PascalTDMA
  PRIVATE src/ArgumentReader.cpp
          src/BandLayout.cpp
          src/Diagnostics.cpp
          src/Distribution.cpp
          src/Factors.cpp
          src/FaultLog.cpp
          src/HostKernels.cpp
          src/KernelChoice.cpp
          src/KernelLabel.cpp
          src/MatrixForm.cpp
          src/TeamRule.cpp
          src/TileRule.cpp
          src/Tiling.cpp
          src/WorkspaceSizes.cpp)
target_include_directories(PascalTDMA PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> PRIVATE src)

# Its batched routines are all in headers, so the installed library does not need the package.
if(PascalTDMA_WITH_KOKKOS_KERNELS)
  target_sources(PascalTDMA PRIVATE src/BandLU.cpp)
  target_link_libraries(PascalTDMA PRIVATE $<BUILD_INTERFACE:Kokkos::kokkoskernels>)
endif()

# Adds a file that holds `instances`, which builds in parallel with the others.
function(pascal_tdma_instantiate template name)
  configure_file(src/${template}.cpp.in ${name}.cpp @ONLY)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_sources(PascalTDMA PRIVATE ${source})
  set_source_files_properties(${source} TARGET_DIRECTORY PascalTDMA
                              PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON ${ARGN})
endfunction()

# The kernels of Precompiled.hpp. A GPU's take long to compile, so each pair of types has a file.
set(instances "")
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL)
  foreach(pair IN LISTS PascalTDMA_TYPE_PAIRS)
    string(REGEX MATCH "(.*), (.*)" name "${pair}")
    set(narrow ${CMAKE_MATCH_1})
    set(wide ${CMAKE_MATCH_2})
    foreach(types "${narrow}, ${wide}" "${narrow}, Kokkos::complex<${wide}>"
                  "Kokkos::complex<${narrow}>, Kokkos::complex<${wide}>")
      string(MAKE_C_IDENTIFIER "${types}" name)
      set(instances "PASCALTDMA_KERNELS(, Exec, ${types})")
      pascal_tdma_instantiate(Kernels Kernels_${name})
    endforeach()
    string(APPEND others "PASCALTDMA_PLANS(, Exec, ${pair})\n"
           "PASCALTDMA_PLANS(, Exec, Kokkos::complex<${narrow}>, Kokkos::complex<${wide}>)\n")
  endforeach()
else()
  foreach(pair IN LISTS PascalTDMA_TYPE_PAIRS)
    string(MAKE_C_IDENTIFIER "${pair}" name)
    set(instances "PASCALTDMA_IN_PRECISIONS(, Exec, ${pair})")
    pascal_tdma_instantiate(Kernels Kernels_${name})
  endforeach()
endif()
set(instances "${others}PASCALTDMA_IN_PRECISION(, Exec, float)\nPASCALTDMA_IN_PRECISION(, Exec, double)")
pascal_tdma_instantiate(Kernels Diagnostics)

# The CPU's sweeps, for each instruction set. The algebra leaves it to the compiler to fuse products.
foreach(vector_bytes IN LISTS PascalTDMA_VECTOR_BYTES)
  set(target avx2,fma)
  if(vector_bytes EQUAL 64)
    set(target avx2,fma,avx512f,avx512dq,avx512vl)
  endif()
  foreach(pair IN LISTS PascalTDMA_TYPE_PAIRS)
    set(instances "PASCALTDMA_SWEEPS(${pair})")
    string(MAKE_C_IDENTIFIER "Sweeps${vector_bytes}_${pair}" name)
    pascal_tdma_instantiate(cpu/Sweeps ${name} COMPILE_OPTIONS -ffp-contract=fast)
  endforeach()
endforeach()

add_subdirectory(bindings)
