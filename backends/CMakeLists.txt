regraft_library(regraft_backends)
regraft_resource(c-runtime ${CMAKE_CURRENT_SOURCE_DIR}/c/runtime)
regraft_resource(ethos-u-stand-in ${CMAKE_CURRENT_SOURCE_DIR}/ethos_u/stand_in)
target_link_libraries(regraft_backends PUBLIC regraft_engine)
