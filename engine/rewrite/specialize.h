#ifndef REGRAFT_ENGINE_REWRITE_SPECIALIZE_H_
#define REGRAFT_ENGINE_REWRITE_SPECIALIZE_H_

#include "engine/rewrite/session.h"

namespace regraft::rewrite {

// Gives each placed node the kernel of the first specialize rule that matches it, if any does.
void Specialize(ir::Graph& graph, Session& session);

}  // namespace regraft::rewrite

#endif  // REGRAFT_ENGINE_REWRITE_SPECIALIZE_H_
