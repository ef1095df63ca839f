# Warnings for this project's own targets. They reach no consumer and no parent project.
function(pascal_tdma_warn target)
  # Clang warns of each `omp simd` loop that it leaves scalar.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>)
  if(NOT PROJECT_IS_TOP_LEVEL)
    return()
  endif()
  set(flags -Wall -Wextra $<$<BOOL:${PascalTDMA_WARNINGS_AS_ERRORS}>:-Werror>)
  target_compile_options(
    ${target}
    PRIVATE "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:${flags};-Wshadow>"
            "$<$<COMPILE_LANG_AND_ID:C,GNU,Clang>:${flags};-Wshadow;-Wpedantic>"
            "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${flags};-std=f2018>")
endfunction()

# The folder of the file that has the run path.
if(APPLE)
  set(PascalTDMA_ORIGIN @loader_path)
else()
  set(PascalTDMA_ORIGIN $ORIGIN)
endif()

# Adds and installs the library that users know as PascalTDMA::<name>. INTERFACE may follow.
function(pascal_tdma_add_library target name)
  add_library(${target} ${ARGN})
  add_library(PascalTDMA::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT PascalTDMATargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  if(NOT ARGN)
    set_target_properties(
      ${target}
      PROPERTIES POSITION_INDEPENDENT_CODE ON
                 VERSION ${PROJECT_VERSION}
                 SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                 INSTALL_RPATH_USE_LINK_PATH ON)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${PascalTDMA_ORIGIN})
    pascal_tdma_warn(${target})
  endif()
endfunction()

function(pascal_tdma_install_program target)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${PascalTDMA_ORIGIN}/${libraries})
  endif()
  install(TARGETS ${target})
endfunction()
