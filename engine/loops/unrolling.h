#ifndef REGRAFT_ENGINE_LOOPS_UNROLLING_H_
#define REGRAFT_ENGINE_LOOPS_UNROLLING_H_

#include <unordered_map>
#include <vector>

#include "engine/loops/program.h"

namespace regraft::loops {

// The elements of small buffers, as expressions. One that nothing has written is null.
using Elements = std::unordered_map<const Buffer*, std::vector<ExprPtr>>;

// Runs a short block on elements that need not be constants. Returns false if its loops, branches,
// indices or requirements depend on those that are not, or if it is not short.
bool Unroll(const Block& block, Elements& elements);

}  // namespace regraft::loops

#endif  // REGRAFT_ENGINE_LOOPS_UNROLLING_H_
