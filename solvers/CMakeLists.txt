target_sources(
  PascalTDMA
  PRIVATE src/input/ArgumentReader.cpp
          src/pivoting/BandLayout.cpp
          src/diagnostics/Residual.cpp
          src/plan/Distribute.cpp
          src/factors/FactorState.cpp
          src/diagnostics/FaultMessages.cpp
          src/tuning/HostTraits.cpp
          src/tuning/KernelChoice.cpp
          src/tuning/KernelLabel.cpp
          src/input/MatrixForm.cpp
          src/input/SolveKind.cpp
          src/tuning/BlockRule.cpp
          src/structured/StructuredSizes.cpp
          src/tuning/TeamRule.cpp
          src/tuning/TileRule.cpp
          src/kernels/cpu/Tiling.cpp
          src/plan/WorkspaceSizes.cpp)
target_include_directories(PascalTDMA PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> PRIVATE src)

# Its batched routines are all in headers, so the installed library does not need the package.
if(PascalTDMA_WITH_KOKKOS_KERNELS)
  target_sources(PascalTDMA PRIVATE src/pivoting/BandLU.cpp)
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
      pascal_tdma_instantiate(kernels/Kernels Kernels_${name})
    endforeach()
    string(APPEND others "PASCALTDMA_PLANS(, Exec, ${pair})\n"
           "PASCALTDMA_PLANS(, Exec, Kokkos::complex<${narrow}>, Kokkos::complex<${wide}>)\n")
  endforeach()
else()
  foreach(pair IN LISTS PascalTDMA_TYPE_PAIRS)
    string(MAKE_C_IDENTIFIER "${pair}" name)
    set(instances "PASCALTDMA_IN_PRECISIONS(, Exec, ${pair})")
    pascal_tdma_instantiate(kernels/Kernels Kernels_${name})
  endforeach()
endif()
set(instances "${others}PASCALTDMA_IN_PRECISION(, Exec, float)\nPASCALTDMA_IN_PRECISION(, Exec, double)")
pascal_tdma_instantiate(kernels/Kernels Diagnostics)

# The solvers of pentadiagonal and block lines, for every execution space.
set(structured_pairs "")
if(PascalTDMA_STRUCTURES)
  set(structured_pairs ${PascalTDMA_TYPE_PAIRS})
  # Extended precision solves gathered lines in double.
  if("extended" IN_LIST PascalTDMA_PRECISIONS)
    list(APPEND structured_pairs "double, double")
    list(REMOVE_DUPLICATES structured_pairs)
  endif()
endif()
foreach(pair IN LISTS structured_pairs)
  set(instances "PASCALTDMA_SOLVERS(Space, ${pair})")
  if(pair STREQUAL "float, double")
    string(PREPEND instances "PASCALTDMA_WHOLE_LINES(extern, Space, double) ")
  elseif(pair STREQUAL "double, double")
    string(PREPEND instances "PASCALTDMA_WHOLE_LINES(, Space, double) ")
  endif()
  string(MAKE_C_IDENTIFIER "Structured_${pair}" name)
  pascal_tdma_instantiate(structured/Solver ${name})
endforeach()

# Adds the file of the header `sweep` for a pair of types.
function(pascal_tdma_add_sweeps sweep vector_bytes pair)
  set(target avx2,fma)
  if(vector_bytes EQUAL 64)
    set(target avx2,fma,avx512f,avx512dq,avx512vl)
  endif()
  set(instances "PASCALTDMA_SWEEPS(${vector_bytes}, ${pair})")
  string(MAKE_C_IDENTIFIER "${sweep}${vector_bytes}_${pair}" name)
  pascal_tdma_instantiate(kernels/cpu/Sweeps ${name} COMPILE_OPTIONS -ffp-contract=fast)
  # GCC would copy a struct of vectors in narrow pieces, for which a load of a vector must then wait.
  if(vector_bytes GREATER 16 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION GREATER_EQUAL 12)
    math(EXPR bits "8 * ${vector_bytes}")
    set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp TARGET_DIRECTORY PascalTDMA APPEND
                 PROPERTY COMPILE_OPTIONS -mmove-max=${bits} -mstore-max=${bits} -mstringop-strategy=vector_loop --param=sra-max-scalarization-size-Ospeed=2048)
  endif()
endfunction()

# The CPU's sweeps, for each instruction set. The algebra leaves it to the compiler to fuse products.
foreach(vector_bytes IN LISTS PascalTDMA_VECTOR_BYTES)
  foreach(pair IN LISTS PascalTDMA_TYPE_PAIRS)
    pascal_tdma_add_sweeps(TileSweep ${vector_bytes} "${pair}")
  endforeach()
  foreach(pair IN LISTS structured_pairs)
    pascal_tdma_add_sweeps(StructuredSweep ${vector_bytes} "${pair}")
  endforeach()
endforeach()

add_subdirectory(bindings)
