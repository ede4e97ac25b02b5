#include "engine/loops/range.h"

#include <bit>
#include <initializer_list>

namespace regraft::loops {
namespace {

__extension__ using Wide = __int128;

std::optional<Range> Spanning(std::initializer_list<Wide> values) {
  const auto [low, high] = std::minmax(values);
  if (low < Range().low || high > Range().high) return std::nullopt;
  return Range{static_cast<int64_t>(low), static_cast<int64_t>(high)};
}

// For an operation that is monotonic in each operand.
template <typename Function>
std::optional<Range> FromCorners(Range a, Range b, Function f) {
  return Spanning({f(a.low, b.low), f(a.low, b.high), f(a.high, b.low), f(a.high, b.high)});
}

Wide Magnitude(Range a) { return std::max(-Wide{a.low}, Wide{a.high}); }

// The bits that any value of the range needs, not counting the sign.
int BitsNeeded(Range a) {
  const auto bits = [](int64_t v) { return std::bit_width(static_cast<uint64_t>(v < 0 ? ~v : v)); };
  return static_cast<int>(std::max(bits(a.low), bits(a.high)));
}

std::optional<Range> QuotientRange(Range a, Range b) {
  if (b.Contains(0)) {
    if (a.low >= 0 && b.low == 0) return Range{0, a.high};
    return Spanning({-Magnitude(a), Magnitude(a)});
  }
  return FromCorners(a, b, [](Wide x, Wide y) { return x / y; });
}

std::optional<Range> RemainderRange(Range a, Range b) {
  const Wide most = std::max<Wide>(Magnitude(b) - 1, 0);
  return Spanning({std::clamp<Wide>(a.low, -most, 0), std::clamp<Wide>(a.high, 0, most)});
}

Range BitwiseRange(Op op, Range a, Range b) {
  if (op == Op::kBitAnd && (a.low >= 0 || b.low >= 0)) {
    return {0, std::min(a.low >= 0 ? a.high : b.high, b.low >= 0 ? b.high : a.high)};
  }
  const auto most = static_cast<int64_t>((uint64_t{1} << BitsNeeded(a.Union(b))) - 1);
  return {a.low >= 0 && b.low >= 0 ? 0 : ~most, most};
}

Range Decided(bool always, bool never) { return {always ? 1 : 0, never ? 0 : 1}; }

}  // namespace

Range Range::Of(ir::DType dtype) {
  return KindOf(dtype) == Kind::kInt ? Range{dtype.Lowest(), dtype.Highest()} : Range();
}

Range Range::Of(const ir::Tensor& tensor) {
  const int64_t count = tensor.size();
  if (KindOf(tensor.dtype()) != Kind::kInt || count == 0) return Of(tensor.dtype());
  Range range{tensor.At(0).integer, tensor.At(0).integer};
  for (int64_t k = 1; k < count; ++k) {
    const int64_t element = tensor.At(k).integer;
    range = range.Union({element, element});
  }
  return range;
}

std::optional<Range> ResultRange(Op op, Range a, Range b) {
  const Range counts{std::clamp<int64_t>(b.low, 0, 63), std::clamp<int64_t>(b.high, 0, 63)};
  const bool same = a.low == b.high && a.high == b.low;
  const bool apart = a.high < b.low || b.high < a.low;
  switch (op) {
    case Op::kAdd:
      return Spanning({Wide{a.low} + b.low, Wide{a.high} + b.high});
    case Op::kSubtract:
      return Spanning({Wide{a.low} - b.high, Wide{a.high} - b.low});
    case Op::kMultiply:
      return FromCorners(a, b, [](Wide x, Wide y) { return x * y; });
    case Op::kDivide:
      return QuotientRange(a, b);
    case Op::kRemainder:
      return RemainderRange(a, b);
    case Op::kAnd:
    case Op::kMin:
      return Range{std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::kOr:
    case Op::kMax:
      return Range{std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::kNot:
      return Decided(a.low == 0 && a.high == 0, !a.Contains(0));
    case Op::kNegate:
      return Spanning({-Wide{a.low}, -Wide{a.high}});
    case Op::kAbs:
      return Spanning({std::max<Wide>({0, a.low, -Wide{a.high}}), Magnitude(a)});
    case Op::kShiftLeft:
      return FromCorners(a, counts, [](Wide x, Wide y) { return x * (Wide{1} << y); });
    case Op::kShiftRight:
      return FromCorners(a, counts, [](Wide x, Wide y) { return x >> y; });
    case Op::kBitAnd:
    case Op::kBitOr:
    case Op::kBitXor:
      return BitwiseRange(op, a, b);
    case Op::kBitLength:
      return Range{0, BitsNeeded(a)};
    case Op::kEqual:
      return Decided(same, apart);
    case Op::kNotEqual:
      return Decided(apart, same);
    case Op::kLess:
      return Decided(a.high < b.low, a.low >= b.high);
    case Op::kLessOrEqual:
      return Decided(a.high <= b.low, a.low > b.high);
    default:
      return Range();
  }
}

}  // namespace regraft::loops
