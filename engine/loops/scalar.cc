#include "engine/loops/scalar.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

namespace regraft::loops {
namespace {

Scalar Truth(bool value) { return {value ? 1 : 0}; }
Scalar FromBits(uint64_t value) { return {static_cast<int64_t>(value)}; }

Scalar RoundTo(ir::DType dtype, double value) {
  if (dtype == ir::kFloat16) return {.real = ir::FromHalfBits(ir::ToHalfBits(value))};
  return {.real = dtype == ir::kFloat32 ? static_cast<float>(value) : value};
}

Scalar WrapTo(ir::DType dtype, uint64_t value) {
  const int spare = 64 - dtype.bits;
  return dtype.is_signed() ? Scalar{static_cast<int64_t>(value << spare) >> spare}
                           : FromBits(value << spare >> spare);
}

Scalar SaturateTo(ir::DType dtype, double value) {
  if (std::isnan(value)) return {0};
  if (value <= static_cast<double>(dtype.Lowest())) return {dtype.Lowest()};
  if (dtype == ir::kUInt64) {
    return FromBits(value >= 0x1p64 ? ~uint64_t{0} : static_cast<uint64_t>(value));
  }
  if (value >= static_cast<double>(dtype.Highest())) return {dtype.Highest()};
  return {static_cast<int64_t>(value)};
}

template <typename Integer>
Scalar ApplyToIntegers(const Operation& operation, Integer a, Integer b) {
  const auto left = static_cast<uint64_t>(a);
  const auto right = static_cast<uint64_t>(b);
  const bool negative = std::is_signed_v<Integer> && static_cast<int64_t>(a) < 0;
  const bool by_minus_one = std::is_signed_v<Integer> && static_cast<int64_t>(b) == -1;
  switch (operation.op) {
    case Op::kNot:
      return Truth(a == 0);
    case Op::kAdd:
      return FromBits(left + right);
    case Op::kSubtract:
      return FromBits(left - right);
    case Op::kMultiply:
      return FromBits(left * right);
    case Op::kDivide:
      return FromBits(b == 0 ? 0 : by_minus_one ? 0 - left : a / b);
    case Op::kRemainder:
      return FromBits(b == 0 || by_minus_one ? 0 : a % b);
    case Op::kMin:
      return FromBits(std::min(a, b));
    case Op::kMax:
      return FromBits(std::max(a, b));
    case Op::kNegate:
      return FromBits(0 - left);
    case Op::kAbs:
      return FromBits(negative ? 0 - left : left);
    case Op::kShiftLeft:
      return FromBits(left << (right & 63));
    case Op::kShiftRight:
      return FromBits(a >> (right & 63));
    case Op::kAnd:
    case Op::kBitAnd:
      return FromBits(left & right);
    case Op::kOr:
    case Op::kBitOr:
      return FromBits(left | right);
    case Op::kBitXor:
      return FromBits(left ^ right);
    case Op::kBitLength:
      return FromBits(std::bit_width(negative ? ~left : left));
    case Op::kEqual:
      return Truth(a == b);
    case Op::kNotEqual:
      return Truth(a != b);
    case Op::kLess:
      return Truth(a < b);
    case Op::kLessOrEqual:
      return Truth(a <= b);
    case Op::kConvert:
      if (!operation.dtype.is_float()) return WrapTo(operation.dtype, left);
      // Going through double would round twice.
      if (operation.dtype == ir::kFloat32) return {.real = static_cast<float>(a)};
      return RoundTo(operation.dtype, static_cast<double>(a));
    default:
      return {0};
  }
}

template <typename Float>
Scalar ApplyToFloats(const Operation& operation, Scalar first, Scalar second) {
  const auto a = static_cast<Float>(first.real);
  if (operation.op == Op::kLdexp) {
    return {.real = std::ldexp(a, static_cast<int>(second.integer))};
  }
  const auto b = static_cast<Float>(second.real);
  switch (operation.op) {
    case Op::kAdd:
      return {.real = a + b};
    case Op::kSubtract:
      return {.real = a - b};
    case Op::kMultiply:
      return {.real = a * b};
    case Op::kDivide:
      return {.real = a / b};
    case Op::kRemainder:
      return {.real = std::fmod(a, b)};
    case Op::kMin:
      return {.real = b < a ? b : a};
    case Op::kMax:
      return {.real = a < b ? b : a};
    case Op::kNegate:
      return {.real = -a};
    case Op::kAbs:
      return {.real = std::abs(a)};
    case Op::kEqual:
      return Truth(a == b);
    case Op::kNotEqual:
      return Truth(a != b);
    case Op::kLess:
      return Truth(a < b);
    case Op::kLessOrEqual:
      return Truth(a <= b);
    case Op::kConvert:
      return operation.dtype.is_float() ? RoundTo(operation.dtype, a)
                                        : SaturateTo(operation.dtype, a);
    case Op::kMath:
      if constexpr (std::is_same_v<Float, float>) {
        return {.real = operation.function->on_float32(a, b)};
      } else {
        return {.real = operation.function->on_float64(a, b)};
      }
    case Op::kExponent: {
      int exponent = 0;
      if (std::isfinite(a)) std::frexp(a, &exponent);
      return {exponent};
    }
    default:
      return {0};
  }
}

template <typename Function>
constexpr MathFunction Define(const char* name, const char* c_name, int arity, Function function) {
  return {name, c_name, arity, function, function};
}

#define REGRAFT_UNARY(name) Define(#name, #name, 1, [](auto a, auto) { return std::name(a); })

constexpr std::array kMathFunctions = {
    REGRAFT_UNARY(floor),
    REGRAFT_UNARY(ceil),
    REGRAFT_UNARY(trunc),
    REGRAFT_UNARY(round),
    REGRAFT_UNARY(sqrt),
    REGRAFT_UNARY(exp),
    REGRAFT_UNARY(expm1),
    REGRAFT_UNARY(log),
    REGRAFT_UNARY(log1p),
    REGRAFT_UNARY(log2),
    REGRAFT_UNARY(erf),
    REGRAFT_UNARY(sin),
    REGRAFT_UNARY(cos),
    REGRAFT_UNARY(tan),
    REGRAFT_UNARY(asin),
    REGRAFT_UNARY(acos),
    REGRAFT_UNARY(atan),
    REGRAFT_UNARY(sinh),
    REGRAFT_UNARY(cosh),
    REGRAFT_UNARY(tanh),
    REGRAFT_UNARY(asinh),
    REGRAFT_UNARY(acosh),
    REGRAFT_UNARY(atanh),
    Define("round_even", "rint", 1, [](auto a, auto) { return std::rint(a); }),
    Define("pow", "pow", 2, [](auto a, auto b) { return std::pow(a, b); }),
    Define("atan2", "atan2", 2, [](auto a, auto b) { return std::atan2(a, b); }),
};

#undef REGRAFT_UNARY

}  // namespace

Kind KindOf(ir::DType dtype) {
  if (dtype.is_float()) return dtype == ir::kFloat64 ? Kind::kFloat64 : Kind::kFloat32;
  return dtype == ir::kUInt64 ? Kind::kUnsigned : Kind::kInt;
}

std::span<const MathFunction> MathFunctions() { return kMathFunctions; }

Scalar Apply(const Operation& operation, Scalar a, Scalar b) {
  switch (operation.operand_kind) {
    case Kind::kInt:
      return ApplyToIntegers(operation, a.integer, b.integer);
    case Kind::kUnsigned:
      return ApplyToIntegers(operation, static_cast<uint64_t>(a.integer),
                             static_cast<uint64_t>(b.integer));
    case Kind::kFloat32:
      return ApplyToFloats<float>(operation, a, b);
    default:
      return ApplyToFloats<double>(operation, a, b);
  }
}

}  // namespace regraft::loops
