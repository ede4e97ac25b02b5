regraft_library(regraft_engine)
regraft_resource(rules ${PROJECT_SOURCE_DIR}/rules)
target_link_libraries(regraft_engine PRIVATE
  absl::flat_hash_map ONNX::onnx ONNX::onnx_proto
  protobuf::libprotobuf PkgConfig::YAML PkgConfig::RE2 $<LINK_ONLY:PkgConfig::MINIZIP>
  regraft::flatbuffers)
set_property(SOURCE base/resources.cc APPEND PROPERTY
  COMPILE_DEFINITIONS REGRAFT_VERSION="${PROJECT_VERSION}")

# The fuzzers link other values in its place.
set_property(SOURCE base/limits.cc PROPERTY UNITY_GROUP)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(GLOB_RECURSE schemas CONFIGURE_DEPENDS *.fbs)
foreach(schema IN LISTS schemas)
  cmake_path(GET schema STEM name)
  add_custom_command(
    OUTPUT ${generated}/${name}_generated.h
    COMMAND ${FLATC} --cpp --scoped-enums -o ${generated} ${schema}
    DEPENDS ${schema})
  target_sources(regraft_engine PRIVATE ${generated}/${name}_generated.h)
endforeach()
target_include_directories(regraft_engine SYSTEM PRIVATE ${generated} ${FLATBUFFERS_INCLUDE_DIR})

# engine/rules/rule_index.h says what this is for.
set(index ${PROJECT_BINARY_DIR}/share/regraft/rules.index)
if(CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT ${index} COMMAND ${CMAKE_COMMAND} -E touch ${index})
else()
  add_executable(index_rules rules/indexer/main.cc)
  target_link_libraries(index_rules PRIVATE regraft_engine)
  file(GLOB_RECURSE rule_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/*.yaml)
  add_custom_command(OUTPUT ${index} COMMAND index_rules ${index} DEPENDS index_rules ${rule_files})
endif()
add_custom_target(rule_index ALL DEPENDS ${index})
install(FILES ${index} DESTINATION share/regraft COMPONENT program)
