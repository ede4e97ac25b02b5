// Matches a rule at a node. Matching never changes the graph.

#ifndef REGRAFT_ENGINE_REWRITE_MATCHER_H_
#define REGRAFT_ENGINE_REWRITE_MATCHER_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/lang/evaluator.h"
#include "engine/rules/rule.h"

namespace regraft::rewrite {

class Readers;

struct Match {
  // One for each node of the pattern's way, so a root is last.
  std::vector<ir::Node*> nodes;
  // With the pattern's variables, the rule's parameters and its lets.
  std::unique_ptr<lang::Evaluator> evaluator;
  lang::NamedValues parameters;
  size_t way = 0;
  // The values that the pattern lists as its roots, if it does.
  std::vector<ir::Value*> replaced;
};

// The attempt that came nearest.
struct Miss {
  std::string reason;
  int progress = -1;
  // As in a Match, if it has found all or nearly all of the pattern's.
  std::vector<ir::Node*> nodes;
};

// A quick test that most attempts fail: whether the root's operands come from what they must.
bool MayMatch(const rules::Pattern& pattern, const ir::Node& root);

// Tries each way of the pattern, with the node as each of its roots and in each order of
// commutative operands, and then the guards. It offers `take` one match of each way, or of each
// choice of siblings, until that returns true. Only then may the graph have changed.
//
// `miss` may be null, which saves the work of explaining.
bool OfferMatches(const rules::Rule& rule, const rules::Target& target, ir::Node& root,
                  Readers& readers, Miss* miss, absl::FunctionRef<bool(Match&)> take);

// The first of those.
std::optional<Match> MatchRule(const rules::Rule& rule, const rules::Target& target, ir::Node& root,
                               Miss* miss);

// A match for each choice of the rule's parameters that passes its guards.
std::vector<Match> MatchEveryChoice(const rules::Rule& rule, const rules::Target& target,
                                    ir::Node& root);

// Whether the graph has this form at `root`. Other uses, and attributes that the pattern leaves
// out, do not matter, and the variables in `known` must be those values.
bool HasForm(const rules::Pattern& pattern, ir::Node& root, const std::vector<ir::Port>& known,
             Miss& miss);

}  // namespace regraft::rewrite

#endif  // REGRAFT_ENGINE_REWRITE_MATCHER_H_
