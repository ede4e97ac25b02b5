// A lowered graph in the DOT language of Graphviz.

#ifndef REGRAFT_TOOLS_EXPLAIN_DOT_H_
#define REGRAFT_TOOLS_EXPLAIN_DOT_H_

#include <string>

#include "tools/explain/history.h"

namespace regraft::explain {

// Nodes on the target are green, those on a fallback yellow, and blocked ones red. It is empty if a
// rule failed.
std::string DotText(const History& history);

}  // namespace regraft::explain

#endif  // REGRAFT_TOOLS_EXPLAIN_DOT_H_
