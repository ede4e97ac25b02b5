// Proves that two graphs give the same outputs.

#ifndef REGRAFT_TOOLS_PROVE_GRAPHS_H_
#define REGRAFT_TOOLS_PROVE_GRAPHS_H_

#include <vector>

#include "engine/ir/graph.h"
#include "tools/prove/comparer.h"

namespace regraft::prove {

struct GraphClaim {
  // They have the same inputs and outputs, with fixed shapes.
  const ir::Graph& before;
  const ir::Graph& after;
  double tolerance = 0;
  // Gets inputs on which the interpreter shows a difference, and the sentence for it. It gives what
  // the user reads, or nothing if the difference does not count.
  std::function<std::optional<std::string>(const std::vector<ir::Tensor>&, const std::string&)>
      report;
  // For the inputs that have them.
  std::map<size_t, ir::Bounds> bounds;
  int64_t most_steps = 0;
};

// Nothing is claimed of inputs on which `before` fails.
Finding Prove(const GraphClaim& claim, Experience& experience);

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_GRAPHS_H_
