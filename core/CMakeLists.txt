target_sources(PascalTDMA PRIVATE src/Arena.cpp src/Instance.cpp src/Lines.cpp src/MemoryRegion.cpp src/Options.cpp
                                  src/Shape.cpp src/Spaces.cpp src/Version.cpp src/Workspace.cpp)

set(PASCALTDMA_HAS_MPI ${PascalTDMA_WITH_MPI})
set(PASCALTDMA_HAS_CUDA ${PascalTDMA_WITH_CUDA})
set(PASCALTDMA_HAS_NCCL ${PascalTDMA_WITH_NCCL})
foreach(bytes IN LISTS PascalTDMA_VECTOR_BYTES)
  set(PASCALTDMA_DETAIL_SWEEPS_${bytes} ON)
endforeach()
configure_file(pascal_tdma_config.h.in ${PascalTDMA_GENERATED_HEADERS}/pascal_tdma_config.h)

target_include_directories(PascalTDMA PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                             $<BUILD_INTERFACE:${PascalTDMA_GENERATED_HEADERS}>)
