pascal_tdma_add_library(PascalTDMA_npcf npcf)
target_sources(
  PascalTDMA_npcf
  PRIVATE src/CellTable.cpp
          src/Checks.cpp
          src/Count.cpp
          src/Grid.cpp
          src/HistogramLayout.cpp
          src/RadialBins.cpp
          src/TaskQueue.cpp
          src/UniformPoints.cpp
          src/Weights.cpp)
if(NOT (Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL))
  target_sources(PascalTDMA_npcf PRIVATE src/Distances.cpp src/PairBins.cpp)
endif()
target_include_directories(PascalTDMA_npcf PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(PascalTDMA_npcf PUBLIC PascalTDMA)
install(DIRECTORY include/PascalTDMA TYPE INCLUDE)

# A pair on the edge of a bin must fall to the same side on every back end, so no product is fused.
set(exact_arithmetic -fno-fast-math -fno-math-errno -fno-trapping-math -ffp-contract=off)
if(Kokkos_ENABLE_CUDA AND Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
  list(APPEND exact_arithmetic --fmad=false)
endif()
target_compile_options(PascalTDMA_npcf PRIVATE ${exact_arithmetic})

find_package(CLI11 2 QUIET)
if(NOT CLI11_FOUND)
  message(WARNING "gramsci_kokkos needs CLI11, and is left out; PascalTDMA::npcf is still built. Run "
                  "cmake/quickstart.sh deps to get it, or set PascalTDMA_BUILD_NPCF=OFF.")
  return()
endif()

pascal_tdma_optional(CFITSIO "CFITSIO, for FITS tables in gramsci_kokkos")
if(wanted)
  find_path(CFITSIO_INCLUDE_DIR fitsio.h PATH_SUFFIXES cfitsio ${required})
  find_library(CFITSIO_LIBRARY cfitsio ${required})
endif()
pascal_tdma_settle(CFITSIO "CFITSIO, so no FITS tables" CFITSIO_INCLUDE_DIR AND CFITSIO_LIBRARY)

# The parts of the program, which the tests use too.
add_library(
  gramsci_parts OBJECT
  program/Columns.cpp
  program/Cosmology.cpp
  program/Covariance.cpp
  program/Drafts.cpp
  program/Estimates.cpp
  program/FitsCatalogue.cpp
  program/Flags.cpp
  program/Inputs.cpp
  program/LowerOrders.cpp
  program/Numbers.cpp
  program/OutputFiles.cpp
  program/PlainCount.cpp
  program/ResultTable.cpp
  program/Run.cpp
  program/Sample.cpp
  program/SkyRegions.cpp
  program/TextCatalogue.cpp
  program/TextTable.cpp
  program/Validate.cpp)
target_include_directories(gramsci_parts PUBLIC program src)
target_link_libraries(gramsci_parts PUBLIC PascalTDMA_npcf PRIVATE CLI11::CLI11)
if(PascalTDMA_WITH_CFITSIO)
  target_compile_definitions(gramsci_parts PRIVATE GRAMSCI_HAS_CFITSIO)
  target_include_directories(gramsci_parts SYSTEM PRIVATE ${CFITSIO_INCLUDE_DIR})
  target_link_libraries(gramsci_parts PRIVATE ${CFITSIO_LIBRARY})
endif()
target_compile_options(gramsci_parts PUBLIC ${exact_arithmetic})
set_target_properties(gramsci_parts PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
pascal_tdma_warn(gramsci_parts)

add_executable(gramsci_kokkos program/Main.cpp)
target_link_libraries(gramsci_kokkos PRIVATE gramsci_parts)
pascal_tdma_warn(gramsci_kokkos)
pascal_tdma_install_program(gramsci_kokkos)
install(PROGRAMS gramsci_plot.py TYPE BIN RENAME gramsci_plot)
