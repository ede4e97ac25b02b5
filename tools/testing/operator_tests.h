#ifndef REGRAFT_TOOLS_TESTING_OPERATOR_TESTS_H_
#define REGRAFT_TOOLS_TESTING_OPERATOR_TESTS_H_

#include <vector>

#include "engine/rules/test_case.h"

namespace regraft::testing {

// Runs the test in the interpreter, and on each of `targets` that takes the operator. Throws an
// Error that says how it fails.
void RunOperatorTest(const rules::Library& library, const rules::Operator& op,
                     const rules::TestCase& test, const std::vector<const rules::Target*>& targets);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_OPERATOR_TESTS_H_
