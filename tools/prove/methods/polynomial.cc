#include "tools/prove/methods/polynomial.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace regraft::prove {
namespace {

// Covers the rounding of the doubles in which the bounds themselves are worked out.
constexpr double kOwnRounding = 1e-10;

Spread SpreadOf(const Terms& terms, const Polynomial::Monomial& monomial) {
  Spread product{1, 0};
  for (const TermId atom : monomial) {
    const Spread next = SpreadOf(terms[atom]);
    product = {product.middle * next.middle,
               std::abs(product.middle) * next.radius +
                   product.radius * (std::abs(next.middle) + next.radius)};
  }
  return product;
}

double NumberIn(const Term& constant) { return NumberOf(constant.kind, constant.constant); }

}  // namespace

double RoundingOf(const Term& term) {
  if (!term.is_float()) return 0;
  if (!IsFinite(term.values)) return std::numeric_limits<double>::infinity();
  const double reach = Reach(term.kind, term.values);
  if (term.Is(Op::kConvert) && term.operation.dtype == ir::kFloat16)
    return reach * 0x1p-11 + 0x1p-25;
  return term.kind == Kind::kFloat32 ? reach * 0x1p-24 + 0x1p-149 : reach * 0x1p-53 + 0x1p-1000;
}

double NumberOf(Kind kind, Scalar value) {
  return IsFloat(kind) ? value.real : static_cast<double>(value.integer);
}

void Polynomial::AddMonomial(const Monomial& monomial, double value) {
  Coefficient& coefficient = coefficients[monomial];
  coefficient.value += value;
  coefficient.size += std::abs(value);
}

void Polynomial::Add(const Polynomial& other, double factor) {
  for (const auto& [monomial, added] : other.coefficients) {
    Coefficient& coefficient = coefficients[monomial];
    coefficient.value += factor * added.value;
    coefficient.size += std::abs(factor) * added.size;
  }
}

Polynomial::Coefficient Polynomial::At(const Monomial& monomial) const {
  const auto found = coefficients.find(monomial);
  return found == coefficients.end() ? Coefficient() : found->second;
}

Spread SpreadOf(const Term& term) {
  if (term.is_float() && !IsFinite(term.values))
    return {0, std::numeric_limits<double>::infinity()};
  const double low = NumberOf(term.kind, term.values.low) / 2;
  const double high = NumberOf(term.kind, term.values.high) / 2;
  return {low + high, high - low};
}

Spread DifferenceOf(Terms& terms, Polynomial a, double factor, const Polynomial& b) {
  terms.Spend(2 * std::ssize(a.coefficients) + 2 * std::ssize(b.coefficients));
  a.Add(b, -factor);
  Spread total{0, a.error + std::abs(factor) * b.error};
  for (const auto& [monomial, coefficient] : a.coefficients) {
    const Spread spread = SpreadOf(terms, monomial);
    total.middle += coefficient.value * spread.middle;
    total.radius += std::abs(coefficient.value) * spread.radius +
                    kOwnRounding * coefficient.size * (std::abs(spread.middle) + spread.radius);
  }
  total.radius *= 1 + kOwnRounding;
  return total;
}

Polynomial Expander::Expand(TermId id) {
  Polynomial polynomial;
  Add(id, 1, polynomial);
  return polynomial;
}

void Expander::AddProduct(const Polynomial& a, const Polynomial& b, double factor,
                          Polynomial& sum) {
  terms_.Spend(4 * std::ssize(a.coefficients) * std::ssize(b.coefficients));
  for (const auto& [left, first] : a.coefficients) {
    for (const auto& [right, second] : b.coefficients) {
      Polynomial::Monomial monomial(left.size() + right.size());
      std::ranges::merge(left, right, monomial.begin());
      Polynomial::Coefficient& coefficient = sum.coefficients[monomial];
      coefficient.value += factor * first.value * second.value;
      coefficient.size += std::abs(factor) * first.size * second.size;
    }
  }
}

bool Expander::AddOperation(const Term& term, double factor, Polynomial& sum) {
  const TermId a = term.operands.front();
  const TermId b = term.operands.back();
  const auto is_endless = [&](TermId id) {
    return terms_[id].is_constant() && !std::isfinite(NumberIn(terms_[id]));
  };
  if (is_endless(a) || is_endless(b) || term.operation.operand_kind == Kind::kUnsigned)
    return false;
  const Term& right = terms_[b];
  if (term.Is(Op::kAdd)) {
    Add(a, factor, sum);
    Add(b, factor, sum);
  } else if (term.Is(Op::kNegate)) {
    Add(a, -factor, sum);
    return true;
  } else if (term.Is(Op::kConvert) && term.is_float()) {
    Add(a, factor, sum);
  } else if (term.Is(Op::kMultiply) && right.is_constant()) {
    Add(a, factor * NumberIn(right), sum);
  } else if (term.Is(Op::kDivide) && term.is_float() && right.is_constant() &&
             NumberIn(right) != 0) {
    Add(a, factor / NumberIn(right), sum);
  } else if (term.Is(Op::kMultiply)) {
    const Polynomial first = Expand(a);
    const Polynomial second = Expand(b);
    AddProduct(first, second, factor, sum);
    sum.error += std::abs(factor) * (Reach(term.kind, terms_[a].values) * second.error +
                                     (Reach(term.kind, right.values) + second.error) * first.error);
  } else {
    return false;
  }
  sum.error += std::abs(factor) * ErrorOf(term);
  return true;
}

void Expander::Add(TermId id, double factor, Polynomial& sum) {
  terms_.Spend(3);
  const Term& term = terms_[id];
  if (term.is_constant() && std::isfinite(NumberIn(term))) {
    sum.AddMonomial({}, factor * NumberIn(term));
  } else if (term.type == Term::Type::kSum && !term.wraps) {
    sum.AddMonomial({}, factor * static_cast<double>(term.constant.integer));
    for (size_t k = 0; k < term.operands.size(); ++k)
      Add(term.operands[k], factor * static_cast<double>(term.factors[k]), sum);
  } else if (term.type != Term::Type::kOperation || term.wraps ||
             !AddOperation(term, factor, sum)) {
    AddAtom(id, factor, sum);
  }
}

}  // namespace regraft::prove
