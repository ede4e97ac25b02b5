// Rewrites the graph of a rule's test, to see what the rule does there. Nothing is executed.

#ifndef REGRAFT_TOOLS_LINT_TRIAL_H_
#define REGRAFT_TOOLS_LINT_TRIAL_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/rules/test_case.h"

namespace regraft::lint {

// A test, with its graph built.
struct Witness {
  rules::TestCase test;
  ir::Graph graph;
};

struct Trial {
  // Whether the rule fired, and its result was kept.
  bool has_fired = false;
  // Why it did not, at each node where it was tried.
  std::vector<std::string> refusals;
  // Why the target did not take the result.
  std::optional<std::string> objection;
};

// Other rules take part if `joins` says so. Throws if a rule is faulty, or the rules never stop.
Trial TryRule(const rules::Library& library, const rules::Rule& rule, const Witness& witness,
              const std::function<bool(const rules::Rule&)>& joins = nullptr);

// Whether the patterns and guards of both rules hold at one node of the graph.
bool BothMatch(const rules::Rule& a, const rules::Rule& b, const rules::Target& target,
               const Witness& witness);

}  // namespace regraft::lint

#endif  // REGRAFT_TOOLS_LINT_TRIAL_H_
