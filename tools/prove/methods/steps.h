// Bounds how many steps apart two quantised results are. Each is a polynomial that is rounded on
// the way and then clamped, and a clamp never moves two numbers further apart.

#ifndef REGRAFT_TOOLS_PROVE_METHODS_STEPS_H_
#define REGRAFT_TOOLS_PROVE_METHODS_STEPS_H_

#include <cstdint>

#include "tools/prove/methods/tape.h"

namespace regraft::prove {

// Whether the floats of the original round, or are real numbers. Those of the other side round.
enum class Original : uint8_t { kRounded, kReal };

// For integers: whether the two are within the tolerance even if every rounding is at its worst.
bool IsWithinSteps(Terms& terms, const Pair& pair, Original original);

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_METHODS_STEPS_H_
