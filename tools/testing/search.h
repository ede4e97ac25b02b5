// Looks for a counter-example among the variants of one of a rule's tests. One that is found is
// shrunk, and reported as a test.

#ifndef REGRAFT_TOOLS_TESTING_SEARCH_H_
#define REGRAFT_TOOLS_TESTING_SEARCH_H_

#include "tools/testing/rule_tests.h"
#include "tools/testing/trial.h"

namespace regraft::testing {

// Throws an Error if it finds one.
void SearchRewrite(const Subject& subject, const Example& example, const Variants& variants);

// `runs` has the test as it is written, which gets more inputs. The variants are added after it.
void AddKernelVariants(const Subject& subject, const Example& example, const Variants& variants,
                       TargetRuns& runs);

// On the target for a kernel, and otherwise in the interpreter.
void RunAndJudge(const Subject& subject, const TargetRun& run);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_SEARCH_H_
