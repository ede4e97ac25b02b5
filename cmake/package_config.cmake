# find_package(regraft) gives the program, regraft::regraft, and the function regraft_add_model.
# These need no compiler and no other package, so a cross-compiling project can use them.
#
# find_package(regraft COMPONENTS library) also gives the C++ library, regraft::library.

cmake_policy(VERSION 3.22...3.25)

include("${CMAKE_CURRENT_LIST_DIR}/program_targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/regraft_add_model.cmake" OPTIONAL)

foreach(regraft_component IN LISTS regraft_FIND_COMPONENTS)
  set(regraft_missing "")
  if(NOT regraft_component STREQUAL "library")
    set(regraft_missing "There is no component `${regraft_component}`. The only one is `library`.")
  elseif(NOT EXISTS "${CMAKE_CURRENT_LIST_DIR}/library_targets.cmake")
    set(regraft_missing "This regraft has no C++ library. Install it from source or the .deb.")
  elseif(NOT CMAKE_CXX_COMPILER_LOADED)
    set(regraft_missing "The library is C++. Add CXX to the project's languages.")
  else()
    include("${CMAKE_CURRENT_LIST_DIR}/linked_libraries.cmake")
  endif()

  if(NOT regraft_missing)
    include("${CMAKE_CURRENT_LIST_DIR}/library_targets.cmake")
    set(regraft_library_FOUND TRUE)
  elseif(regraft_FIND_REQUIRED_${regraft_component})
    set(regraft_FOUND FALSE)
    set(regraft_NOT_FOUND_MESSAGE "${regraft_missing}")
  endif()
endforeach()
unset(regraft_missing)
