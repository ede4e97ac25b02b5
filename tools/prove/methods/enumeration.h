// Tries every value of a few variables. A whole range is passed at once where interval arithmetic
// shows that both sides agree in it, so two staircases are compared at their steps alone.

#ifndef REGRAFT_TOOLS_PROVE_METHODS_ENUMERATION_H_
#define REGRAFT_TOOLS_PROVE_METHODS_ENUMERATION_H_

#include <cstdint>
#include <vector>

#include "tools/prove/methods/tape.h"

namespace regraft::prove {

struct Answer {
  enum class Kind : uint8_t { kHolds, kFails, kGaveUp };

  Kind kind = Kind::kGaveUp;
  // Where it fails, or may fail: a value for each variable of the tape.
  std::vector<Scalar> values;
  int64_t steps = 0;
};

// With a tolerance, float inputs are finite.
Answer Enumerate(const Tape& tape, int64_t most_steps);

// The logarithm of how many values it can have.
double BitsOf(const Term& variable);

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_METHODS_ENUMERATION_H_
