#ifndef REGRAFT_TOOLS_TESTING_CLAIM_VARIANTS_H_
#define REGRAFT_TOOLS_TESTING_CLAIM_VARIANTS_H_

#include <cstdint>

#include "engine/rules/test_case.h"

namespace regraft::testing {

// Looks for a counter-example to the operator's claims at this many nodes, which are the test's
// with other sizes and attributes. Throws an Error if it finds one.
void SearchClaims(const rules::Operator& op, const rules::TestCase& test, int count, uint64_t seed);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_CLAIM_VARIANTS_H_
