// Arithmetic on values, known or staged. All of it goes element by element over lists.

#ifndef REGRAFT_ENGINE_LANG_ARITHMETIC_H_
#define REGRAFT_ENGINE_LANG_ARITHMETIC_H_

#include <cstdint>
#include <functional>

#include "engine/lang/stage.h"

namespace regraft::lang {

// The kind that these numbers are brought to before they meet.
loops::Kind CommonKind(const List& numbers);
loops::ExprPtr ToExpr(const Value& number, loops::Kind kind);
// An integer.
loops::ExprPtr ToIndex(const Value& number);
// An integer that is 0 or 1.
loops::ExprPtr ToCondition(const Value& truth);

// Calls `apply` on the arguments, or on each position of those that are lists.
Value MapLists(const List& arguments, const std::function<Value(const List&)>& apply);

Value Binary(Stage& stage, loops::Op op, const Value& a, const Value& b);
Value Unary(loops::Op op, const Value& a);
Value Math(const loops::MathFunction& function, const List& arguments);
// Folds a list with kAdd, kMultiply, kMin, kMax, kAnd or kOr.
Value Fold(Stage& stage, loops::Op op, const List& elements);

// Any two values. Lists are compared as wholes.
Value Equal(Stage& stage, const Value& a, const Value& b);

enum class Narrowing : uint8_t { kMustFit, kWrap, kSaturate };
Value Convert(Stage& stage, const Value& value, ir::DType dtype, Narrowing narrowing);

}  // namespace regraft::lang

#endif  // REGRAFT_ENGINE_LANG_ARITHMETIC_H_
