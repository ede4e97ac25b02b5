#ifndef REGRAFT_TOOLS_TESTING_NEIGHBOURS_H_
#define REGRAFT_TOOLS_TESTING_NEIGHBOURS_H_

#include <functional>
#include <optional>
#include <vector>

#include "tools/testing/example.h"

namespace regraft::testing {

using Edit = std::function<void(Example&)>;

// Nothing if the edit cannot be made.
std::optional<Example> Edited(Example example, const Edit& edit);

// Each single change that has only a few ways to go, so that none is left to chance: a flag, a
// word, the order of a list, a leaf's rank, or whether it is a constant.
std::vector<Edit> EditsToNeighbours(const Example& example);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_NEIGHBOURS_H_
