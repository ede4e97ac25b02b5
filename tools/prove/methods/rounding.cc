#include "tools/prove/methods/rounding.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tools/prove/methods/polynomial.h"

namespace regraft::prove {
namespace {

class SumMatcher {
 public:
  SumMatcher(Terms& terms, const Pair& pair) : terms_(terms), expander_(terms) {
    for (const TermId id : terms.Parts(std::array{pair.want, pair.got})) {
      const Term& term = terms[id];
      if (term.type == Term::Type::kSum && !term.is_affine())
        bases_.push_back({id, expander_.Expand(id)});
    }
    Visit(pair.want);
    Visit(pair.got);
  }

  Substitution& replacements() { return replacements_; }

 private:
  struct Base {
    TermId id = 0;
    Polynomial polynomial;
  };

  void Visit(TermId id) {
    const Term& term = terms_[id];
    if (!term.has_floats || !seen_.insert(id).second) return;
    if (term.is_float() && IsFinite(term.values)) {
      Polynomial polynomial = expander_.Expand(id);
      if (polynomial.coefficients.size() - polynomial.coefficients.count({}) > 1) {
        if (!Replace(id, polynomial)) bases_.push_back({id, std::move(polynomial)});
        return;
      }
    }
    for (const TermId operand : term.operands) Visit(operand);
  }

  // By least squares.
  static double BestFactor(const Polynomial& polynomial, const Polynomial& base) {
    double along = 0;
    double length = 0;
    for (const auto& [monomial, coefficient] : base.coefficients) {
      if (monomial.empty()) continue;
      along += coefficient.value * polynomial.At(monomial).value;
      length += coefficient.value * coefficient.value;
    }
    return along / length;
  }

  bool Replace(TermId id, const Polynomial& polynomial) {
    constexpr double kWorstFit = 0.01;
    const Base* best = nullptr;
    double factor = 0;
    Spread rest{0, kWorstFit * SpreadOf(terms_[id]).radius};
    for (const Base& base : bases_) {
      const double tried = BestFactor(polynomial, base.polynomial);
      const Spread left = DifferenceOf(terms_, polynomial, tried, base.polynomial);
      if (!(left.radius < rest.radius)) continue;
      best = &base;
      factor = tried;
      rest = left;
    }
    if (best == nullptr) return false;
    const auto real = [&](double number) { return terms_.Real(Kind::kFloat64, number); };
    TermId line = terms_.Apply(Op::kMultiply, terms_.Convert(best->id, ir::kFloat64), real(factor));
    line = terms_.Apply(Op::kAdd, line, real(rest.middle));
    line = terms_.Apply(Op::kAdd, line, terms_.RoundingError(rest.radius));
    replacements_[id] =
        terms_[id].kind == Kind::kFloat32 ? terms_.Convert(line, ir::kFloat32) : line;
    return true;
  }

  Terms& terms_;
  Expander expander_;
  std::vector<Base> bases_;
  absl::flat_hash_set<TermId> seen_;
  Substitution replacements_;
};

}  // namespace

bool IsWithinErrorBounds(Terms& terms, const Pair& pair) {
  const Interval& want = terms[pair.want].values;
  if (!IsFinite(want) || !IsFinite(terms[pair.got].values)) return false;
  Expander expander(terms);
  const Spread gap = DifferenceOf(terms, expander.Expand(pair.want), 1, expander.Expand(pair.got));
  return std::abs(gap.middle) + gap.radius <=
         pair.tolerance * std::max({1.0, want.low.real, -want.high.real});
}

std::optional<Pair> WithRoundingAsErrors(Terms& terms, const Pair& pair) {
  SumMatcher matcher(terms, pair);
  Substitution& replacements = matcher.replacements();
  if (replacements.empty()) return std::nullopt;
  return Pair{terms.Substituted(pair.want, replacements), terms.Substituted(pair.got, replacements),
              pair.tolerance};
}

}  // namespace regraft::prove
