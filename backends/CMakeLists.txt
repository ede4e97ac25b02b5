regraft_library(regraft_backends)
regraft_resource(harness ${CMAKE_CURRENT_SOURCE_DIR}/toolchain/harness)
regraft_resource(ethos-u-stand-in ${CMAKE_CURRENT_SOURCE_DIR}/ethos_u/stand_in)
regraft_resource(hls-runtime ${CMAKE_CURRENT_SOURCE_DIR}/hls/runtime)
regraft_resource(rtl-bench ${CMAKE_CURRENT_SOURCE_DIR}/rtl/bench)
target_link_libraries(regraft_backends
  PUBLIC regraft_engine
  PRIVATE absl::str_format $<LINK_ONLY:PkgConfig::RE2> regraft::flatbuffers ${CMAKE_DL_LIBS}
    $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(regraft_backends SYSTEM PRIVATE
  ${RE2_INCLUDE_DIRS} ${FLATBUFFERS_INCLUDE_DIR} ${BOOST_INCLUDE_DIR}
  ${PROJECT_BINARY_DIR}/engine/generated)
