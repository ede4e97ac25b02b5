# Functions that cmake/wheel.cmake calls while it installs.

# Copies the notice of the Debian package that holds a file.
function(bundle_licence path)
  # A package may list the file with or without /usr.
  string(REGEX REPLACE "^/usr" "" tail "${path}")
  execute_process(COMMAND dpkg-query --search "/usr${tail}" "${tail}"
    OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:,]+" package "${owner}")
  file(REAL_PATH "/usr/share/doc/${package}/copyright" notice)
  if(NOT package OR NOT EXISTS "${notice}")
    message(WARNING "No licence notice was found for ${path}. Add it if you pass the wheel on.")
    return()
  endif()
  file(INSTALL "${notice}" RENAME ${package}.txt
    DESTINATION "${CMAKE_INSTALL_PREFIX}/share/doc/regraft/bundled")
endfunction()

# Copies what a program loads, apart from the C and C++ run-time libraries.
function(bundle_libraries program folder)
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${program}" RESOLVED_DEPENDENCIES_VAR libraries
    PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
  foreach(library IN LISTS libraries)
    # A wheel cannot hold links, so each file gets the name by which it is loaded.
    cmake_path(GET library FILENAME name)
    file(REAL_PATH "${library}" file)
    file(INSTALL "${file}" RENAME ${name} DESTINATION "${CMAKE_INSTALL_PREFIX}/${folder}")
    bundle_licence("${file}")
  endforeach()
endfunction()
