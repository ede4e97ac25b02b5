regraft_library(regraft_engine)
regraft_resource(rules ${PROJECT_SOURCE_DIR}/rules)
target_link_libraries(regraft_engine PRIVATE
  absl::flat_hash_map ONNX::onnx ONNX::onnx_proto
  protobuf::libprotobuf PkgConfig::YAML PkgConfig::RE2 regraft::flatbuffers)
set_property(SOURCE base/resources.cc APPEND PROPERTY
  COMPILE_DEFINITIONS REGRAFT_VERSION="${PROJECT_VERSION}")

# The fuzzers link other values in its place.
set_property(SOURCE base/limits.cc PROPERTY UNITY_GROUP)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/tflite_generated.h
  COMMAND ${FLATC} --cpp --scoped-enums -o ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/formats/tflite.fbs
  DEPENDS formats/tflite.fbs)
target_sources(regraft_engine PRIVATE ${generated}/tflite_generated.h)
target_include_directories(regraft_engine SYSTEM PRIVATE ${generated} ${FLATBUFFERS_INCLUDE_DIR})
