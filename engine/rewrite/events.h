// Every attempt to change a graph is an event. Reports, explanations and rule tests all read this
// one stream. Without a listener, no event and no reason is ever made.

#ifndef REGRAFT_ENGINE_REWRITE_EVENTS_H_
#define REGRAFT_ENGINE_REWRITE_EVENTS_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "engine/ir/graph.h"
#include "engine/rules/target.h"

namespace regraft::rewrite {

// Its pointers are good only while the listener runs.
struct Event {
  enum class Kind : uint8_t {
    kPhaseBegan,
    kPhaseEnded,
    // A rule, an expansion or a step of the engine is about to replace, remove or annotate `node`.
    kFired,
    // A rule for the operator of `node` did not fire.
    kRefused,
    // Its work at `node` passed a limit, so it was given up.
    kSkipped,
    // What fires from here on is on a scratch copy of `node`, for `target`, until one of the next
    // two.
    kTrying,
    kPlaced,
    kRejected,
  };

  // The engine's own steps, as they appear in `rule`.
  static constexpr const char* kFold = "fold-constants";
  static constexpr const char* kMerge = "merge-duplicates";
  static constexpr const char* kRemove = "remove-unused";

  Kind kind = Kind::kFired;
  rules::Phase phase = rules::Phase::kSimplify;
  const ir::Graph* graph = nullptr;
  const ir::Node* node = nullptr;
  std::string rule;
  std::string target;
  // For kFired: the nodes of the match, root last, and those that the rule made.
  std::vector<ir::Node*> matched;
  std::vector<ir::Node*> created;
  // For kRefused, kSkipped and kRejected.
  std::string reason;
  // For kRefused: how many operands, attributes and guards had passed. More is a nearer miss.
  int progress = 0;
  // For kFired: the values that go, and what replaces each, or null. They are the outputs of
  // `node`, unless the pattern lists its roots. Both are empty for a removal or a kernel.
  std::vector<ir::Value*> replaced;
  std::vector<ir::Value*> results;
  // For kFired: which of the ways of the rule's pattern has matched.
  size_t way = 0;
};

using Listener = std::function<void(const Event&)>;

}  // namespace regraft::rewrite

#endif  // REGRAFT_ENGINE_REWRITE_EVENTS_H_
