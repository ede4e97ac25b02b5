// A graph as it is drawn: a box for each input, state, node and output. Constants are left out.

#ifndef REGRAFT_TOOLS_EXPLAIN_DIAGRAM_H_
#define REGRAFT_TOOLS_EXPLAIN_DIAGRAM_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/ir/graph.h"

namespace regraft::explain {

struct Box {
  enum class Role : uint8_t { kInput, kState, kNode, kOutput, kNextState };

  struct Arrow {
    // The position of the box that gives the value.
    size_t from = 0;
    const ir::Value* value = nullptr;
  };

  Role role = Role::kNode;
  std::string name;
  // A node has the first, and any other box the second.
  const ir::Node* node = nullptr;
  const ir::Value* value = nullptr;
  // Those that end here.
  std::vector<Arrow> arrows;
};

// Each box comes after those that it reads.
using Diagram = std::vector<Box>;

Diagram DiagramOf(const ir::Graph& graph);

}  // namespace regraft::explain

#endif  // REGRAFT_TOOLS_EXPLAIN_DIAGRAM_H_
