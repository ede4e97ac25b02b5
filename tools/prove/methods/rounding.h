// Bounds on the rounding of floats that are sums and products of bounded terms. They hold for all
// inputs.

#ifndef REGRAFT_TOOLS_PROVE_METHODS_ROUNDING_H_
#define REGRAFT_TOOLS_PROVE_METHODS_ROUNDING_H_

#include <optional>

#include "tools/prove/methods/tape.h"

namespace regraft::prove {

// For floats: whether the two are within the tolerance even if every rounding is at its worst.
bool IsWithinErrorBounds(Terms& terms, const Pair& pair);

// Replaces each float sum by a multiple of another sum in the pair, plus an error that covers their
// difference. A quantised layer and its float original then depend on one integer.
std::optional<Pair> WithRoundingAsErrors(Terms& terms, const Pair& pair);

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_METHODS_ROUNDING_H_
