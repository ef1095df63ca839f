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
        -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DPascalTDMA_ENABLE_MPI=OFF -DPascalTDMA_ENABLE_KOKKOS_KERNELS=OFF
        -DPascalTDMA_X86_SWEEPS=)
consume(-DREPOSITORY= -DSOURCE=${WORK}/parent/_deps/pascaltdma-src)

# The full form must leave its parent alone too.
run(${CMAKE_COMMAND} -S ${SOURCE}/test/consumer -B ${WORK}/full ${CONFIGURE} -DSOURCE=${SOURCE})
