# There are two components. `program` is all that the command line and regraft_add_model need, and
# `library` is for back ends outside this tree. No installed file names the prefix.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The program finds share/regraft from bin, so those two names are fixed. The package is under
# share, because a cross-compiling project does not look in this machine's library folder.
set(package_folder share/cmake/regraft)

install(TARGETS regraft EXPORT program_targets DESTINATION bin COMPONENT program)
install(EXPORT program_targets NAMESPACE regraft:: DESTINATION ${package_folder} COMPONENT program)
install(FILES cmake/package_config.cmake RENAME regraftConfig.cmake
  DESTINATION ${package_folder} COMPONENT program)
# A release keeps all that earlier ones promised.
write_basic_package_version_file(package/regraftConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
file(GLOB functions CONFIGURE_DEPENDS cmake/regraft_*.cmake)
install(FILES ${PROJECT_BINARY_DIR}/package/regraftConfigVersion.cmake ${functions}
  DESTINATION ${package_folder} COMPONENT program)
install(FILES LICENSE RENAME copyright DESTINATION share/doc/regraft COMPONENT program)
