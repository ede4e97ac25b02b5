#ifndef REGRAFT_ENGINE_SEMANTICS_EXPANSION_H_
#define REGRAFT_ENGINE_SEMANTICS_EXPANSION_H_

#include <vector>

#include "engine/ir/graph.h"

namespace regraft::semantics {

// What a node's `expand` makes of it, as a graph of its own.
struct Expansion {
  ir::Graph graph;
  // The node's value behind each input of the graph.
  std::vector<ir::Value*> inputs;
  // Which of the node's outputs each output of the graph is.
  std::vector<size_t> outputs;
};

Expansion ExpansionOf(const ir::Node& node);

}  // namespace regraft::semantics

#endif  // REGRAFT_ENGINE_SEMANTICS_EXPANSION_H_
