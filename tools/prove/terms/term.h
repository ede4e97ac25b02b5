// A term is a scalar as a function of a graph's inputs. This file says what each form means, on
// numbers and on intervals.

#ifndef REGRAFT_TOOLS_PROVE_TERMS_TERM_H_
#define REGRAFT_TOOLS_PROVE_TERMS_TERM_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "engine/loops/interval.h"

namespace regraft::prove {

using loops::Interval;
using loops::Kind;
using loops::Op;
using loops::Operation;
using loops::Range;
using loops::Scalar;

using TermId = int32_t;
using TermIds = absl::InlinedVector<TermId, 4>;

struct Table {
  Kind kind = Kind::kInt;
  std::vector<Scalar> entries;
  // 1 if no entry is less than the one before it, -1 if none is greater, and otherwise 0.
  int direction = 0;
};

struct Term {
  enum class Type : uint8_t {
    kConstant,
    // Any of its `values` that `operation.dtype` has. `constant` numbers it.
    kInput,
    // A rounding error: it is somewhere in its `values`, and nothing may assume where.
    kError,
    // `constant` plus each operand times its factor, modulo 2^64.
    kSum,
    // As loops::Apply(). A minimum or a maximum can have more operands, and takes them in order.
    kOperation,
    // The first operand is 0 or 1.
    kSelect,
    // The entry of `table` that is nearest to the operand.
    kLookup,
  };

  Type type = Type::kConstant;
  // Never kUnsigned: a uint64 is the int64 with its bits.
  Kind kind = Kind::kInt;
  Operation operation;
  Scalar constant{0};
  TermIds operands;
  std::vector<int64_t> factors;
  const Table* table = nullptr;

  // These follow from the rest. A zero in `values` stands for both of its signs.
  Interval values;
  // Whether a sum or a product of integers may pass 64 bits.
  bool wraps = false;
  // Here or in an operand.
  bool has_floats = false;
  int32_t depth = 0;

  bool is_constant() const { return type == Type::kConstant; }
  bool is_float() const { return IsFloat(kind); }
  bool is_leaf() const { return operands.empty(); }
  bool Is(Op op) const { return type == Type::kOperation && operation.op == op; }
  // factor * operand + constant.
  bool is_affine() const { return type == Type::kSum && operands.size() == 1; }
  Range range() const { return values.range(); }
};

// For a term that is no leaf, from its operands.
Scalar ValueOf(const Term& term, std::span<const Scalar> operands);
// Holds all that ValueOf() can give. Unlike loops::Apply(), it assumes nothing of libm.
Interval Enclosure(const Term& term, std::span<const Interval> operands);
bool MayWrap(const Term& term, std::span<const Interval> operands);

// Whether it is a function of libm that IEEE 754 defines exactly, and that never falls.
bool IsRisingFunction(const Operation& operation);
// What a conversion of an integer to `dtype` leaves as it is.
Range WrappedRange(ir::DType dtype);
// With infinities and NaN.
Interval AllValuesOf(ir::DType dtype);
bool IsFinite(const Interval& floats);
// The largest magnitude in it.
double Reach(Kind kind, const Interval& values);

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_TERMS_TERM_H_
