# What building regraft needs, beyond the libraries that it links.
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_program(FLATC flatc REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
# The program spends a quarter of its time in the C library's allocator, and less in this one.
find_package(mimalloc QUIET)

include(cmake/linked_libraries.cmake)
if(regraft_missing)
  message(FATAL_ERROR "${regraft_missing}")
endif()
