# regraft_add_model runs this script after regraft. CMake must be told of a model's sources before
# they are made, and only then is it known which there are.

if(NOT EXISTS "${folder}/${name}.c")
  file(REMOVE "${folder}/report.json")
  message(FATAL_ERROR "regraft_add_model: the TARGET ${target} does not give C. "
    "Name one that does, such as c, cortex-m4 or ethos-u55-128.")
endif()
if(NOT EXISTS "${folder}/${name}_npu.c")
  file(WRITE "${folder}/${name}_npu.c"
    "// No part of this model runs on an NPU. C forbids an empty file.\n#include \"${name}.h\"\n")
endif()
