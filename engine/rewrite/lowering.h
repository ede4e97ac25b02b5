#ifndef REGRAFT_ENGINE_REWRITE_LOWERING_H_
#define REGRAFT_ENGINE_REWRITE_LOWERING_H_

#include "engine/rewrite/session.h"

namespace regraft::rewrite {

// Takes a graph through the target's phases. Afterwards every node has a placement, which is empty
// if no target takes the node: see RequireAllPlaced().
void Lower(ir::Graph& graph, const rules::Library& library, const rules::Target& target,
           const Options& options = {});

}  // namespace regraft::rewrite

#endif  // REGRAFT_ENGINE_REWRITE_LOWERING_H_
