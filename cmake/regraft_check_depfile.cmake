# For generators other than Ninja, regraft_add_model runs this script before each build. It touches
# ${folder}.stamp if a file that regraft read has changed or gone.
#
# CMake's own DEPFILE does not serve there: its Makefiles fail in a directory with a space in its
# name, and never forget a file that has been deleted.

cmake_policy(VERSION 3.22)

function(is_out_of_date result)
  set(${result} YES PARENT_SCOPE)
  if(NOT EXISTS "${folder}.stamp" OR NOT EXISTS "${folder}.d")
    return()
  endif()
  # Each input has a line "PATH:" of its own.
  file(STRINGS "${folder}.d" lines REGEX ":$" ENCODING UTF-8)
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "[\\$](.)" "\\1" line "${line}")
    string(REGEX REPLACE ":$" "" input "${line}")
    # This says yes for a file that is missing.
    if("${input}" IS_NEWER_THAN "${folder}/report.json")
      return()
    endif()
  endforeach()
  set(${result} NO PARENT_SCOPE)
endfunction()

is_out_of_date(must_compile)
if(must_compile)
  file(WRITE "${folder}.stamp" "")
endif()
