# pip puts this where find_package looks in a Python environment. The real one is in the package.
file(GLOB _regraft_prefix "${CMAKE_CURRENT_LIST_DIR}/../../../lib*/python*/*-packages/regraft")
list(GET _regraft_prefix 0 _regraft_prefix)
include("${_regraft_prefix}/share/cmake/regraft/regraftConfig.cmake")
