#ifndef REGRAFT_TOOLS_TESTING_ALTERNATIVES_H_
#define REGRAFT_TOOLS_TESTING_ALTERNATIVES_H_

#include <vector>

#include "engine/rules/test_case.h"
#include "tools/testing/checks.h"

namespace regraft::testing {

// A check for each alternative in the rule's pattern: that the rule fires through it in some test.
std::vector<Check> AlternativeChecks(const rules::Library& library, const rules::Rule& rule,
                                     const std::vector<rules::TestCase>& tests);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_ALTERNATIVES_H_
