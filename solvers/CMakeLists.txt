target_sources(
  PascalTDMA
  PRIVATE src/compact/LeftSide.cpp
          src/compact/LineScheme.cpp
          src/compact/OperatorState.cpp
          src/compact/RankStencil.cpp
          src/compact/RightSide.cpp
          src/compact/Schemes.cpp
          src/diagnostics/FaultLog.cpp
          src/diagnostics/FaultMessages.cpp
          src/diagnostics/Residual.cpp
          src/distributed/AcrossRanks.cpp
          src/distributed/Agreement.cpp
          src/distributed/Exchanges.cpp
          src/distributed/RequestLayout.cpp
          src/factors/FactorState.cpp
          src/factors/Snapshot.cpp
          src/input/ArgumentReader.cpp
          src/input/ArrayCopy.cpp
          src/input/MatrixForm.cpp
          src/input/OutsideRows.cpp
          src/input/Slabs.cpp
          src/input/SolveKind.cpp
          src/kernels/Levels.cpp
          src/kernels/Records.cpp
          src/kernels/Table.cpp
          src/kernels/TableLayout.cpp
          src/kernels/Tracers.cpp
          src/kernels/blocks/BlockTable.cpp
          src/kernels/cpu/Rotations.cpp
          src/kernels/cpu/Tiling.cpp
          src/pivoting/StableSolver.cpp
          src/plan/Calls.cpp
          src/plan/Condition.cpp
          src/plan/Distribute.cpp
          src/plan/PlanState.cpp
          src/plan/WorkspaceSizes.cpp
          src/tuning/BlockRule.cpp
          src/tuning/HostTraits.cpp
          src/tuning/KernelChoice.cpp
          src/tuning/KernelLabel.cpp
          src/tuning/TeamRule.cpp
          src/tuning/TileMemory.cpp
          src/tuning/TileRule.cpp)
target_include_directories(PascalTDMA PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> PRIVATE src)

# For a GPU this file alone takes as long as any other.
if(PascalTDMA_WITH_GPU)
  set_source_files_properties(src/kernels/Table.cpp TARGET_DIRECTORY PascalTDMA PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

include(Instances.cmake)
pascal_tdma_add_solvers(PascalTDMA OnHost "" OFF)
if(PascalTDMA_WITH_GPU)
  pascal_tdma_add_solvers(PascalTDMA Kokkos::DefaultExecutionSpace "" ON)
endif()
foreach(vector_bytes IN LISTS PascalTDMA_VECTOR_BYTES)
  pascal_tdma_add_sweeps(${vector_bytes})
endforeach()

add_subdirectory(bindings)
