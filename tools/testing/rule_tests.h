#ifndef REGRAFT_TOOLS_TESTING_RULE_TESTS_H_
#define REGRAFT_TOOLS_TESTING_RULE_TESTS_H_

#include <cstdint>
#include <vector>

#include "engine/rules/test_case.h"
#include "tools/testing/checks.h"

namespace regraft::testing {

struct Variants {
  // How many to find at least.
  int count = 0;
  uint64_t seed = 0;
  // The search goes on until it has done about this many microseconds of work.
  double work = 0;
};

// What each of --variants buys: variants of each test, and microseconds of search for the rule as a
// whole. The built-in rules are tested by the hundred, and get less.
struct Effort {
  double count = 1;
  double work = 12'000;
};

Effort EffortFor(const rules::Definition& definition);

// What `--variants asked` buys for one of the rule's tests.
Variants VariantsFor(const rules::Rule& rule, int asked, size_t test_count, uint64_t seed);

// Applies this rule alone to the test's graph and to variants of it, and compares the results
// before and after. Throws an Error that says how it fails. A kernel is left to be run.
TargetRuns StartRuleTest(const rules::Library& library, const rules::Rule& rule,
                         const rules::TestCase& test, const Variants& variants);

// Throws an Error if all the tests still pass when the rule loses this one of its guards.
void RequireGuardIsTested(const rules::Library& library, const rules::Rule& rule, size_t guard,
                          std::vector<rules::TestCase> tests);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_RULE_TESTS_H_
