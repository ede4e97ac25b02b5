#include "tools/prove/methods/reals.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "tools/prove/methods/polynomial.h"

namespace regraft::prove {
namespace {

// What the doubles lose in which coefficients are added up.
constexpr double kNoSlack = 1e-13;
// However large a tolerance is, more than this is no longer the rounding of a constant.
constexpr double kMostSlack = 1e-5;
constexpr double kSlackBeforeIntegers = 1e-6;

// `floor` is the least size of the constant.
bool IsClose(const Polynomial& want, const Polynomial& got, double slack, double floor = 0) {
  const auto is_close_at = [&](const auto& entry) {
    const Polynomial::Coefficient a = want.At(entry.first);
    const Polynomial::Coefficient b = got.At(entry.first);
    const double size = std::max(a.size, entry.first.empty() ? floor : 0);
    return std::isfinite(size + b.size) &&
           std::abs(a.value - b.value) <= slack * size + kNoSlack * b.size;
  };
  return std::ranges::all_of(want.coefficients, is_close_at) &&
         std::ranges::all_of(got.coefficients, is_close_at);
}

class RealExpander : public Expander {
 public:
  RealExpander(Terms& terms, double slack) : Expander(terms), slack_(slack) {}

  double SlackOf(TermId id) const { return terms()[id].is_float() ? slack_ : kNoSlack; }

 private:
  // Which function an atom applies.
  using Function = std::tuple<Term::Type, Op, int, int, const void*, size_t>;
  struct Atom {
    int32_t number = 0;
    std::vector<Polynomial> arguments;
  };

  static Function Named(Op op) { return {Term::Type::kError, op, 0, 0, nullptr, 1}; }

  static Function FunctionOf(const Term& term) {
    const Operation& operation = term.operation;
    const void* which = term.table;
    if (term.table == nullptr) which = operation.function;
    const int kind =
        IsFloat(operation.operand_kind) ? -1 : static_cast<int>(operation.operand_kind);
    return {term.type, operation.op,
            kind,      256 * static_cast<int>(operation.dtype.kind) + operation.dtype.bits,
            which,     term.operands.size()};
  }

  // The original is expanded first, so the sizes that count are its own.
  Polynomial AtomOf(const Function& function, std::vector<Polynomial> arguments,
                    const std::vector<double>& slacks, bool is_in_any_order = false) {
    std::vector<Atom>& atoms = atoms_[function];
    const auto matches = [&](const Atom& atom) {
      terms().Spend(2);
      for (size_t k = 0; k < arguments.size(); ++k) {
        const auto is_close = [&](const Polynomial& argument) {
          return IsClose(atom.arguments[k], argument, slacks[k]);
        };
        const auto first = arguments.begin() + static_cast<ptrdiff_t>(k);
        const auto end = is_in_any_order ? arguments.end() : first + 1;
        const auto found = std::find_if(first, end, is_close);
        if (found == end) return false;
        if (found != first) std::swap(*first, *found);
      }
      return true;
    };
    const auto found = std::ranges::find_if(atoms, matches);
    Polynomial result;
    if (found != atoms.end()) {
      result.AddMonomial({found->number}, 1);
    } else {
      atoms.push_back({--last_number_, std::move(arguments)});
      result.AddMonomial({last_number_}, 1);
    }
    return result;
  }

  // max(p, 0), where the atom's own argument starts with a coefficient of 1.
  Polynomial Rectified(const Polynomial& p, double slack) {
    const auto leading = std::ranges::find_if(p.coefficients, [](const auto& entry) {
      return !entry.first.empty() && std::abs(entry.second.value) > 1e-3 * entry.second.size;
    });
    const double scale = leading == p.coefficients.end() ? 1 : leading->second.value;
    Polynomial unit;
    unit.Add(p, 1 / scale);
    Polynomial result;
    result.Add(AtomOf(Named(Op::kMax), {unit}, {slack}), std::abs(scale));
    if (scale < 0) result.Add(p, 1);
    return result;
  }

  bool IsEndless(TermId id) const {
    return terms()[id].is_constant() && terms()[id].is_float() && !IsFinite(terms()[id].values);
  }

  Polynomial ValueOfAtom(TermId id) {
    const Term& term = terms()[id];
    Polynomial result;
    if (term.is_leaf() || !term.has_floats || term.type == Term::Type::kSum) {
      const bool is_clamp = (term.Is(Op::kMin) || term.Is(Op::kMax)) && term.operands.size() == 2;
      if (!is_clamp) {
        result.AddMonomial({id}, 1);
        return result;
      }
    }
    std::vector<Polynomial> arguments;
    std::vector<double> slacks;
    for (const TermId operand : term.operands) {
      arguments.push_back(Expand(operand));
      slacks.push_back(SlackOf(operand));
    }
    const bool is_plain =
        std::ranges::none_of(term.operands, [&](TermId t) { return IsEndless(t); });
    const bool is_extreme = term.Is(Op::kMin) || term.Is(Op::kMax);
    if (is_plain && is_extreme && arguments.size() == 2) {
      const double sign = term.Is(Op::kMax) ? 1 : -1;
      Polynomial lead;
      lead.Add(arguments[0], sign);
      lead.Add(arguments[1], -sign);
      result.Add(arguments[1], 1);
      result.Add(Rectified(lead, slacks[0]), sign);
    } else if (is_plain && term.Is(Op::kDivide) && term.is_float()) {
      AddProduct(arguments[0], AtomOf(Named(Op::kDivide), {arguments[1]}, {slack_}), 1, result);
    } else {
      result = AtomOf(FunctionOf(term), std::move(arguments), slacks, is_extreme);
    }
    return result;
  }

  void AddAtom(TermId id, double factor, Polynomial& sum) override {
    if (!values_.contains(id)) {
      Polynomial value = ValueOfAtom(id);
      values_.emplace(id, std::move(value));
    }
    terms().Spend(std::ssize(values_.at(id).coefficients));
    sum.Add(values_.at(id), factor);
  }

  double slack_;
  std::map<Function, std::vector<Atom>> atoms_;
  std::map<TermId, Polynomial> values_;
  // Below all the numbers of terms.
  int32_t last_number_ = 0;
};

}  // namespace

bool AgreeAsReals(Terms& terms, const Pair& pair) {
  const bool is_float = terms[pair.want].is_float();
  RealExpander expander(terms,
                        std::min(pair.tolerance, is_float ? kMostSlack : kSlackBeforeIntegers));
  const Polynomial want = expander.Expand(pair.want);
  return IsClose(want, expander.Expand(pair.got), expander.SlackOf(pair.want), 1);
}

}  // namespace regraft::prove
