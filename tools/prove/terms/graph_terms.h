// The outputs of a graph as terms, from each operator's own `compute` or `expand`.

#ifndef REGRAFT_TOOLS_PROVE_TERMS_GRAPH_TERMS_H_
#define REGRAFT_TOOLS_PROVE_TERMS_GRAPH_TERMS_H_

#include <vector>

#include "engine/ir/graph.h"
#include "tools/prove/terms/symbolic.h"

namespace regraft::prove {

struct GraphTerms {
  std::vector<Elements> outputs;
  // The graph runs without an error just where all of these are true.
  std::vector<TermId> checks;
};

// Any element of this dtype. For an integer, `range` may narrow it.
TermId AnyElement(Terms& terms, ir::DType dtype, Range range = {});

// Throws OutOfReach for control flow, states and sizes that depend on the data.
GraphTerms TermsOf(Terms& terms, const ir::Graph& graph, const std::vector<Elements>& inputs);

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_TERMS_GRAPH_TERMS_H_
