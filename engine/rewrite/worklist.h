#ifndef REGRAFT_ENGINE_REWRITE_WORKLIST_H_
#define REGRAFT_ENGINE_REWRITE_WORKLIST_H_

#include <deque>
#include <queue>
#include <tuple>
#include <vector>

#include "engine/ir/graph.h"

namespace regraft::rewrite {

// The nodes that may have a rewrite waiting. The earliest in the graph comes first, so constants
// are folded before their users are matched.
class Worklist {
 public:
  // Null is ignored.
  void Add(ir::Node* node) {
    if (node == nullptr || node->is_removed) return;
    if (node->id >= is_waiting_.size()) is_waiting_.resize(2 * node->id + 1);
    if (is_waiting_[node->id]) return;
    is_waiting_[node->id] = true;
    const Entry entry(node->position, node->id, node);
    if (in_order_.empty() || in_order_.back() < entry) {
      in_order_.push_back(entry);
    } else {
      others_.push(entry);
    }
  }

  // Adds the users of a value, their users, and so on: the roots of patterns that can see it.
  void AddUsers(const ir::Value& value, size_t levels) {
    if (levels == 0) return;
    for (const ir::Use& use : value.uses) {
      Add(use.node);
      for (const ir::Value* output : use.node->outputs) AddUsers(*output, levels - 1);
    }
  }

  // Null when there is none left.
  ir::Node* Take() {
    while (!in_order_.empty() || !others_.empty()) {
      const bool is_in_order =
          others_.empty() || (!in_order_.empty() && in_order_.front() < others_.top());
      ir::Node* node = std::get<ir::Node*>(is_in_order ? in_order_.front() : others_.top());
      is_in_order ? in_order_.pop_front() : others_.pop();
      is_waiting_[node->id] = false;
      if (!node->is_removed) return node;
    }
    return nullptr;
  }

 private:
  using Entry = std::tuple<int64_t, size_t, ir::Node*>;

  // Most nodes come in order, and keeping those out of the heap keeps it small.
  std::deque<Entry> in_order_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> others_;
  std::vector<bool> is_waiting_;
};

}  // namespace regraft::rewrite

#endif  // REGRAFT_ENGINE_REWRITE_WORKLIST_H_
