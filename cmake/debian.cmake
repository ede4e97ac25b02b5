# `cpack` makes one .deb of both components.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The regraft contributors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "neural network compiler for microcontrollers, FPGAs and NPUs")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"regraft compiles ONNX, QONNX and TFLite models to C, HLS C++ and Ethos-U
commands, by rules that are written in YAML.
This package has the program, its rules, a CMake package, and the C++
library for writing back ends.")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

# `compile` needs only the shared libraries. `run` needs a compiler, --html Graphviz, and `prove` Z3.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc, libc6-dev, graphviz, z3")
set(for_cortex_m gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm clang-19)
set(for_back_ends cmake g++ pkg-config libabsl-dev libflatbuffers-dev libonnx-dev libprotobuf-dev
  libminizip-dev libre2-dev libyaml-cpp-dev)
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS ${for_cortex_m} ${for_back_ends})

include(CPack)
