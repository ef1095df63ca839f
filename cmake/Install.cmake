include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/PascalTDMA)

# The three folders merge into one include tree.
foreach(folder core comm solvers)
  install(DIRECTORY ${folder}/PascalTDMA TYPE INCLUDE)
endforeach()
install(FILES solvers/PascalTDMA.hpp ${PascalTDMA_GENERATED_HEADERS}/pascal_tdma_config.h TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(EXPORT PascalTDMATargets NAMESPACE PascalTDMA:: DESTINATION ${package_dir})

configure_file(cmake/PascalTDMAConfig.cmake.in PascalTDMAConfig.cmake @ONLY)
write_basic_package_version_file(PascalTDMAConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/PascalTDMAConfig.cmake
              ${PROJECT_BINARY_DIR}/PascalTDMAConfigVersion.cmake DESTINATION ${package_dir})

include(cmake/PkgConfig.cmake)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES /\\. ^${PROJECT_SOURCE_DIR}/build/ ^${PROJECT_BINARY_DIR}/)
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
