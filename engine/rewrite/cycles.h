#ifndef REGRAFT_ENGINE_REWRITE_CYCLES_H_
#define REGRAFT_ENGINE_REWRITE_CYCLES_H_

#include <vector>

#include "engine/rewrite/matcher.h"

namespace regraft::rewrite {

// For a match whose pattern lists its roots. Throws a Refusal unless it is sure that none of
// `results` is computed from a root, whose place they are to take.
void RequireNoCycle(const Match& match, const std::vector<ir::Value*>& results);

}  // namespace regraft::rewrite

#endif  // REGRAFT_ENGINE_REWRITE_CYCLES_H_
