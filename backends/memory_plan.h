// The static memory planner. All working memory is one arena, in which tensors whose lifetimes do
// not meet share bytes. A view takes none, and a result overwrites its input where that is allowed.

#ifndef REGRAFT_BACKENDS_MEMORY_PLAN_H_
#define REGRAFT_BACKENDS_MEMORY_PLAN_H_

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "engine/ir/graph.h"

namespace regraft::backends {

struct Step {
  const ir::Node* node = nullptr;
  int64_t scratch_bytes = 0;
};

// Offsets into the arena.
struct MemoryPlan {
  std::unordered_map<const ir::Value*, int64_t> tensors;
  // For a value with a bounded dimension: its run-time size on each axis, as int32.
  std::unordered_map<const ir::Value*, int64_t> sizes;
  // For each step.
  std::vector<int64_t> scratch;
  // For each graph output. If this is not where its value is (a constant, or bytes that another
  // output has), it must be copied here after the last step.
  std::vector<int64_t> outputs;
  // Likewise for each state's next value, which is then copied to where the state is.
  std::vector<int64_t> next_states;

  int64_t arena_bytes = 0;
  // The node during which the most is alive. Null if there is none.
  const ir::Node* busiest = nullptr;
};

// `steps` are the graph's nodes, producers first. Every offset is a multiple of `alignment`, and of
// the width of the elements there.
MemoryPlan PlanMemory(const ir::Graph& graph, const std::vector<Step>& steps, int64_t alignment);

}  // namespace regraft::backends

#endif  // REGRAFT_BACKENDS_MEMORY_PLAN_H_
