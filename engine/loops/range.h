// Interval arithmetic on integers. It decides how wide printed code must be, which checks can be
// left out, and whether a value fits where it is stored.

#ifndef REGRAFT_ENGINE_LOOPS_RANGE_H_
#define REGRAFT_ENGINE_LOOPS_RANGE_H_

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

#include "engine/loops/scalar.h"

namespace regraft::loops {

// Both ends are included. By default, all of int64.
struct Range {
  int64_t low = std::numeric_limits<int64_t>::min();
  int64_t high = std::numeric_limits<int64_t>::max();

  static Range Of(ir::DType dtype);
  static Range Of(const ir::Tensor& tensor);

  bool Contains(int64_t value) const { return low <= value && value <= high; }
  bool Within(Range outer) const { return outer.low <= low && high <= outer.high; }
  Range Union(Range other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
};

// The range of an integer operation's result, or nothing if it may not fit in 64 bits.
std::optional<Range> ResultRange(Op op, Range a, Range b);

}  // namespace regraft::loops

#endif  // REGRAFT_ENGINE_LOOPS_RANGE_H_
