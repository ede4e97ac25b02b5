// A lowered graph in the DOT language of Graphviz.

#ifndef REGRAFT_TOOLS_EXPLAIN_DOT_H_
#define REGRAFT_TOOLS_EXPLAIN_DOT_H_

#include <string>

#include "engine/ir/graph.h"

namespace regraft::explain {

// Nodes on `target` are green, those on a fallback yellow, and blocked ones red. Constants are left
// out.
std::string DotText(const ir::Graph& graph, const std::string& target);

}  // namespace regraft::explain

#endif  // REGRAFT_TOOLS_EXPLAIN_DOT_H_
