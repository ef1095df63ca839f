include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/PascalTDMA)

# The three folders merge into one include tree.
foreach(folder core comm solvers)
  install(DIRECTORY ${folder}/PascalTDMA TYPE INCLUDE)
endforeach()
install(FILES solvers/PascalTDMA.hpp TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(TARGETS PascalTDMA EXPORT PascalTDMATargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT PascalTDMATargets NAMESPACE PascalTDMA:: DESTINATION ${package_dir})

configure_file(cmake/PascalTDMAConfig.cmake.in PascalTDMAConfig.cmake @ONLY)
# A program written against one release works with every later one.
write_basic_package_version_file(PascalTDMAConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/PascalTDMAConfig.cmake
              ${PROJECT_BINARY_DIR}/PascalTDMAConfigVersion.cmake DESTINATION ${package_dir})
