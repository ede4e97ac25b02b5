#ifndef REGRAFT_TOOLS_TESTING_RULE_TESTS_H_
#define REGRAFT_TOOLS_TESTING_RULE_TESTS_H_

#include "engine/rules/test_case.h"

namespace regraft::testing {

// Applies this rule alone to the test's graph, and compares the results before and after. Throws an
// Error that says how it fails.
void RunRuleTest(const rules::Library& library, const rules::Rule& rule,
                 const rules::TestCase& test);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_RULE_TESTS_H_
