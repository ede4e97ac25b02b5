#ifndef REGRAFT_ENGINE_REWRITE_DRIVER_H_
#define REGRAFT_ENGINE_REWRITE_DRIVER_H_

#include "engine/rewrite/screening.h"
#include "engine/rewrite/session.h"

namespace regraft::rewrite {

// In the reason why a rule did not fire, this stands between a target's name and its objection.
inline constexpr const char* kResultNotTaken = " would not take the result: ";

class NearMisses;

struct Pass {
  rules::Phase phase = rules::Phase::kSimplify;
  // For nodes that are not placed. A placed node gets the rules of its own target, which must also
  // have the rest of a match, and accept the result.
  const rules::Target* target = nullptr;
  bool folds_quantizers = false;
  // If set, it sees each match before the rule takes it. That is for nodes that are not placed.
  Screening* screening = nullptr;
  // If set, it hears why the rules that lead to the target have not fired.
  NearMisses* near_misses = nullptr;
};

// Applies rules, folds constants, merges duplicates and removes unused nodes, until nothing is left
// to do. Returns whether the graph changed.
//
// Throws an Error that names the rule if one is faulty, or the rules if they never come to rest.
bool RewriteToFixpoint(ir::Graph& graph, Session& session, const Pass& pass);

}  // namespace regraft::rewrite

#endif  // REGRAFT_ENGINE_REWRITE_DRIVER_H_
