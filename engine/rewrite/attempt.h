#ifndef REGRAFT_ENGINE_REWRITE_ATTEMPT_H_
#define REGRAFT_ENGINE_REWRITE_ATTEMPT_H_

#include <algorithm>
#include <cstdint>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "engine/rewrite/matcher.h"

namespace regraft::rewrite {

// One attempt to match one way of a pattern, with one order of each commutative node's operands.
class Attempt {
 public:
  // A node of the pattern that is yet to be matched, and a value that it must read.
  struct Link {
    size_t node = 0;
    const ir::Value* value = nullptr;
  };

  Attempt(const rules::Pattern& pattern, size_t way, bool is_strict, Miss* miss)
      : pattern_(pattern),
        way_(pattern.ways[way]),
        is_strict_(is_strict),
        miss_(miss),
        nodes_(way_.size()),
        tensors_(pattern.variables.size()) {}

  const rules::Pattern& pattern() const { return pattern_; }
  const rules::Pattern::Way& way() const { return way_; }
  ir::Node& root() const { return *nodes_.back(); }

  // Bit k swaps the operands of the way's node k.
  void Swap(uint64_t swapped) { swapped_ = swapped; }
  void Preset(size_t variable, ir::Value* value) { tensors_[variable] = value; }

  // Counts a step if it passes. Otherwise notes the reason, if it is the nearest miss so far.
  template <typename Reason>
  bool Step(bool passes, const Reason& reason) {
    if (passes) {
      ++progress_;
    } else if (miss_ != nullptr && progress_ > miss_->progress) {
      *miss_ = {reason(), progress_};
      miss_->nodes = NodesIfNear();
    }
    return passes;
  }

  // `index` is into the pattern's nodes. These match the producers of its operands too.
  bool MatchNode(size_t index, ir::Node& node);
  bool MatchSibling(size_t index, ir::Node& node, const ir::Node& start);
  // There is none once all nodes are matched.
  std::optional<Link> NextLink() const;
  // Whether this is a root, and another root has that node.
  bool IsTaken(size_t index, const ir::Node& node) const;

  // These are for when all nodes are matched.
  bool CheckStructure();
  void Bind(lang::Evaluator& evaluator) const;
  bool TestAttributes(lang::Evaluator& evaluator);
  Match Finish(std::unique_ptr<lang::Evaluator> evaluator, lang::NamedValues parameters) const;

 private:
  using Values = std::vector<ir::Value*>;

  ir::Node* NodeAt(size_t index) const { return nodes_[index - way_.first]; }
  // Those that are matched, if that is all, or all but one of three or more.
  std::vector<ir::Node*> NodesIfNear() const;
  bool IsRoot(size_t index) const { return std::ranges::count(way_.roots, index) > 0; }
  bool IsSwapped(size_t index) const { return (swapped_ >> (index - way_.first) & 1) != 0; }
  void BindAttributes(const rules::Pattern::Node& pattern, const ir::Node& node,
                      lang::Evaluator& evaluator) const;
  bool MatchRest(const rules::Pattern::Operand& operand, Values rest);
  bool MatchOperand(const rules::Pattern::Operand& operand, ir::Value* value, const ir::Node& user);
  bool BindOutputs(const rules::Pattern::Node& pattern, const ir::Node& node);
  bool KeepsToDefaults(const rules::Pattern::Node& pattern, const ir::Node& node);
  // Whether the tags by which a node has matched are true of it.
  bool BearsOutTags(size_t index);
  // Whether an inner node can go when the root is replaced, or may stay.
  bool IsPrivate(size_t index);
  // For a root: whether the rule replaces each of its outputs that is used.
  bool IsReplacedWhole(size_t index);

  const rules::Pattern& pattern_;
  const rules::Pattern::Way& way_;
  uint64_t swapped_ = 0;
  bool is_strict_;
  Miss* miss_;
  int progress_ = 0;
  absl::InlinedVector<ir::Node*, 4> nodes_;
  // For each variable: nothing yet, a tensor, which is null if absent, or a list of them.
  absl::InlinedVector<std::variant<std::monostate, ir::Value*, Values>, 12> tensors_;
};

}  // namespace regraft::rewrite

#endif  // REGRAFT_ENGINE_REWRITE_ATTEMPT_H_
