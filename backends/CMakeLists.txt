regraft_library(regraft_backends)
regraft_resource(c-runtime ${CMAKE_CURRENT_SOURCE_DIR}/c/runtime)
target_link_libraries(regraft_backends PUBLIC regraft_engine)
