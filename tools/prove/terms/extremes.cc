// The normal form of a minimum or a maximum: a sorted set, with its constant outside. A NaN in the
// first operand is the result, and any other is ignored. Which zero wins depends on the order, so
// floats take this form only where that does not matter.

#include <algorithm>

#include "tools/prove/terms/terms.h"

namespace regraft::prove {
namespace {

Op Opposite(Op op) { return op == Op::kMin ? Op::kMax : Op::kMin; }

// Whether `a` is no better than `b` as the result of `op`.
bool IsNoBetter(Op op, Kind kind, Scalar a, Scalar b) {
  if (op == Op::kMin) std::swap(a, b);
  return IsFloat(kind) ? a.real <= b.real : a.integer <= b.integer;
}

Scalar Best(Op op, const Term& term) { return op == Op::kMax ? term.values.high : term.values.low; }

}  // namespace

void Terms::CollectCandidates(Op op, TermId id, bool is_first, TermIds& candidates) const {
  const Term& term = terms_[id];
  if (!term.Is(op) || (!is_first && term.values.may_be_nan)) {
    candidates.push_back(id);
    return;
  }
  for (size_t k = 0; k < term.operands.size(); ++k)
    CollectCandidates(op, term.operands[k], is_first && k == 0, candidates);
}

// Keeps the first in its place if it may be NaN, and otherwise puts one there that cannot be.
void Terms::DropLosers(Op op, TermIds& candidates) const {
  const Kind kind = terms_[candidates[0]].kind;
  const bool keeps_first = terms_[candidates[0]].values.may_be_nan;
  const auto worst = [&](TermId id) { return Best(Opposite(op), terms_[id]); };
  TermId safest = candidates[0];
  for (const TermId id : candidates) {
    if (!terms_[id].values.may_be_nan && !IsNoBetter(op, kind, worst(id), worst(safest)))
      safest = id;
  }
  const TermId first = candidates[0];
  const auto loses = [&](TermId id) {
    if (keeps_first && id == first) return true;
    if (terms_[id].is_constant() && terms_[id].values.may_be_nan) return true;
    return id != safest && IsNoBetter(op, kind, Best(op, terms_[id]), worst(safest));
  };
  candidates.erase(std::ranges::remove_if(candidates, loses).begin(), candidates.end());
  const auto rank = [&](TermId id) { return std::pair(terms_[id].values.may_be_nan, id); };
  std::ranges::sort(candidates, {}, rank);
  candidates.erase(std::ranges::unique(candidates).begin(), candidates.end());
  if (keeps_first) candidates.insert(candidates.begin(), first);
}

// A clamp raises first, and then lowers.
TermId Terms::Limited(Op op, TermId a, TermId limit) {
  const Term& term = terms_[a];
  const Operation operation{op, term.kind};
  if (IsNoBetter(op, term.kind, terms_[limit].constant, Best(Opposite(op), term))) return a;
  if (op == Op::kMax && term.Is(Op::kMin) && term.operands.size() == 2 &&
      terms_[term.operands[1]].is_constant() && !terms_[term.operands[1]].values.may_be_nan) {
    return Extreme(Op::kMin, {Extreme(op, {term.operands[0], limit}),
                              MakeOperation(operation, {term.operands[1], limit})});
  }
  return MakeOperation(operation, {a, limit});
}

// How the term follows its first operand, if any other is a constant. The result is as in Table.
int Terms::DirectionOf(const Term& term) const {
  if (term.is_leaf() || term.values.may_be_nan || terms_[term.operands[0]].values.may_be_nan)
    return 0;
  if (term.is_affine()) return term.wraps ? 0 : term.factors[0] > 0 ? 1 : -1;
  if (term.type == Term::Type::kLookup) return term.table->direction;
  if (term.type != Term::Type::kOperation || term.operation.operand_kind == Kind::kUnsigned)
    return 0;
  if (term.Is(Op::kNegate)) return -1;
  if (IsRisingFunction(term.operation)) return 1;
  if (term.Is(Op::kConvert)) {
    const bool is_saturated =
        IsFloat(term.operation.operand_kind) && term.operation.dtype != ir::kUInt64;
    return term.is_float() || is_saturated ? 1 : 0;
  }
  if (term.operands.size() != 2 || !terms_[term.operands[1]].is_constant()) return 0;
  const Scalar constant = terms_[term.operands[1]].constant;
  if (term.Is(Op::kMultiply) || term.Is(Op::kDivide))
    return (term.is_float() ? constant.real > 0 : constant.integer > 0) ? 1 : 0;
  return term.Is(Op::kAdd) || term.Is(Op::kMin) || term.Is(Op::kMax) || term.Is(Op::kShiftRight)
             ? 1
             : 0;
}

// The largest of f(a) and f(b) is f of the largest, if f never falls.
std::optional<TermId> Terms::Hoisted(Op op, const TermIds& candidates) {
  const Term& first = terms_[candidates[0]];
  const int direction = DirectionOf(first);
  TermIds inner;
  for (const TermId id : candidates) {
    if (direction == 0 || DirectionOf(terms_[id]) != direction) return std::nullopt;
    Term alike = terms_[id];
    inner.push_back(std::exchange(alike.operands[0], first.operands[0]));
    if (!Same()(&alike, &first)) return std::nullopt;
  }
  TermIds operands = first.operands;
  operands[0] = Extreme(direction > 0 ? op : Opposite(op), inner);
  return WithOperands(first, operands);
}

TermId Terms::Extreme(Op op, const TermIds& operands) {
  const Kind kind = terms_[operands[0]].kind;
  if (IsFloat(kind) && !is_loose_) return MakeOperation({op, kind}, operands);
  TermIds candidates;
  for (size_t k = 0; k < operands.size(); ++k)
    CollectCandidates(op, operands[k], k == 0, candidates);
  Spend(std::ssize(candidates));
  if (terms_[candidates[0]].is_constant() && terms_[candidates[0]].values.may_be_nan)
    return candidates[0];
  DropLosers(op, candidates);
  if (candidates.size() == 1) return candidates[0];

  const auto is_constant = [&](TermId id) { return terms_[id].is_constant(); };
  const auto may_be_nan = [&](TermId id) { return terms_[id].values.may_be_nan; };
  if (!may_be_nan(candidates[0]) && std::ranges::any_of(candidates, may_be_nan))
    return MakeOperation({op, kind}, candidates);
  const auto limit = std::ranges::find_if(candidates, is_constant);
  if (limit != candidates.end()) {
    const TermId constant = *limit;
    candidates.erase(limit);
    return Limited(op, Extreme(op, candidates), constant);
  }
  const std::optional<TermId> hoisted = Hoisted(op, candidates);
  return hoisted ? *hoisted : MakeOperation({op, kind}, candidates);
}

}  // namespace regraft::prove
