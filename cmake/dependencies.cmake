# What building regraft needs, beyond the libraries that it links.
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
find_program(FLATC flatc REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
find_path(BOOST_INCLUDE_DIR boost/property_tree/ini_parser.hpp REQUIRED)
find_package(mimalloc REQUIRED)

include(cmake/linked_libraries.cmake)
if(regraft_missing)
  message(FATAL_ERROR "${regraft_missing}")
endif()
