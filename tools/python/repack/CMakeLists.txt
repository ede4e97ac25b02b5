# Stands in for the top CMakeLists.txt when `./dev wheel` packs the program that is already built.
# scikit-build-core cannot be pointed at that build folder, since it clears the cache there.
cmake_minimum_required(VERSION 3.22)
project(regraft_repack LANGUAGES NONE)

set(REGRAFT_BUILD_DIR "${PROJECT_SOURCE_DIR}/../../../build" CACHE PATH "A finished build")
load_cache("${REGRAFT_BUILD_DIR}" READ_WITH_PREFIX its_ CMAKE_BUILD_TYPE)
set(CMAKE_BUILD_TYPE ${its_CMAKE_BUILD_TYPE})
add_custom_target(regraft)
install(SCRIPT "${REGRAFT_BUILD_DIR}/cmake_install.cmake" ALL_COMPONENTS)
