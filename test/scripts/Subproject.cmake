# Builds and runs test/consumer with the smallest form of the library, by FetchContent and then by
# add_subdirectory. Takes SOURCE, WORK and CONFIGURE (arguments for the parent's cmake).

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK})
foreach(part CMakeLists.txt LICENSE bench cmake comm core docs solvers test)
  file(COPY ${SOURCE}/${part} DESTINATION ${WORK}/repository)
endforeach()
find_package(Git REQUIRED)
set(git ${GIT_EXECUTABLE} -C ${WORK}/repository -c user.name=test -c user.email= -c commit.gpgsign=false)
run(${git} init --quiet --initial-branch=main)
run(${git} add --all)
run(${git} commit --quiet --message=snapshot)

function(consume)
  run(${CMAKE_COMMAND} -S ${SOURCE}/test/consumer -B ${WORK}/parent ${ARGN})
  run(${CMAKE_COMMAND} --build ${WORK}/parent --parallel 2)
  run(${CMAKE_CTEST_COMMAND} --test-dir ${WORK}/parent --output-on-failure --no-tests=error)
endfunction()

# Not as a unity build, which would hide a missing include.
consume(${CONFIGURE} -DREPOSITORY=file://${WORK}/repository -DPascalTDMA_PRECISIONS=double
        -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DPascalTDMA_ENABLE_MPI=OFF
        -DPascalTDMA_X86_SWEEPS= -DPascalTDMA_STRUCTURES=)
consume(-DREPOSITORY= -DSOURCE=${WORK}/parent/_deps/pascaltdma-src)

# A Fortran compiler that cannot build the modules loses only those.
if(CONFIGURE MATCHES "Fortran_COMPILER=[^;]*(gfortran|f95)")
  execute_process(COMMAND ${CMAKE_COMMAND} -S ${SOURCE}/test/consumer -B ${WORK}/old_fortran ${CONFIGURE}
                          -DSOURCE=${SOURCE} -DCMAKE_Fortran_FLAGS=-std=f2003
                  OUTPUT_QUIET ERROR_VARIABLE warnings COMMAND_ERROR_IS_FATAL ANY)
  if(NOT warnings MATCHES "cannot build the Fortran" OR EXISTS ${WORK}/old_fortran/CMakeFiles/one_rank_fortran.dir)
    message(FATAL_ERROR "An old Fortran compiler did not turn the modules off:\n${warnings}")
  endif()
endif()
if(CONFIGURE MATCHES Fortran_COMPILER AND NOT EXISTS ${WORK}/parent/one_rank_fortran)
  message(FATAL_ERROR "A suitable Fortran compiler was turned down")
endif()

# The full form must leave its parent alone too.
run(${CMAKE_COMMAND} -S ${SOURCE}/test/consumer -B ${WORK}/full ${CONFIGURE} -DSOURCE=${SOURCE})
