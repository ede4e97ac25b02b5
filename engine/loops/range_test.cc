#include "engine/loops/range.h"

#include <gtest/gtest.h>

#include <random>

namespace regraft::loops {
namespace {

// Small numbers, numbers near a power of two, and the ends of int64.
int64_t Awkward(std::mt19937_64& random) {
  const uint64_t near = random() % 2 == 0 ? 0 : uint64_t{1} << (random() % 64);
  const uint64_t bits = near + random() % 7 - 3;
  return static_cast<int64_t>(random() % 2 == 0 ? bits : 0 - bits);
}

TEST(Range, HoldsEveryResult) {
  std::mt19937_64 random(1);
  const auto around = [&](int64_t value) {
    const int64_t other = Awkward(random);
    return Range{value, value}.Union({other, other});
  };
  for (int turn = 0; turn < 200000; ++turn) {
    const int first = static_cast<int>(Op::kAdd);
    const auto op =
        static_cast<Op>(first + random() % (static_cast<int>(Op::kLessOrEqual) - first + 1));
    const bool is_shift = op == Op::kShiftLeft || op == Op::kShiftRight;
    const int64_t a = Awkward(random);
    const int64_t b = is_shift ? static_cast<int64_t>(random() % 64) : Awkward(random);
    if (b == 0 && (op == Op::kDivide || op == Op::kRemainder)) continue;
    const std::optional<Range> range = ResultRange(op, around(a), around(b));
    const int64_t result = Apply({op, Kind::kInt}, {a}, {b}).integer;
    ASSERT_TRUE(range.value_or(Range()).Contains(result))
        << "operation " << static_cast<int>(op) << " on " << a << " and " << b;
  }
}

TEST(Range, SaysWhenAResultMayNotFit) {
  EXPECT_FALSE(ResultRange(Op::kAdd, Range(), {1, 1}));
  EXPECT_FALSE(ResultRange(Op::kDivide, Range(), {-1, -1}));
  EXPECT_TRUE(ResultRange(Op::kMultiply, Range::Of(ir::kInt32), Range::Of(ir::kInt32)));
}

}  // namespace
}  // namespace regraft::loops
