#include "tools/prove/terms/term.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>

namespace regraft::prove {
namespace {

__extension__ using Wide = __int128;

constexpr double kEndless = std::numeric_limits<double>::infinity();

Interval Floats(double low, double high, bool may_be_nan) {
  return {{.real = low}, {.real = high}, may_be_nan};
}

bool HasZero(const Interval& a) { return a.low.real <= 0 && a.high.real >= 0; }
bool HasInfinity(const Interval& a) { return std::isinf(a.low.real) || std::isinf(a.high.real); }

int64_t NearestEntry(const Table& table, int64_t index) {
  return std::clamp<int64_t>(index, 0, std::ssize(table.entries) - 1);
}

std::optional<Range> RangeOfSum(const Term& sum, std::span<const Interval> operands) {
  Wide low = sum.constant.integer;
  Wide high = low;
  for (size_t k = 0; k < operands.size(); ++k) {
    const Wide first = Wide{sum.factors[k]} * operands[k].low.integer;
    const Wide last = Wide{sum.factors[k]} * operands[k].high.integer;
    if (__builtin_add_overflow(low, std::min(first, last), &low) ||
        __builtin_add_overflow(high, std::max(first, last), &high)) {
      return std::nullopt;
    }
  }
  if (low < Range().low || high > Range().high) return std::nullopt;
  return Range{static_cast<int64_t>(low), static_cast<int64_t>(high)};
}

// For an operation that only rises or only falls with each operand. It leaves NaN operands out.
Interval FromEnds(const Term& term, const Interval& a, const Interval& b) {
  const auto at = [&](Scalar x, Scalar y) {
    return Interval::Of(term.kind, Apply(term.operation, x, y));
  };
  Interval result = at(a.low, b.low).Union(term.kind, at(a.high, b.high));
  if (term.operands.size() == 1 || b.low.integer == b.high.integer) return result;
  return result.Union(term.kind, at(a.low, b.high)).Union(term.kind, at(a.high, b.low));
}

Interval OfComparison(Op op, const Interval& a, const Interval& b) {
  const bool is_apart = a.high.real < b.low.real || b.high.real < a.low.real;
  const bool is_same = a.low.real == b.high.real && a.high.real == b.low.real;
  const bool has_nan = a.may_be_nan || b.may_be_nan;
  bool always = is_same;
  bool never = is_apart;
  if (op == Op::kLess) {
    always = a.high.real < b.low.real;
    never = a.low.real >= b.high.real;
  } else if (op == Op::kLessOrEqual) {
    always = a.high.real <= b.low.real;
    never = a.low.real > b.high.real;
  }
  always = always && !has_nan;
  if (op == Op::kNotEqual) std::swap(always, never);
  return Interval::Of(Range{always ? 1 : 0, never ? 0 : 1});
}

Interval OfFloatOperation(const Term& term, const Interval& a, const Interval& b) {
  const auto keeping_nan = [&](Interval result) {
    result.may_be_nan = result.may_be_nan || a.may_be_nan || b.may_be_nan;
    return result;
  };
  const Interval anything = Floats(-kEndless, kEndless, true);
  switch (term.operation.op) {
    case Op::kMultiply:
      if ((HasZero(a) && HasInfinity(b)) || (HasZero(b) && HasInfinity(a))) return anything;
      return keeping_nan(FromEnds(term, a, b));
    case Op::kDivide:
      return HasZero(b) ? anything : keeping_nan(FromEnds(term, a, b));
    case Op::kAdd:
    case Op::kSubtract:
    case Op::kNegate:
      return keeping_nan(FromEnds(term, a, b));
    case Op::kMin:
    case Op::kMax: {
      Interval result = FromEnds(term, a, b);
      if (b.may_be_nan) result = result.Union(term.kind, a);
      result.may_be_nan = a.may_be_nan;
      return result;
    }
    case Op::kAbs:
      return Floats(std::max({0.0, a.low.real, -a.high.real}), Reach(term.kind, a), a.may_be_nan);
    case Op::kEqual:
    case Op::kNotEqual:
    case Op::kLess:
    case Op::kLessOrEqual:
      return OfComparison(term.operation.op, a, b);
    case Op::kConvert:
      if (term.is_float()) return keeping_nan(FromEnds(term, a, a));
      if (term.operation.dtype == ir::kUInt64 && a.high.real >= 0x1p63)
        return Interval::Of(Range());
      return a.may_be_nan ? FromEnds(term, a, a).Union(Kind::kInt, {}) : FromEnds(term, a, a);
    case Op::kMath:
      return IsRisingFunction(term.operation) ? keeping_nan(FromEnds(term, a, a)) : anything;
    case Op::kExponent:
      return Interval::Of(Range{-1074, 1024});
    default:
      return anything;
  }
}

// For what repeats as its operand grows, and rises in between.
Range WithinOnePeriod(const Term& term, Range a, Scalar b, Range otherwise) {
  const Range ends{Apply(term.operation, {a.low}, b).integer,
                   Apply(term.operation, {a.high}, b).integer};
  return Wide{ends.high} - ends.low == Wide{a.high} - a.low ? ends : otherwise;
}

Interval OfIntegerOperation(const Term& term, const Interval& first, const Interval& second) {
  const Op op = term.operation.op;
  const Range a = first.range();
  const Range b = second.range();
  if (term.operation.operand_kind == Kind::kUnsigned) {
    if (term.is_float())
      return Floats(0, term.operation.dtype == ir::kFloat16 ? kEndless : 0x1p64, false);
    return Interval::Of(op == Op::kLess ? Range{0, 1} : Range());
  }
  if (term.is_float()) return FromEnds(term, first, first);
  if (op == Op::kConvert)
    return Interval::Of(WithinOnePeriod(term, a, {0}, WrappedRange(term.operation.dtype)));
  if ((op == Op::kShiftLeft || op == Op::kShiftRight) && !b.Within({0, 63}))
    return Interval::Of(Range());
  if (op == Op::kBitLength && a.low >= 0) return FromEnds(term, first, first);
  const Range range = loops::ResultRange(op, a, b).value_or(Range());
  const bool is_mask = op == Op::kBitAnd && std::has_single_bit(static_cast<uint64_t>(b.low) + 1);
  const bool repeats = b.low == b.high && b.low > 0 && (is_mask || op == Op::kRemainder);
  return Interval::Of(repeats ? WithinOnePeriod(term, a, second.low, range) : range);
}

bool IsOneNumber(Kind kind, const Interval& a) {
  return a.is_point() && !(IsFloat(kind) && a.low.real == 0);
}

Interval OfOperation(const Term& term, const Interval& a, const Interval& b) {
  const Kind kind = term.operation.operand_kind;
  if (IsOneNumber(kind, a) && IsOneNumber(term.Is(Op::kLdexp) ? Kind::kInt : kind, b))
    return Interval::Of(term.kind, Apply(term.operation, a.low, b.low));
  return IsFloat(kind) ? OfFloatOperation(term, a, b) : OfIntegerOperation(term, a, b);
}

Interval OfLookup(const Table& table, Range indices) {
  const auto at = [&](int64_t k) { return Interval::Of(table.kind, table.entries[k]); };
  const int64_t last = NearestEntry(table, indices.high);
  int64_t k = NearestEntry(table, indices.low);
  Interval result = at(k).Union(table.kind, at(last));
  while (table.direction == 0 && ++k < last) result = result.Union(table.kind, at(k));
  return result;
}

}  // namespace

Scalar ValueOf(const Term& term, std::span<const Scalar> operands) {
  if (term.type == Term::Type::kSelect) return operands[operands[0].integer != 0 ? 1 : 2];
  if (term.type == Term::Type::kLookup)
    return term.table->entries[NearestEntry(*term.table, operands[0].integer)];
  if (term.type == Term::Type::kSum) {
    auto total = static_cast<uint64_t>(term.constant.integer);
    for (size_t k = 0; k < operands.size(); ++k)
      total += static_cast<uint64_t>(term.factors[k]) * static_cast<uint64_t>(operands[k].integer);
    return {static_cast<int64_t>(total)};
  }
  Scalar result = Apply(term.operation, operands[0], operands[operands.size() > 1 ? 1 : 0]);
  for (size_t k = 2; k < operands.size(); ++k) result = Apply(term.operation, result, operands[k]);
  return result;
}

Interval Enclosure(const Term& term, std::span<const Interval> operands) {
  if (term.type == Term::Type::kSelect) {
    if (operands[0].is_point()) return operands[operands[0].low.integer != 0 ? 1 : 2];
    return operands[1].Union(term.kind, operands[2]);
  }
  if (term.type == Term::Type::kLookup) return OfLookup(*term.table, operands[0].range());
  if (term.type == Term::Type::kSum)
    return Interval::Of(RangeOfSum(term, operands).value_or(Range()));
  Interval result = OfOperation(term, operands[0], operands[operands.size() > 1 ? 1 : 0]);
  for (size_t k = 2; k < operands.size(); ++k) result = OfOperation(term, result, operands[k]);
  return result;
}

bool MayWrap(const Term& term, std::span<const Interval> operands) {
  if (term.type == Term::Type::kSum) return !RangeOfSum(term, operands);
  return term.Is(Op::kMultiply) && !term.is_float() &&
         !loops::ResultRange(Op::kMultiply, operands[0].range(), operands[1].range());
}

bool IsRisingFunction(const Operation& operation) {
  if (operation.op != Op::kMath) return false;
  const std::string_view name = operation.function->name;
  return name == "round_even" || name == "round" || name == "floor" || name == "ceil" ||
         name == "trunc" || name == "sqrt";
}

Range WrappedRange(ir::DType dtype) {
  if (dtype.bits == 64) return {};
  const auto most = static_cast<int64_t>((uint64_t{1} << dtype.bits) - 1);
  return dtype.is_signed() ? Range{~(most >> 1), most >> 1} : Range{0, most};
}

Interval AllValuesOf(ir::DType dtype) {
  return dtype.is_float() ? Floats(-kEndless, kEndless, true) : Interval::Of(Range::Of(dtype));
}

bool IsFinite(const Interval& floats) { return !floats.may_be_nan && !HasInfinity(floats); }

double Reach(Kind kind, const Interval& values) {
  if (IsFloat(kind)) return std::max(std::abs(values.low.real), std::abs(values.high.real));
  return std::max(std::abs(static_cast<double>(values.low.integer)),
                  std::abs(static_cast<double>(values.high.integer)));
}

}  // namespace regraft::prove
