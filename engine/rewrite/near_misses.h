// A node often reaches a target in a form that it lacks only because a simplify rule has refused
// it. Then that refusal is the reason to give, and not the form.

#ifndef REGRAFT_ENGINE_REWRITE_NEAR_MISSES_H_
#define REGRAFT_ENGINE_REWRITE_NEAR_MISSES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/rewrite/matcher.h"
#include "engine/rules/library.h"

namespace regraft::rewrite {

class NearMisses {
 public:
  NearMisses(const rules::Library& library, const rules::Target& target)
      : library_(library), target_(target) {}

  // Whether the rule could bring nodes nearer to the target: it makes an operator that does some
  // work, that its pattern does not name, and that the target has a way to take.
  bool Leads(const rules::Rule& rule);

  // For such a rule, after each attempt at a node with this position.
  void Note(const rules::Rule& rule, int64_t position, const Miss& miss);
  void Forget(const rules::Rule& rule, int64_t position);

  // For a node that the target refuses: a truer reason than its constraints give, if there is one.
  std::optional<std::string> ReasonFor(const ir::Node& node);

 private:
  struct Entry {
    std::string reason;
    int progress = 0;
    // Those of the matched nodes. What replaces a node keeps its position.
    std::vector<int64_t> positions;
    // The dtypes that the match has only between its nodes.
    std::vector<ir::DType> inner_dtypes;
  };
  // The position of the root, and the rule's name.
  using Key = std::pair<int64_t, std::string>;

  // Whether it has an `expand`, or a legalize rule for it alone.
  bool HasLowering(const rules::Operator& op) const;
  bool HasWayToTake(const rules::Operator& op);
  // Whether a rule could take such a node in, under any conditions.
  bool HasRuleFor(const rules::Operator& op);

  const rules::Library& library_;
  const rules::Target& target_;
  std::map<Key, Entry> entries_;
  // Filled when the first reason is asked for.
  std::multimap<int64_t, const std::pair<const Key, Entry>*> by_position_;
  std::map<const rules::Rule*, bool> leads_;
  std::map<const rules::Operator*, bool> has_way_;
  std::map<const rules::Operator*, bool> has_rule_;
};

}  // namespace regraft::rewrite

#endif  // REGRAFT_ENGINE_REWRITE_NEAR_MISSES_H_
