# The component `wheel` is what a wheel holds besides `program`: the shared libraries that the
# program loads, and their licences.

set(bundle_folder lib/regraft)

# Every build links this way, so that any can be packed as it is. Unlike a RUNPATH, an RPATH also
# serves the libraries' own dependencies.
set_target_properties(regraft PROPERTIES
  INSTALL_RPATH "$ORIGIN/../${bundle_folder}"
  INSTALL_RPATH_USE_LINK_PATH ON
  BUILD_WITH_INSTALL_RPATH ON)
target_link_options(regraft PRIVATE LINKER:--disable-new-dtags)

install(CODE "
  include([[${PROJECT_SOURCE_DIR}/tools/python/bundle.cmake]])
  bundle_libraries([[$<TARGET_FILE:regraft>]] ${bundle_folder})
  bundle_licence([[${BOOST_INCLUDE_DIR}/boost/property_tree]])
  bundle_licence([[${CLI11_DIR}]])
  bundle_licence([[${nlohmann_json_DIR}]])"
  COMPONENT wheel EXCLUDE_FROM_ALL)
