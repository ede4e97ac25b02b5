#ifndef REGRAFT_TOOLS_TESTING_OPERATOR_TESTS_H_
#define REGRAFT_TOOLS_TESTING_OPERATOR_TESTS_H_

#include <vector>

#include "engine/rules/test_case.h"
#include "tools/testing/checks.h"

namespace regraft::testing {

// Runs the test in the interpreter, and throws an Error that says how it fails. Gives a run for
// each of `targets` that takes the operator.
TargetRuns StartOperatorTest(const rules::Library& library, const rules::Operator& op,
                             const rules::TestCase& test,
                             const std::vector<const rules::Target*>& targets);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_OPERATOR_TESTS_H_
