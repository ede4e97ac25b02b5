#ifndef REGRAFT_ENGINE_REWRITE_PLACEMENT_H_
#define REGRAFT_ENGINE_REWRITE_PLACEMENT_H_

#include "engine/rewrite/session.h"

namespace regraft::rewrite {

class NearMisses;

// Gives each node to `target` or to the first of its fallbacks that takes it.
//
// This is a transaction for each node: it is legalized on a scratch copy, and the result is kept
// only if the target accepts all of it. A node that no target takes stays as it is, with an empty
// target and the reasons. `near_misses` is for `target` itself, and may be null.
void PlaceNodes(ir::Graph& graph, Session& session, const rules::Target& target,
                NearMisses* near_misses);

// Throws an Error that lists every node that no target took, and says what can be done.
void RequireAllPlaced(const ir::Graph& graph);

}  // namespace regraft::rewrite

#endif  // REGRAFT_ENGINE_REWRITE_PLACEMENT_H_
