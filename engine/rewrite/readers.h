#ifndef REGRAFT_ENGINE_REWRITE_READERS_H_
#define REGRAFT_ENGINE_REWRITE_READERS_H_

#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/ir/graph.h"
#include "engine/rules/operator.h"

namespace regraft::rewrite {

// Finds the siblings of a node. A value's readers are sorted once, when they are first asked for,
// so a search takes no longer for a value that has thousands.
class Readers {
 public:
  static constexpr size_t kMostOnEachSide = 16;

  // Nodes that read the value and have one of the operators: those that follow `node` in the graph,
  // and then those that come before it. On each side the nearest is first.
  std::vector<ir::Node*> Near(const ir::Node& node, const ir::Value& value,
                              const std::vector<const rules::Operator*>& operators);

  // For each use that a value gains. A node that is removed needs no call.
  void Note(const ir::Value* value, ir::Node& reader);

 private:
  using Place = std::pair<int64_t, size_t>;
  using InOrder = std::map<Place, ir::Node*>;

  std::unordered_map<const ir::Value*, std::map<const ir::Signature*, InOrder>> known_;
};

}  // namespace regraft::rewrite

#endif  // REGRAFT_ENGINE_REWRITE_READERS_H_
