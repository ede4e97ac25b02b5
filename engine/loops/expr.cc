#include "engine/loops/expr.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace regraft::loops {
namespace {

bool IsComparison(Op op) {
  return op == Op::kEqual || op == Op::kNotEqual || op == Op::kLess || op == Op::kLessOrEqual;
}

bool Commutes(Op op) {
  return op == Op::kAdd || op == Op::kMultiply || op == Op::kAnd || op == Op::kOr;
}

ExprPtr Finish(Expr expr) {
  const auto is_constant = [](const ExprPtr& operand) { return operand->is_constant(); };
  if (expr.op() != Op::kVariable && expr.op() != Op::kLoad &&
      std::ranges::all_of(expr.operands, is_constant)) {
    return Constant(expr.kind, Apply(expr.operation, expr.operands.front()->constant,
                                     expr.operands.back()->constant));
  }
  if (expr.kind == Kind::kInt && expr.range.low == expr.range.high) return Integer(expr.range.low);
  return std::make_shared<const Expr>(std::move(expr));
}

ExprPtr Make(Op op, std::vector<ExprPtr> operands) {
  Expr expr{.operation = {op, operands[0]->kind}, .kind = operands[0]->kind};
  if (expr.kind == Kind::kInt) {
    const std::optional<Range> range = ResultRange(op, operands[0]->range, operands.back()->range);
    expr.wraps = !range;
    expr.range = range.value_or(Range());
  } else if (IsComparison(op) || op == Op::kBitLength || op == Op::kExponent) {
    expr.kind = Kind::kInt;
    expr.range = op == Op::kExponent ? Range{-1074, 1024} : Range{0, IsComparison(op) ? 1 : 64};
  }
  expr.operands = std::move(operands);
  return Finish(std::move(expr));
}

// The constant on the right of `expr`, if it is an exact `op`.
std::optional<int64_t> RightConstant(const ExprPtr& expr, Op op) {
  if (expr->op() != op || expr->wraps || !expr->operands[1]->is_constant()) return std::nullopt;
  return expr->operands[1]->constant.integer;
}

// Simplifies `a op k`, or returns null.
ExprPtr SimplifyWithConstant(Op op, const ExprPtr& a, int64_t k) {
  const std::optional<int64_t> added = RightConstant(a, Op::kAdd);
  const std::optional<int64_t> factor = RightConstant(a, Op::kMultiply);
  int64_t merged = 0;
  switch (op) {
    case Op::kAdd:
      if (added && !__builtin_add_overflow(*added, k, &merged)) {
        return Binary(op, a->operands[0], Integer(merged));
      }
      return k == 0 ? a : nullptr;
    case Op::kSubtract:
      return k == Range().low ? nullptr : Binary(Op::kAdd, a, Integer(-k));
    case Op::kMultiply:
      if (factor && !__builtin_mul_overflow(*factor, k, &merged)) {
        return Binary(op, a->operands[0], Integer(merged));
      }
      return k == 1 ? a : nullptr;
    case Op::kDivide:
      if (factor && k > 0 && *factor % k == 0) {
        return Binary(Op::kMultiply, a->operands[0], Integer(*factor / k));
      }
      return k == 1 ? a : nullptr;
    case Op::kRemainder:
      if (factor && k > 0 && *factor % k == 0) return Integer(0);
      return k > 0 && a->range.Within({0, k - 1}) ? a : nullptr;
    case Op::kShiftLeft:
    case Op::kShiftRight:
    case Op::kBitOr:
    case Op::kBitXor:
    case Op::kOr:
      return k == 0 ? a : nullptr;
    case Op::kAnd:
      return k == 1 ? a : nullptr;
    default:
      return nullptr;
  }
}

ExprPtr SimplifyIntegers(Op op, const ExprPtr& a, const ExprPtr& b) {
  if (a->is_constant() && b->is_constant()) return nullptr;
  if (a->is_constant() && Commutes(op)) return Binary(op, b, a);
  if (IsComparison(op) && Identical(*a, *b)) {
    return Integer(op == Op::kEqual || op == Op::kLessOrEqual ? 1 : 0);
  }
  if (a->kind == Kind::kUnsigned) {
    // C compilers warn of these two.
    if (op == Op::kLess && b->Is(0)) return Integer(0);
    return op == Op::kLessOrEqual && a->Is(0) ? Integer(1) : nullptr;
  }
  if (op == Op::kMin || op == Op::kMax) {
    if (a->range.high <= b->range.low) return op == Op::kMin ? a : b;
    if (b->range.high <= a->range.low) return op == Op::kMin ? b : a;
  }
  if (op == Op::kLess && a->variable && a->variable->below && Identical(*a->variable->below, *b)) {
    return Integer(1);
  }
  return b->is_constant() ? SimplifyWithConstant(op, a, b->constant.integer) : nullptr;
}

}  // namespace

ExprPtr Constant(Kind kind, Scalar value) {
  Expr expr{.kind = kind, .constant = value};
  if (kind == Kind::kInt) expr.range = {value.integer, value.integer};
  return std::make_shared<const Expr>(std::move(expr));
}

ExprPtr Integer(int64_t value) { return Constant(Kind::kInt, {value}); }

ExprPtr Read(const VariablePtr& variable) {
  return Finish({.operation = {Op::kVariable},
                 .kind = variable->kind,
                 .range = variable->range,
                 .variable = variable});
}

ExprPtr Load(const BufferPtr& buffer, ExprPtr offset) {
  const Kind kind = KindOf(buffer->dtype);
  if (buffer->constant && offset->is_constant() && offset->range.Within({0, buffer->size - 1})) {
    return Constant(kind, buffer->constant->At(offset->constant.integer));
  }
  return Finish({.operation = {Op::kLoad},
                 .kind = kind,
                 .range = buffer->range,
                 .operands = {std::move(offset)},
                 .buffer = buffer});
}

ExprPtr Binary(Op op, ExprPtr a, ExprPtr b) {
  if (!IsFloat(a->kind)) {
    if (ExprPtr simpler = SimplifyIntegers(op, a, b)) return simpler;
  } else if ((op == Op::kMultiply || op == Op::kDivide) && b->is_constant() &&
             b->constant.real == 1) {
    return a;
  }
  return Make(op, {std::move(a), std::move(b)});
}

ExprPtr Unary(Op op, ExprPtr a) {
  const bool is_natural =
      a->kind == Kind::kUnsigned || (a->kind == Kind::kInt && a->range.low >= 0);
  if (op == Op::kAbs && is_natural) return a;
  return Make(op, {std::move(a)});
}

ExprPtr Math(const MathFunction& function, std::vector<ExprPtr> operands) {
  const Kind kind = operands[0]->kind;
  return Finish({.operation = {Op::kMath, kind, {}, &function},
                 .kind = kind,
                 .operands = std::move(operands)});
}

ExprPtr Select(ExprPtr condition, ExprPtr if_true, ExprPtr if_false) {
  if (condition->is_constant()) return condition->Is(0) ? if_false : if_true;
  if (Identical(*if_true, *if_false)) return if_true;
  Expr expr{.operation = {Op::kSelect},
            .kind = if_true->kind,
            .range = if_true->range.Union(if_false->range)};
  expr.operands = {std::move(condition), std::move(if_true), std::move(if_false)};
  return Finish(std::move(expr));
}

ExprPtr Convert(ExprPtr value, ir::DType dtype) {
  const Kind kind = KindOf(dtype);
  const bool fits =
      kind == Kind::kInt ? value->range.Within(Range::Of(dtype)) : dtype != ir::kFloat16;
  if (kind == value->kind && fits) return value;
  Expr expr{
      .operation = {Op::kConvert, value->kind, dtype}, .kind = kind, .range = Range::Of(dtype)};
  expr.operands = {std::move(value)};
  return Finish(std::move(expr));
}

ExprPtr Assume(const ExprPtr& value, Range range) {
  if (value->kind != Kind::kInt || value->is_constant() || value->range.Within(range)) return value;
  Expr narrowed = *value;
  narrowed.range = {std::max(range.low, value->range.low), std::min(range.high, value->range.high)};
  // An empty range means that the code is never reached.
  if (narrowed.range.low > narrowed.range.high) return value;
  return Finish(std::move(narrowed));
}

bool Identical(const Expr& a, const Expr& b) {
  if (&a == &b) return true;
  if (a.op() != b.op() || a.kind != b.kind || a.variable != b.variable || a.buffer != b.buffer ||
      a.operation.dtype != b.operation.dtype || a.operation.function != b.operation.function ||
      std::bit_cast<int64_t>(a.constant) != std::bit_cast<int64_t>(b.constant)) {
    return false;
  }
  return std::ranges::equal(a.operands, b.operands,
                            [](const ExprPtr& x, const ExprPtr& y) { return Identical(*x, *y); });
}

}  // namespace regraft::loops
