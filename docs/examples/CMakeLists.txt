# A project of its own, and a template for yours: it needs only the installed package.
cmake_minimum_required(VERSION 3.25)
project(PascalTDMAExamples LANGUAGES CXX)

if(NOT TARGET PascalTDMA::PascalTDMA)
  find_package(PascalTDMA REQUIRED)
endif()
enable_testing()

# Each example checks its own result.
function(add_example name ranks)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE PascalTDMA::PascalTDMA)
  if(PROJECT_IS_TOP_LEVEL)
    add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                  ${MPIEXEC_PREFLAGS} $<TARGET_FILE:${name}>)
  endif()
endfunction()

add_example(first_solve 2)
add_example(laplace 3)
add_example(heat_adi 8)
add_example(channel_poisson 3)
add_example(compact_derivative 2)
