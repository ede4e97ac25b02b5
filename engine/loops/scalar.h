// The scalar operations of the loop form, and what they mean. Folding at compile time and the
// interpreter both call Apply(), so they cannot disagree.

#ifndef REGRAFT_ENGINE_LOOPS_SCALAR_H_
#define REGRAFT_ENGINE_LOOPS_SCALAR_H_

#include <cstdint>
#include <span>

#include "engine/ir/tensor.h"

namespace regraft::loops {

using ir::Scalar;

// How a scalar is computed on. A bool is the integer 0 or 1.
enum class Kind : uint8_t { kInt, kUnsigned, kFloat32, kFloat64 };

inline bool IsFloat(Kind kind) { return kind == Kind::kFloat32 || kind == Kind::kFloat64; }
Kind KindOf(ir::DType dtype);

enum class Op : uint8_t {
  kConstant,
  kVariable,
  kLoad,
  // These three evaluate only the operands that they need.
  kSelect,
  kAnd,
  kOr,
  kNot,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kMin,
  kMax,
  kNegate,
  kAbs,
  kShiftLeft,
  kShiftRight,
  kBitAnd,
  kBitOr,
  kBitXor,
  kBitLength,
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  // To `dtype`. An integer wraps; a float is rounded, or truncated and saturated.
  kConvert,
  // A function of libm.
  kMath,
  kLdexp,
  kExponent,
};

struct MathFunction {
  const char* name;
  // In C, for double.
  const char* c_name;
  int arity;
  float (*on_float32)(float, float);
  double (*on_float64)(double, double);
};

std::span<const MathFunction> MathFunctions();

struct Operation {
  Op op = Op::kConstant;
  // Of the first operand.
  Kind operand_kind = Kind::kInt;
  ir::DType dtype;
  const MathFunction* function = nullptr;
};

// Total: integers wrap, a division by zero gives zero, and shift counts are taken modulo 64. The
// loop form checks such operands before they get here.
Scalar Apply(const Operation& operation, Scalar a, Scalar b);

}  // namespace regraft::loops

#endif  // REGRAFT_ENGINE_LOOPS_SCALAR_H_
