// Arithmetic that means something else here than in Python or on paper.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "tools/lint/code.h"
#include "tools/lint/review.h"

namespace regraft::lint {
namespace {

using lang::Expr;
using lang::Operator;

bool IsInParentheses(const Expr& expr) {
  return expr.form == Expr::Form::kBlock && expr.statements.empty() && !expr.operands.empty();
}

std::optional<int64_t> IntegerLiteral(const Expr& expr) {
  if (IsInParentheses(expr)) return IntegerLiteral(*expr.operands[0]);
  if (expr.form == Expr::Form::kUnary && expr.op == Operator::kNegate)
    return IntegerLiteral(*expr.operands[0]);
  if (expr.form != Expr::Form::kLiteral || !expr.literal.is_int()) return std::nullopt;
  return expr.literal.AsInt();
}

// What is certain of the numbers in one definition. The type checker knows less, as it has one type
// for the elements of all tensors.
class Numbers {
 public:
  Numbers(const std::vector<rules::NamedCode>& lets, const rules::Operator* op)
      : lets_(lets), op_(op) {}

  bool IsSize(const Expr& expr) const {
    const Expr& value = *Resolved(&expr);
    if (value.form == Expr::Form::kIndex) return IsMember(*value.operands[0], "shape");
    if (value.form == Expr::Form::kCall) return value.builtin != nullptr && value.name == "len";
    if (value.form == Expr::Form::kName && op_ != nullptr) {
      const int index = IndexOfName(op_->attributes, value.name);
      return index >= 0 && op_->attributes[index].type == ir::AttributeType::kInt;
    }
    return IsMember(value, "size") || IsMember(value, "rank");
  }

  bool MayBeFloat(const Expr& expr) const {
    if (expr.form == Expr::Form::kIndex) return HoldsFloats(*expr.operands[0]);
    const bool is_arithmetic = IsInParentheses(expr) ||
                               (expr.form == Expr::Form::kBinary && expr.op >= Operator::kAdd) ||
                               (expr.form == Expr::Form::kUnary && expr.op == Operator::kNegate) ||
                               (expr.form == Expr::Form::kCall &&
                                (expr.name == "abs" || expr.name == "min" || expr.name == "max"));
    return is_arithmetic && std::ranges::any_of(expr.operands, [&](const lang::ExprPtr& operand) {
             return MayBeFloat(*operand);
           });
  }

 private:
  const Expr* Resolved(const Expr* expr) const {
    const int index = expr->form == Expr::Form::kName ? IndexOfName(lets_, expr->name) : -1;
    return index < 0 ? expr : lets_[index].code.get();
  }

  bool HoldsFloats(const Expr& tensor) const {
    if (op_ == nullptr || tensor.form != Expr::Form::kName) return false;
    const int index = IndexOfName(op_->inputs, tensor.name);
    if (index < 0) return false;
    const rules::InputType* type = &op_->input_types[index];
    while (type->like) type = &op_->input_types[*type->like];
    return type->any_float || std::ranges::any_of(type->dtypes, &ir::DType::is_float);
  }

  const std::vector<rules::NamedCode>& lets_;
  const rules::Operator* op_;
};

void CheckDivision(Review& review, const Expr& division, const Numbers& numbers) {
  const std::optional<int64_t> above = IntegerLiteral(*division.operands[0]);
  const std::optional<int64_t> below = IntegerLiteral(*division.operands[1]);
  if (!above) return;
  const bool drops_remainder = below ? *below != 0 && *above % *below != 0
                                     : *above == 1 && numbers.IsSize(*division.operands[1]);
  if (!drops_remainder) return;
  review.Report(
      division.span.Where(), "integer-division",
      absl::StrCat("`", division.span.Text(), "` divides integers, which drops the remainder."),
      absl::StrCat("For a fraction, write `", division.operands[0]->span.Text(), ".0 / ",
                   division.operands[1]->span.Text(), "`."));
}

void CheckCaret(Review& review, const Expr& caret, const Numbers& numbers) {
  const Expr* base = caret.operands[0].get();
  const bool on_floats = numbers.MayBeFloat(*base) || numbers.MayBeFloat(*caret.operands[1]);
  // `^` binds less tightly than arithmetic, so the base of `n * 2 ^ k` is the last number.
  while (base->form == Expr::Form::kBinary && base->op >= Operator::kAdd)
    base = base->operands[1].get();
  if (!on_floats && base->span.Text() != "2" && base->span.Text() != "10") return;
  review.Report(caret.span.Where(), "caret-as-power",
                absl::StrCat("`^` is the exclusive or of integers, and not a power",
                             on_floats ? ", so it fails on floats." : "."),
                "For a power, write `pow(a, b)`, `a * a` or `1 << b`.");
}

}  // namespace

void CheckArithmetic(Review& review, const lang::Expr& part,
                     const std::vector<rules::NamedCode>& lets, const rules::Operator* op) {
  if (part.form != Expr::Form::kBinary) return;
  if (part.op == Operator::kDivide) CheckDivision(review, part, {lets, op});
  if (part.op == Operator::kBitXor) CheckCaret(review, part, {lets, op});
}

}  // namespace regraft::lint
