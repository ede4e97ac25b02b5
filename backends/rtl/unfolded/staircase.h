#ifndef REGRAFT_BACKENDS_RTL_UNFOLDED_STAIRCASE_H_
#define REGRAFT_BACKENDS_RTL_UNFOLDED_STAIRCASE_H_

#include <cstdint>
#include <vector>

#include "backends/rtl/unfolded/number.h"

namespace regraft::backends::rtl {

// The level of x is (x + addend) >> shift, but for ties.
struct Rounding {
  // To even, the first x of an odd level goes down. To odd, the last x of an even level goes up.
  enum class Ties : uint8_t { kNone, kToEven, kToOdd };

  int shift = 0;
  int64_t addend = 0;
  Ties ties = Ties::kNone;

  // The least x that has this level.
  int64_t StartOf(int64_t level) const;
  int64_t LevelOf(int64_t x) const;
};

// Saturates at the ends of `levels`. There are no ties without a shift.
Number Round(Circuit& circuit, const Number& x, Rounding rounding, loops::Range levels);

// `lowest` plus the number of the ascending thresholds that `x` reaches. If they are those of a
// shift that rounds and saturates, it builds that.
Number Staircase(Circuit& circuit, const Number& x, std::vector<int64_t> thresholds,
                 int64_t lowest);

}  // namespace regraft::backends::rtl

#endif  // REGRAFT_BACKENDS_RTL_UNFOLDED_STAIRCASE_H_
