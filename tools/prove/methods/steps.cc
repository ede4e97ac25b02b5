#include "tools/prove/methods/steps.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string_view>

#include "tools/prove/methods/polynomial.h"

namespace regraft::prove {
namespace {

// A term is within `error` of `factor` times its first operand, plus `offset`.
struct Line {
  double factor = 1;
  double offset = 0;
  double error = 0;
};

// The term is the polynomial, give or take its error, and then clamped to the ends that it has.
struct Clamped {
  Polynomial polynomial;
  std::optional<Scalar> low;
  std::optional<Scalar> high;
};

bool IsToInteger(const Term& term) {
  return term.Is(Op::kConvert) && !term.is_float() && IsFloat(term.operation.operand_kind);
}

class StepExpander : public Expander {
 public:
  StepExpander(Terms& terms, bool floats_round) : Expander(terms), floats_round_(floats_round) {}

  Clamped Peel(TermId id) {
    const Term& term = terms()[id];
    const bool is_clamp = (term.Is(Op::kMin) || term.Is(Op::kMax)) && HasConstant(term) &&
                          !terms()[term.operands[0]].values.may_be_nan;
    const std::optional<Line> line = is_clamp ? Line() : LineOf(term);
    if (!line) return {Expand(id)};
    const Clamped inner = Peel(term.operands[0]);
    Clamped outer;
    outer.low = Through(term, inner.low);
    outer.high = Through(term, inner.high);
    outer.polynomial.Add(inner.polynomial, line->factor);
    outer.polynomial.AddMonomial({}, line->offset);
    outer.polynomial.error = std::abs(line->factor) * inner.polynomial.error + line->error;
    if (line->factor < 0) std::swap(outer.low, outer.high);
    if (is_clamp) {
      std::optional<Scalar>& end = term.Is(Op::kMax) ? outer.low : outer.high;
      if (!end) end = terms()[term.operands[1]].constant;
    } else if (IsToInteger(term)) {
      outer.low = outer.low.value_or(Scalar{term.operation.dtype.Lowest()});
      outer.high = outer.high.value_or(Scalar{term.operation.dtype.Highest()});
    }
    // An end that the term never reaches is none.
    const auto is_below = [&](Scalar a, Scalar b) {
      return Apply(Operation{Op::kLess, term.kind}, a, b).integer != 0;
    };
    if (outer.low && is_below(*outer.low, term.values.low)) outer.low.reset();
    if (outer.high && is_below(term.values.high, *outer.high)) outer.high.reset();
    return outer;
  }

 private:
  double ErrorOf(const Term& term) const override { return floats_round_ ? RoundingOf(term) : 0; }

  void AddAtom(TermId id, double factor, Polynomial& sum) override {
    const Term& term = terms()[id];
    const std::optional<Line> line = IsToInteger(term) ? std::nullopt : LineOf(term);
    if (!line) {
      Expander::AddAtom(id, factor, sum);
      return;
    }
    Add(term.operands[0], factor * line->factor, sum);
    sum.AddMonomial({}, factor * line->offset);
    sum.error += std::abs(factor) * line->error;
  }

  bool HasConstant(const Term& term) const {
    if (term.operands.size() != 2) return false;
    const Term& last = terms()[term.operands[1]];
    return last.is_constant() && (!last.is_float() || IsFinite(last.values));
  }

  std::optional<Scalar> Through(const Term& term, std::optional<Scalar> end) const {
    if (!end) return std::nullopt;
    const std::array operands = {*end, terms()[term.operands.back()].constant};
    return ValueOf(term, std::span(operands).first(term.operands.size()));
  }

  bool IsWhole(TermId id) const {
    const Term& term = terms()[id];
    if (!term.is_float()) return true;
    if (term.is_constant()) return std::trunc(term.constant.real) == term.constant.real;
    if (term.Is(Op::kMath)) return OfRounding(term).has_value();
    const bool keeps_whole =
        term.Is(Op::kNegate) || term.Is(Op::kConvert) ||
        ((term.Is(Op::kAdd) || term.Is(Op::kMin) || term.Is(Op::kMax)) && HasConstant(term));
    return keeps_whole && std::ranges::all_of(term.operands, [&](TermId t) { return IsWhole(t); });
  }

  static std::optional<Line> OfRounding(const Term& term) {
    const std::string_view name = term.operation.function->name;
    if (name == "round" || name == "round_even") return Line{1, 0, 0.5};
    if (name == "floor" || name == "ceil") return Line{1, name == "floor" ? -0.5 : 0.5, 0.5};
    return std::nullopt;
  }

  // For a term that only rises or only falls with its operand. It leaves saturation out.
  std::optional<Line> LineOf(const Term& term) const {
    if (term.is_leaf() || term.wraps || term.operation.operand_kind == Kind::kUnsigned)
      return std::nullopt;
    const Term& operand = terms()[term.operands[0]];
    if (operand.is_float() && !IsFinite(operand.values)) return std::nullopt;
    if (term.is_affine())
      return Line{static_cast<double>(term.factors[0]), static_cast<double>(term.constant.integer)};
    if (term.Is(Op::kNegate)) return Line{-1};
    if (term.Is(Op::kMath)) return OfRounding(term);
    if (IsToInteger(term) && term.operation.dtype != ir::kUInt64)
      return Line{1, 0, IsWhole(term.operands[0]) ? 0.0 : 1.0};
    if (term.Is(Op::kConvert) && term.is_float()) return Line{1, 0, ErrorOf(term)};
    if (term.type != Term::Type::kOperation || !HasConstant(term)) return std::nullopt;
    const double constant = NumberOf(term.kind, terms()[term.operands[1]].constant);
    if (term.Is(Op::kAdd)) return Line{1, constant, ErrorOf(term)};
    if (term.Is(Op::kShiftRight)) {
      const double factor = std::ldexp(1.0, -static_cast<int>(constant));
      return Line{factor, (factor - 1) / 2, (1 - factor) / 2};
    }
    if (constant <= 0) return std::nullopt;
    if (term.Is(Op::kMultiply)) return Line{constant, 0, ErrorOf(term)};
    if (!term.Is(Op::kDivide)) return std::nullopt;
    if (term.is_float()) return Line{1 / constant, 0, ErrorOf(term)};
    const double lost = 1 - 1 / constant;
    return operand.range().low >= 0 ? Line{1 / constant, -lost / 2, lost / 2}
                                    : Line{1 / constant, 0, lost};
  }

  bool floats_round_;
};

}  // namespace

bool IsWithinSteps(Terms& terms, const Pair& pair, Original original) {
  const Clamped want = StepExpander(terms, original == Original::kRounded).Peel(pair.want);
  const Clamped got = StepExpander(terms, true).Peel(pair.got);
  const long double steps = std::floor(pair.tolerance);
  // A side without an end can be given one, at or beyond the last value that it takes.
  const auto ends_agree = [&](std::optional<Scalar> Clamped::* end, Scalar Interval::* last,
                              int outwards) {
    const long double first = (want.*end).value_or(terms[pair.want].values.*last).integer;
    const long double second = (got.*end).value_or(terms[pair.got].values.*last).integer;
    return (!(want.*end) || outwards * (second - first) <= steps) &&
           (!(got.*end) || outwards * (first - second) <= steps);
  };
  const Spread gap = DifferenceOf(terms, want.polynomial, 1, got.polynomial);
  return std::abs(gap.middle) + gap.radius < steps + 1 &&
         ends_agree(&Clamped::low, &Interval::low, -1) &&
         ends_agree(&Clamped::high, &Interval::high, 1);
}

}  // namespace regraft::prove
