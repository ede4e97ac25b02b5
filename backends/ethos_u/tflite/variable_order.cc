#include "backends/ethos_u/tflite/variable_order.h"

#include <optional>

#include "engine/formats/tflite/access.h"

namespace regraft::backends::ethos_u {

std::vector<uint32_t> VariableOrder::WithAssignment(uint32_t position) const {
  if (!assignments.contains(position)) return {position};
  return {assignments.at(position), position};
}

VariableOrder VariableOrderOf(const formats::TfliteSource& source,
                              const std::set<int32_t>& replaced) {
  using enum formats::VariableUse::Kind;
  struct History {
    uint32_t handle = 0;
    std::vector<int32_t> early_reads;
    std::optional<uint32_t> assignment;
  };
  VariableOrder order;
  std::map<formats::VariableKey, History> histories;
  const auto& subgraph = formats::SubgraphOf(source.file(), source.subgraph);
  for (const auto& [position, use] : formats::VariableUsesOf(source.file(), subgraph)) {
    if (use.kind == kInitialize) continue;
    History& history = histories[use.key];
    if (use.kind == kHandle) {
      history.handle = position;
    } else if (use.kind == kAssign) {
      history.assignment = position;
    } else if (history.assignment) {
      order.assignments[position] = *history.assignment;
    } else {
      history.early_reads.push_back(use.operand);
    }
  }
  for (const auto& [key, history] : histories) {
    if (history.early_reads.empty() || replaced.contains(history.early_reads[0])) continue;
    if (const auto first = source.first_values.find(key); first != source.first_values.end())
      order.first_values.push_back({history.handle, &first->second});
    // One that is never assigned can be read at any time, and the NPU has its own copy.
    if (!history.assignment) continue;
    order.early_reads.insert(order.early_reads.end(), history.early_reads.begin(),
                             history.early_reads.end());
    order.last_assignments.push_back(*history.assignment);
  }
  return order;
}

}  // namespace regraft::backends::ethos_u
