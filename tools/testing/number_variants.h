// Random changes to the numbers in an example, which must have a leaf and a call.

#ifndef REGRAFT_TOOLS_TESTING_NUMBER_VARIANTS_H_
#define REGRAFT_TOOLS_TESTING_NUMBER_VARIANTS_H_

#include "tools/testing/example.h"
#include "tools/testing/samples.h"

namespace regraft::testing {

// A rule that `is_exact` gets the more extreme floats.
void VaryValues(Example& example, bool is_exact, Random& random);
void VaryQuantization(Example& example, Random& random);
void VaryDType(Example& example, Random& random);

// One of the usual types. That is float16 only if the rule names it.
ir::DType AnyDType(const rules::Rule& rule, Random& random);
// Replaces one of the example's dtypes in its attributes, and in its leaves that are not quantised.
void ReplaceDType(Example& example, ir::DType dtype, Random& random);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_NUMBER_VARIANTS_H_
