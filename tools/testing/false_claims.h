// Looks for counter-examples to what an operator claims, at the node of one of its tests.

#ifndef REGRAFT_TOOLS_TESTING_FALSE_CLAIMS_H_
#define REGRAFT_TOOLS_TESTING_FALSE_CLAIMS_H_

#include <vector>

#include "tools/testing/test_graph.h"

namespace regraft::testing {

// Each has the place of the claim, the counter-example and the way out. A test that cannot run
// gives none.
std::vector<Diagnostic> FalseClaims(const rules::Operator& op, const rules::TestCase& test);
// The same at the first node of any graph.
std::vector<Diagnostic> FalseClaims(const rules::Operator& op, const TestGraph& built);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_FALSE_CLAIMS_H_
