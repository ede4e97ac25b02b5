// Looks for inputs on which two terms differ. Finding none proves nothing.

#ifndef REGRAFT_TOOLS_PROVE_METHODS_WITNESSES_H_
#define REGRAFT_TOOLS_PROVE_METHODS_WITNESSES_H_

#include <optional>

#include "tools/prove/methods/tape.h"

namespace regraft::prove {

// Inputs that are likely to give the terms of `point` their values.
Point InputsReaching(Terms& terms, const Point& point);

// Tries special values, the constants in the terms and their neighbours, and random values.
std::optional<Point> Hunt(Terms& terms, const Pair& pair);

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_METHODS_WITNESSES_H_
