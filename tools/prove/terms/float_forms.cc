// The normal form of floats. Nothing is regrouped, since every operation rounds. Signs move
// outwards, and operations that change nothing go.

#include <algorithm>
#include <cmath>

#include "tools/prove/terms/terms.h"

namespace regraft::prove {
namespace {

// Whether a conversion from this term keeps its number.
bool IsExactConversion(const Term& conversion, const Term& source) {
  const ir::DType to = conversion.operation.dtype;
  if (source.is_float()) return to == ir::kFloat64;
  const int digits = to == ir::kFloat64 ? 53 : to == ir::kFloat32 ? 24 : 11;
  return conversion.operation.operand_kind == Kind::kInt &&
         source.range().Within({-(int64_t{1} << digits), int64_t{1} << digits});
}

}  // namespace

TermId Terms::Negated(TermId a) {
  const Term& term = terms_[a];
  return term.Is(Op::kNegate) ? term.operands[0] : MakeOperation({Op::kNegate, term.kind}, {a});
}

// The term with no minus before it, and whether it had one.
std::pair<TermId, bool> Terms::WithoutSign(TermId a) {
  const Term& term = terms_[a];
  const bool has_sign =
      term.Is(Op::kNegate) || (term.is_constant() && std::signbit(term.constant.real));
  return {has_sign ? Negated(a) : a, has_sign};
}

TermId Terms::FloatSum(TermId a, TermId b) {
  const Operation add{Op::kAdd, terms_[a].kind};
  if (terms_[a].is_constant()) std::swap(a, b);
  if (terms_[b].is_constant()) {
    const double added = terms_[b].constant.real;
    if (terms_[a].is_constant()) return MakeOperation(add, {a, b});
    if (added == 0 && (is_loose_ || std::signbit(added))) return a;
  } else if (WithoutSign(b) < WithoutSign(a)) {
    std::swap(a, b);
  }
  if (is_loose_ && terms_[a].Is(Op::kNegate))
    return Negated(MakeOperation(add, {Negated(a), Negated(b)}));
  return MakeOperation(add, {a, b});
}

// For kMultiply and kDivide.
TermId Terms::FloatProduct(Op op, TermId a, TermId b) {
  const Kind kind = terms_[a].kind;
  auto [left, is_left_negated] = WithoutSign(a);
  auto [right, is_right_negated] = WithoutSign(b);
  if (op == Op::kDivide && terms_[right].is_constant()) {
    const double divisor = terms_[right].constant.real;
    int exponent = 0;
    if (std::frexp(divisor, &exponent) == 0.5 && std::abs(exponent) < 120) {
      op = Op::kMultiply;
      right = Real(kind, 1 / divisor);
    }
  }
  if (op == Op::kMultiply &&
      std::pair(terms_[left].is_constant(), left) > std::pair(terms_[right].is_constant(), right)) {
    std::swap(left, right);
  }
  const bool is_by_one = terms_[right].is_constant() && terms_[right].constant.real == 1;
  const TermId product = is_by_one ? left : MakeOperation({op, kind}, {left, right});
  return is_left_negated == is_right_negated ? product : Negated(product);
}

// Whether it is sure to be a float16 already.
bool Terms::IsHalf(TermId a) const {
  const Term& term = terms_[a];
  if (term.kind != Kind::kFloat32) return false;
  if (term.is_constant())
    return ir::FromHalfBits(ir::ToHalfBits(term.constant.real)) == term.constant.real;
  if (term.type == Term::Type::kInput || term.Is(Op::kConvert))
    return term.operation.dtype == ir::kFloat16;
  const bool picks = term.Is(Op::kMin) || term.Is(Op::kMax) || term.Is(Op::kNegate) ||
                     term.Is(Op::kAbs) || term.type == Term::Type::kSelect;
  return picks && std::ranges::all_of(term.operands, [&](TermId id) {
           return !terms_[id].is_float() || IsHalf(id);
         });
}

TermId Terms::ConvertedFloat(const Operation& operation, TermId a) {
  const Term& term = terms_[a];
  const ir::DType to = operation.dtype;
  if (to == ir::kFloat16 ? IsHalf(a) : loops::KindOf(to) == term.kind) return a;
  if (to.is_float() && term.Is(Op::kNegate)) return Negated(Convert(term.operands[0], to));
  if (term.Is(Op::kConvert) && IsExactConversion(term, terms_[term.operands[0]])) {
    const TermId source = term.operands[0];
    if (to.is_float() || terms_[source].is_float()) return Convert(source, to);
    return Extreme(Op::kMin,
                   {Extreme(Op::kMax, {source, Integer(to.Lowest())}), Integer(to.Highest())});
  }
  return MakeOperation(operation, {a});
}

TermId Terms::OnFloats(const Operation& operation, TermId a, TermId b) {
  const Op op = operation.op;
  switch (op) {
    case Op::kAdd:
      return FloatSum(a, b);
    case Op::kSubtract:
      return FloatSum(a, Negated(b));
    case Op::kMultiply:
    case Op::kDivide:
      return FloatProduct(op, a, b);
    case Op::kNegate:
      return Negated(a);
    case Op::kAbs:
      a = WithoutSign(a).first;
      return terms_[a].Is(Op::kAbs) ? a : MakeOperation(operation, {a});
    case Op::kEqual:
      if (a == b && !terms_[a].values.may_be_nan) return Integer(1);
      return MakeOperation(operation, {std::min(a, b), std::max(a, b)});
    case Op::kNotEqual:
      return Not(Apply(Op::kEqual, a, b));
    case Op::kLessOrEqual:
      if (terms_[a].values.may_be_nan || terms_[b].values.may_be_nan) break;
      return Not(Apply(Op::kLess, b, a));
    case Op::kConvert:
      return ConvertedFloat(operation, a);
    case Op::kMath:
      if (operation.function->arity == 2) break;
      return MakeOperation(operation, {a});
    case Op::kExponent:
      return MakeOperation(operation, {a});
    default:
      break;
  }
  return MakeOperation(operation, {a, b});
}

}  // namespace regraft::prove
