#ifndef REGRAFT_ENGINE_REWRITE_DUPLICATES_H_
#define REGRAFT_ENGINE_REWRITE_DUPLICATES_H_

#include <unordered_map>

#include "engine/ir/graph.h"

namespace regraft::rewrite {

// Finds nodes that compute the same thing. Nodes may change or go after they were added.
class Duplicates {
 public:
  // Returns another node with the same operator, inputs, attributes and target. If there is none,
  // remembers this one and returns null.
  ir::Node* FindOrAdd(ir::Node& node);

 private:
  std::unordered_multimap<size_t, ir::Node*> nodes_;
};

}  // namespace regraft::rewrite

#endif  // REGRAFT_ENGINE_REWRITE_DUPLICATES_H_
