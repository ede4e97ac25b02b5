# Runs at install time. The program prints its own completions, which know its options and targets.
function(install_completions regraft)
  set(shells bash zsh fish)
  set(files bash-completion/completions/regraft zsh/vendor-completions/_regraft
    fish/vendor_completions.d/regraft.fish)
  foreach(shell file IN ZIP_LISTS shells files)
    set(path "${CMAKE_INSTALL_PREFIX}/share/${file}")
    execute_process(COMMAND "${regraft}" completions ${shell}
      OUTPUT_VARIABLE script COMMAND_ERROR_IS_FATAL ANY)
    message(STATUS "Installing: $ENV{DESTDIR}${path}")
    file(WRITE "$ENV{DESTDIR}${path}" "${script}")
    file(CHMOD "$ENV{DESTDIR}${path}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${path}")
  endforeach()
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()
