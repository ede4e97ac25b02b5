# One test for each rule file that defines an operator or a rule, such as rules/simplify/views.yaml.
file(GLOB_RECURSE rule_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/rules/*.yaml)
# `./dev test long` has more variants, and the other sizes of the Ethos-U.
set(targets c cortex-m4 cortex-m55 ethos-u55-128 ethos-u65-512 onnx)
file(STRINGS /proc/cpuinfo has_avx2 REGEX " avx2" LIMIT_COUNT 1)
if(has_avx2)
  list(APPEND targets avx2)
endif()
list(TRANSFORM targets PREPEND --target=)
foreach(rule_file IN LISTS rule_files)
  file(STRINGS ${PROJECT_SOURCE_DIR}/${rule_file} definitions REGEX "^(op|rule):")
  if(definitions)
    add_test(NAME ${rule_file}
      COMMAND regraft test --mutate --variants 30 ${targets} ${PROJECT_SOURCE_DIR}/${rule_file})
    set_tests_properties(${rule_file} PROPERTIES LABELS rules TIMEOUT ${most_test_seconds})
  endif()
endforeach()
