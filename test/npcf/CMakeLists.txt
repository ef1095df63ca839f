add_test_program(
  pascal_tdma_npcf_tests
  $<TARGET_OBJECTS:test_main>
  Cosmology.test.cpp
  Counts.test.cpp
  Estimates.test.cpp
  Flags.test.cpp
  OutputFiles.test.cpp
  Reader.test.cpp
  Schedules.test.cpp
  SkyRegions.test.cpp
  UniformPoints.test.cpp)
target_link_libraries(pascal_tdma_npcf_tests PRIVATE gramsci_parts)
target_include_directories(pascal_tdma_npcf_tests PRIVATE ..)
if(NOT PascalTDMA_WITH_CUDA)
  target_compile_options(pascal_tdma_npcf_tests PRIVATE $<$<CONFIG:Release>:-Og>)
endif()
add_mpi_test(npcf_1 1 2 pascal_tdma_npcf_tests ~[long])
add_mpi_test(npcf_1_long 1 2 pascal_tdma_npcf_tests [long])
add_mpi_test(npcf_3 3 1 pascal_tdma_npcf_tests [ranks])

if(Python3_FOUND)
  add_timed_test(gramsci 2 ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_gramsci.py
                 $<TARGET_FILE:gramsci_kokkos> ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
  get_directory_property(has_fits DIRECTORY ${PROJECT_SOURCE_DIR}/solvers/npcf DEFINITION PascalTDMA_WITH_CFITSIO)
  add_timed_test(gramsci_inputs 1 ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_inputs.py
                 $<TARGET_FILE:gramsci_kokkos> ${has_fits} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
  set_tests_properties(gramsci PROPERTIES PROCESSORS 2)
endif()
