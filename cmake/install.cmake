# There are two components. `program` is all that the command line and regraft_add_model need, and
# `library` is for back ends outside this tree. No installed file names the prefix.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(cmake/public_headers.cmake)

install(TARGETS regraft EXPORT program_targets DESTINATION bin COMPONENT program)
file(CONFIGURE OUTPUT share/regraft/version CONTENT "${PROJECT_VERSION}\n")
install(FILES ${PROJECT_BINARY_DIR}/share/regraft/version DESTINATION share/regraft
  COMPONENT program)
install(FILES LICENSE RENAME copyright DESTINATION share/doc/regraft COMPONENT program)
# Messages name these pages.
install(DIRECTORY docs DESTINATION share/doc/regraft COMPONENT program)
if(NOT CMAKE_CROSSCOMPILING)
  install(CODE "
    include([[${PROJECT_SOURCE_DIR}/cmake/completions.cmake]])
    install_completions([[$<TARGET_FILE:regraft>]])"
    COMPONENT program)
endif()

# The package is under share, because a cross-compiling project does not look in this machine's
# library folder. The build folder has one too, without the library.
set(package share/cmake/regraft)
configure_file(cmake/package_config.cmake ${package}/regraftConfig.cmake COPYONLY)
# A release keeps all that earlier ones promised.
write_basic_package_version_file(${package}/regraftConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
file(GLOB functions CONFIGURE_DEPENDS cmake/regraft_*.cmake)
foreach(file IN LISTS functions)
  configure_file(${file} ${package}/ COPYONLY)
endforeach()
export(EXPORT program_targets NAMESPACE regraft:: FILE ${package}/program_targets.cmake)
install(EXPORT program_targets NAMESPACE regraft:: DESTINATION ${package} COMPONENT program)
install(DIRECTORY ${PROJECT_BINARY_DIR}/${package}/ DESTINATION ${package} COMPONENT program
  FILES_MATCHING PATTERN regraft*.cmake)

add_library(regraft_public INTERFACE)
set_target_properties(regraft_public PROPERTIES EXPORT_NAME library)
target_link_libraries(regraft_public INTERFACE regraft_tools)
target_compile_features(regraft_public INTERFACE cxx_std_20)
target_compile_definitions(regraft_public INTERFACE
  $<INSTALL_INTERFACE:REGRAFT_RESOURCE_FOLDER="$<INSTALL_PREFIX>/share/regraft">)
install(TARGETS regraft_public regraft_tools regraft_backends regraft_engine regraft_options
  EXPORT library_targets COMPONENT library
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT library_targets NAMESPACE regraft:: DESTINATION ${package} COMPONENT library)
install(FILES cmake/linked_libraries.cmake DESTINATION ${package} COMPONENT library)
regraft_copy_public_headers(${PROJECT_BINARY_DIR}/public_headers)
install(DIRECTORY ${PROJECT_BINARY_DIR}/public_headers/ TYPE INCLUDE COMPONENT library)

include(cmake/debian.cmake)
