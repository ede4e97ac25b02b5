// Tries one rule on one graph.

#ifndef REGRAFT_TOOLS_TESTING_TRIAL_H_
#define REGRAFT_TOOLS_TESTING_TRIAL_H_

#include <optional>
#include <string>
#include <vector>

#include "tools/testing/checks.h"
#include "tools/testing/example.h"

namespace regraft::testing {

struct Subject {
  const rules::Library& library;
  // It need not be one of the library's.
  const rules::Rule& rule;
  const rules::Target& target;
};

struct Attempts {
  int firings = 0;
  std::vector<std::string> reasons;
  // For each firing, the way of the pattern that matched.
  std::vector<size_t> ways;

  // Why the rule did not fire.
  std::string Reasons() const;
};

// Applies this rule alone.
Attempts Apply(const Subject& subject, ir::Graph& graph);

// Applies the rule to a variant, and gives the rewritten graph with a judge for its outputs. There
// is none if the variant proves nothing: it is not a valid graph, has a value of more than
// `most_elements`, makes floats overflow or underflow, or is refused by the rule.
//
// Throws an Error if the rule itself fails.
std::optional<TargetRun> TryVariant(const Subject& subject, const Example& variant,
                                    int64_t most_elements);

// The number of elements in the graph's largest value.
int64_t LargestValue(const ir::Graph& graph);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_TRIAL_H_
