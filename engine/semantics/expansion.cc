#include "engine/semantics/expansion.h"

#include "engine/semantics/node_builder.h"

namespace regraft::semantics {

Expansion ExpansionOf(const ir::Node& node) {
  Expansion expansion;
  expansion.graph = ir::IsolateNode(node, &expansion.inputs);
  ir::Node& copy = *expansion.graph.Nodes()[0];
  lang::Evaluator evaluator;
  NodeBuilder builder(expansion.graph, evaluator);
  const std::vector<ir::Value*> values = builder.BuildExpansion(copy);
  builder.Keep();
  for (size_t k = 0; k < values.size(); ++k) {
    if (values[k] == nullptr) continue;
    expansion.graph.ReplaceUses(copy.outputs[k], values[k]);
    expansion.outputs.push_back(k);
  }
  return expansion;
}

}  // namespace regraft::semantics
