add_library(regraft_options INTERFACE)
target_include_directories(regraft_options INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
# Contraction would make results depend on the machine that built regraft.
set(flags -ffp-contract=off -Wall -Wextra -Wno-missing-field-initializers
  $<$<BOOL:${REGRAFT_WARNINGS_AS_ERRORS}>:-Werror>)
target_compile_options(regraft_options INTERFACE "$<BUILD_INTERFACE:${flags}>")
target_link_libraries(regraft_options INTERFACE absl::strings absl::cleanup)

# Reading the standard headers once takes a quarter off a first build. ccache cannot cache that.
function(regraft_precompile target)
  if(NOT CCACHE)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <cmath> <deque> <functional> <map> <memory> <numeric> <optional> <ranges> <set>
      <string> <unordered_map> <variant> <vector> <absl/strings/str_cat.h> <absl/strings/str_join.h>
      ${ARGN})
  endif()
endfunction()

# A library of all sources below the current folder. Those named *_test.cc are unit tests.
function(regraft_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC regraft_options)
  regraft_precompile(${name})
endfunction()

# Makes a folder of the source tree available to the program as share/regraft/NAME.
function(regraft_resource name folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/regraft)
  file(CREATE_LINK ${folder} ${PROJECT_BINARY_DIR}/share/regraft/${name} SYMBOLIC)
  install(DIRECTORY ${folder}/ DESTINATION share/regraft/${name} COMPONENT program)
endfunction()
