#include "tools/explain/diagram.h"

#include <unordered_map>
#include <utility>

namespace regraft::explain {

Diagram DiagramOf(const ir::Graph& graph) {
  using Role = Box::Role;
  using Values = std::vector<ir::Value*>;
  Diagram diagram;
  std::unordered_map<const ir::Value*, size_t> givers;
  const auto add = [&](Box box, const Values& reads, const Values& gives) {
    for (const ir::Value* value : reads) {
      if (givers.contains(value)) box.arrows.push_back({givers.at(value), value});
    }
    for (const ir::Value* value : gives) givers[value] = diagram.size();
    diagram.push_back(std::move(box));
  };
  for (const auto& [name, value] : graph.inputs())
    add({Role::kInput, name, nullptr, value}, {}, {value});
  for (const ir::State& state : graph.states())
    add({Role::kState, state.current->name, nullptr, state.current}, {}, {state.current});
  for (const ir::Node* node : graph.Nodes())
    add({Role::kNode, node->name, node}, node->inputs, node->outputs);
  for (const auto& [name, value] : graph.outputs())
    add({Role::kOutput, name, nullptr, value}, {value}, {});
  for (const ir::State& state : graph.states())
    add({Role::kNextState, state.current->name, nullptr, state.next}, {state.next}, {});
  return diagram;
}

}  // namespace regraft::explain
