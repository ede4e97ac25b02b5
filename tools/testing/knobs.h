// The numbers in an example that a guard may test, such as a size, an attribute or a scale. Turning
// one until the rule changes its mind finds the guard's boundary, however the guard is written.

#ifndef REGRAFT_TOOLS_TESTING_KNOBS_H_
#define REGRAFT_TOOLS_TESTING_KNOBS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "tools/testing/dice.h"
#include "tools/testing/example.h"

namespace regraft::testing {

// Its positions are integers. Those of a float count the floats from zero.
struct Knob {
  enum class Kind : uint8_t { kSize, kAttribute, kConstant, kQuantization };
  struct Span {
    int64_t low = 0;
    int64_t high = 0;
  };

  Kind kind = Kind::kSize;
  bool is_float = false;
  int64_t position = 0;
  // Where a boundary is looked for, and the part of that which is tried even if there is none.
  Span reach;
  Span plausible;
  std::function<void(Example&, int64_t)> set;

  // A position that is close by, ragged, or next to one of the landmarks.
  int64_t Somewhere(const std::vector<double>& landmarks, Dice& dice) const;
};

// No size makes a leaf larger than `most_elements`.
std::vector<Knob> KnobsOf(const Example& example, int64_t most_elements, bool is_exact);

enum class Answer : uint8_t { kInvalid, kRefused, kTaken };
using Question = std::function<Answer(const Example&)>;

// The example with the knob at `goal`, if it is taken there. If the answer changes on the way, it
// stops on the side of the boundary that is taken.
std::optional<Example> Turn(const Example& example, const Knob& knob, int64_t goal,
                            const Question& ask);

// The example with the knob at `goal`, and with a leaf resized if that is what it takes.
std::optional<Example> TurnAndMend(const Example& example, const Knob& knob, int64_t goal,
                                   const Question& ask, Dice& dice);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_KNOBS_H_
