// Derives cases from a rule's test that its author did not think of.

#ifndef REGRAFT_TOOLS_TESTING_VARIANTS_H_
#define REGRAFT_TOOLS_TESTING_VARIANTS_H_

#include "tools/testing/example.h"
#include "tools/testing/samples.h"

namespace regraft::testing {

// The example with a few random changes. It need not be a valid graph.
Example Vary(const Example& example, const rules::Library& library, const rules::Rule& rule,
             Random& random);

// The example with one change to a rank, or to an attribute that is no dtype.
Example VaryRankOrAttribute(const Example& example, Random& random);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_VARIANTS_H_
