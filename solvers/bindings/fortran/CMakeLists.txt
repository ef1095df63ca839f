set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set(installed_modules ${CMAKE_INSTALL_INCLUDEDIR}/PascalTDMA/fortran)

include(Sources.cmake)
pascal_tdma_add_library(PascalTDMA_fortran fortran)
target_sources(PascalTDMA_fortran PRIVATE ${fortran_sources})
target_compile_definitions(PascalTDMA_fortran PRIVATE ${fortran_definitions})
set_target_properties(PascalTDMA_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
target_include_directories(PascalTDMA_fortran PUBLIC $<BUILD_INTERFACE:${modules}>
                                                     $<INSTALL_INTERFACE:${installed_modules}>)
target_link_libraries(PascalTDMA_fortran PUBLIC $<LINK_ONLY:PascalTDMA>)

# The modules use none of MPI's, but their users do.
if(PascalTDMA_WITH_MPI)
  target_link_libraries(PascalTDMA_fortran INTERFACE $<TARGET_NAME_IF_EXISTS:MPI::MPI_Fortran>)
endif()

install(DIRECTORY ${modules}/ DESTINATION ${installed_modules})
