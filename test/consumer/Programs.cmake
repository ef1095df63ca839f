# One-rank solves in each language. They need neither MPI nor Catch2.

function(add_one_rank_test name source library)
  add_executable(${name} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${source})
  target_link_libraries(${name} PRIVATE PascalTDMA::${library})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_one_rank_test(one_rank_cxx OneRank.cpp PascalTDMA)
if(NOT "float" IN_LIST PascalTDMA_PRECISIONS)
  target_compile_definitions(one_rank_cxx PRIVATE WITHOUT_FLOAT)
endif()
add_one_rank_test(one_rank_c OneRank.c c)
# As in a parent without C++.
set_target_properties(one_rank_c PROPERTIES LINKER_LANGUAGE C)
if(TARGET PascalTDMA::fortran)
  add_one_rank_test(one_rank_fortran OneRank.f90 fortran)
  set_target_properties(one_rank_fortran PROPERTIES LINKER_LANGUAGE Fortran)
endif()
