// The normal form of integers. A sum of several terms has no constant and no common factor, and
// whatever scales or shifts it stands outside. So two sides that rescale one sum share its term.

#include <algorithm>
#include <bit>
#include <numeric>

#include "tools/prove/terms/terms.h"

namespace regraft::prove {
namespace {

int64_t Plus(int64_t a, int64_t b) { return loops::Apply(Operation{Op::kAdd}, {a}, {b}).integer; }
int64_t Times(int64_t a, int64_t b) {
  return loops::Apply(Operation{Op::kMultiply}, {a}, {b}).integer;
}

// Sorts them, and adds up the factors of each term.
void MergeAddends(std::vector<Addend>& addends) {
  std::ranges::sort(addends, {}, &Addend::term);
  size_t count = 0;
  for (const Addend& addend : addends) {
    if (count > 0 && addends[count - 1].term == addend.term) {
      addends[count - 1].factor = Plus(addends[count - 1].factor, addend.factor);
    } else {
      addends[count++] = addend;
    }
  }
  addends.resize(count);
  std::erase_if(addends, [](const Addend& addend) { return addend.factor == 0; });
}

// With the sign of the first factor.
int64_t CommonFactor(const std::vector<Addend>& addends) {
  int64_t common = 0;
  for (const Addend& addend : addends) {
    if (addend.factor == Range().low) return 1;
    common = std::gcd(common, addend.factor);
  }
  return addends[0].factor < 0 ? -common : common;
}

bool ReadsSign(Op op) {
  return op == Op::kDivide || op == Op::kRemainder || op == Op::kMin || op == Op::kMax ||
         op == Op::kAbs || op == Op::kShiftRight || op == Op::kBitLength || op == Op::kLess ||
         op == Op::kLessOrEqual;
}

}  // namespace

bool Terms::Contains(TermId whole, TermId part) {
  absl::flat_hash_set<TermId> seen;
  const auto search = [&](const auto& self, TermId id) -> bool {
    if (id <= part || terms_[id].depth <= terms_[part].depth) return id == part;
    Spend(1);
    return seen.insert(id).second &&
           std::ranges::any_of(terms_[id].operands, [&](TermId next) { return self(self, next); });
  };
  return search(search, whole);
}

// A sum stays whole beside a function of itself, as where its sign decides how it is rounded.
void Terms::OpenSums(std::vector<Addend>& addends, int64_t& constant) {
  for (bool has_opened = true; has_opened;) {
    has_opened = false;
    MergeAddends(addends);
    Spend(std::ssize(addends));
    std::vector<TermId> functions;
    bool has_affine = false;
    for (const Addend& addend : addends) {
      const Term& term = terms_[addend.term];
      has_affine = has_affine || term.is_affine() || term.is_constant();
      if (term.type != Term::Type::kSum && !term.is_leaf()) functions.push_back(addend.term);
    }
    // One that has a function of another among its addends is opened first.
    const auto holds_function = [&](const Term& sum) {
      return std::ranges::any_of(sum.operands, [&](TermId id) { return !terms_[id].is_leaf(); });
    };
    const auto stays = [&](TermId id) {
      if (has_affine) return !terms_[id].is_affine();
      if (addends.size() == 1) return true;
      Spend(std::ssize(functions));
      const auto uses_it = [&](TermId other) { return Contains(other, id); };
      return std::ranges::any_of(functions, uses_it) ||
             std::ranges::any_of(addends, [&](const Addend& other) {
               const Term& sum = terms_[other.term];
               return other.term > id && sum.type == Term::Type::kSum && holds_function(sum) &&
                      uses_it(other.term);
             });
    };
    std::vector<Addend> opened;
    for (const Addend& addend : addends) {
      const Term& term = terms_[addend.term];
      if (!term.is_constant() && (term.type != Term::Type::kSum || stays(addend.term))) {
        opened.push_back(addend);
        continue;
      }
      has_opened = true;
      constant = Plus(constant, Times(addend.factor, term.constant.integer));
      for (size_t k = 0; k < term.operands.size(); ++k)
        opened.push_back({term.operands[k], Times(addend.factor, term.factors[k])});
    }
    addends = std::move(opened);
  }
}

TermId Terms::Sum(std::vector<Addend> addends, int64_t constant) {
  OpenSums(addends, constant);
  if (addends.empty()) return Integer(constant);
  Addend whole = addends[0];
  if (addends.size() > 1) {
    whole.factor = CommonFactor(addends);
    Term sum{.type = Term::Type::kSum};
    for (const Addend& addend : addends) {
      sum.operands.push_back(addend.term);
      sum.factors.push_back(addend.factor / whole.factor);
    }
    whole.term = Make(std::move(sum));
  }
  if (whole.factor == 1 && constant == 0) return whole.term;
  return Make({.type = Term::Type::kSum,
               .constant = {constant},
               .operands = {whole.term},
               .factors = {whole.factor}});
}

TermId Terms::Product(TermId a, TermId b) {
  if (terms_[a].is_constant()) return Sum({{b, terms_[a].constant.integer}});
  if (terms_[b].is_constant()) return Product(b, a);
  int64_t factor = 1;
  for (TermId* id : {&a, &b}) {
    const Term& term = terms_[*id];
    if (!term.is_affine() || term.constant.integer != 0) continue;
    factor = Times(factor, term.factors[0]);
    *id = term.operands[0];
  }
  return Sum({{MakeOperation({Op::kMultiply}, {std::min(a, b), std::max(a, b)}), factor}});
}

TermId Terms::ShiftedRight(TermId a, int64_t count) {
  if (count == 0) return a;
  const Term& term = terms_[a];
  if (term.is_affine() && !term.wraps && term.factors[0] % 2 == 0) {
    const int64_t shared =
        std::min<int64_t>(count, std::countr_zero(static_cast<uint64_t>(term.factors[0])));
    return ShiftedRight(
        Sum({{term.operands[0], term.factors[0] >> shared}}, term.constant.integer >> shared),
        count - shared);
  }
  if (term.Is(Op::kShiftRight) && term.operation.operand_kind == Kind::kInt &&
      terms_[term.operands[1]].is_constant()) {
    return ShiftedRight(term.operands[0],
                        std::min<int64_t>(63, count + terms_[term.operands[1]].constant.integer));
  }
  return MakeOperation({Op::kShiftRight}, {a, Integer(count)});
}

// The divisor is positive.
TermId Terms::Quotient(TermId a, int64_t divisor) {
  const Term& term = terms_[a];
  if (term.is_affine() && !term.wraps) {
    const int64_t constant = term.constant.integer;
    const int64_t shared =
        std::gcd(std::gcd(divisor, term.factors[0] % divisor), constant % divisor);
    a = Sum({{term.operands[0], term.factors[0] / shared}}, constant / shared);
    divisor /= shared;
  }
  return divisor == 1 ? a : MakeOperation({Op::kDivide}, {a, Integer(divisor)});
}

TermId Terms::Wrapped(TermId a, ir::DType dtype) {
  if (terms_[a].range().Within(WrappedRange(dtype))) return a;
  // The low bits of a sum do not depend on how the high bits of its addends were cut.
  const auto unwrapped = [&](const auto& self, TermId id) -> TermId {
    const Term& term = terms_[id];
    const bool is_wrap = term.Is(Op::kConvert) && !IsFloat(term.operation.operand_kind);
    if (is_wrap && term.operation.dtype.bits >= dtype.bits) return self(self, term.operands[0]);
    if (term.type != Term::Type::kSum) return id;
    Spend(std::ssize(term.operands));
    TermIds operands = term.operands;
    for (TermId& operand : operands) operand = self(self, operand);
    return operands == term.operands ? id : WithOperands(term, operands);
  };
  a = unwrapped(unwrapped, a);
  if (terms_[a].range().Within(WrappedRange(dtype))) return a;
  return MakeOperation({Op::kConvert, Kind::kInt, dtype}, {a});
}

// For kLess and kEqual.
TermId Terms::ComparedWithConstant(Op op, TermId a, int64_t constant) {
  const Range range = terms_[a].range();
  if (range.low < range.high && range.low + 1 == range.high && range.Contains(constant)) {
    const bool is_true_at_high = op == Op::kEqual && constant == range.high;
    if (is_true_at_high) return Sum({{a, 1}, {Integer(range.low), -1}});
    if (op == Op::kEqual || constant == range.high) return Sum({{a, -1}}, range.high);
  }
  return MakeOperation({op}, {a, Integer(constant)});
}

// For kLess and kEqual, as a test of one term against a constant where the difference fits.
TermId Terms::Compared(Op op, TermId a, TermId b) {
  if (a == b) return Integer(op == Op::kEqual ? 1 : 0);
  if (op == Op::kEqual && a > b) std::swap(a, b);
  const std::optional<Range> gap =
      loops::ResultRange(Op::kSubtract, terms_[a].range(), terms_[b].range());
  if (!gap || (op == Op::kEqual && !gap->Contains(0))) return MakeOperation({op}, {a, b});
  if (op == Op::kLess && (gap->high < 0 || gap->low >= 0)) return Integer(gap->high < 0 ? 1 : 0);
  const TermId id = Sum({{a, 1}, {b, -1}});
  const Term& difference = terms_[id];
  if (!difference.is_affine() || difference.wraps) return ComparedWithConstant(op, id, 0);
  const TermId inner = difference.operands[0];
  const int64_t factor = difference.factors[0];
  const int64_t constant = difference.constant.integer;
  if (factor == Range().low || constant == Range().low || constant == Range().high ||
      constant == -Range().high) {
    return ComparedWithConstant(op, id, 0);
  }
  if (op == Op::kEqual)
    return constant % factor != 0 ? Integer(0)
                                  : ComparedWithConstant(op, inner, -constant / factor);
  const auto ceiling = [](int64_t n, int64_t d) { return n / d + (n % d > 0 ? 1 : 0); };
  if (factor > 0) return ComparedWithConstant(op, inner, ceiling(-constant, factor));
  return Not(ComparedWithConstant(op, inner, ceiling(constant + 1, -factor)));
}

TermId Terms::OnIntegers(Operation operation, TermId a, TermId b) {
  const Term& left = terms_[a];
  const Term& right = terms_[b];
  const Op op = operation.op;
  const bool is_natural = left.range().low >= 0 && right.range().low >= 0;
  if (is_natural || !(ReadsSign(op) || (op == Op::kConvert && operation.dtype.is_float())))
    operation.operand_kind = Kind::kInt;
  const bool is_signed = operation.operand_kind == Kind::kInt;
  const bool are_bits = left.range().Within({0, 1}) && right.range().Within({0, 1});
  switch (op) {
    case Op::kNot:
      return Not(a);
    case Op::kAdd:
    case Op::kSubtract:
      return Sum({{a, 1}, {b, op == Op::kAdd ? 1 : -1}});
    case Op::kNegate:
      return Sum({{a, -1}});
    case Op::kMultiply:
      return Product(a, b);
    case Op::kShiftLeft:
      if (!right.is_constant()) break;
      return Sum({{a, loops::Apply(Operation{op}, {1}, right.constant).integer}});
    case Op::kShiftRight:
      if (!right.is_constant() || !is_signed) break;
      return ShiftedRight(a, right.constant.integer & 63);
    case Op::kDivide:
      if (!right.is_constant() || !is_signed || right.constant.integer <= 0) break;
      return Quotient(a, right.constant.integer);
    case Op::kMin:
    case Op::kMax:
      return is_signed ? Extreme(op, {a, b})
                       : Select(Apply({Op::kLess, Kind::kUnsigned}, {a, b}), op == Op::kMin ? a : b,
                                op == Op::kMin ? b : a);
    case Op::kAbs:
      return is_natural || !is_signed ? a : MakeOperation(operation, {a});
    case Op::kAnd:
    case Op::kOr:
      return OnIntegers({op == Op::kAnd ? Op::kBitAnd : Op::kBitOr}, a, b);
    case Op::kBitAnd:
    case Op::kBitOr:
    case Op::kBitXor:
      if (are_bits && op != Op::kBitXor)
        return Extreme(op == Op::kBitAnd ? Op::kMin : Op::kMax, {a, b});
      if (std::pair(left.is_constant(), a) > std::pair(right.is_constant(), b)) std::swap(a, b);
      break;
    case Op::kBitLength:
      return MakeOperation(operation, {a});
    case Op::kEqual:
      return Compared(op, a, b);
    case Op::kNotEqual:
      return Not(Compared(Op::kEqual, a, b));
    case Op::kLess:
      if (!is_signed) break;
      return Compared(op, a, b);
    case Op::kLessOrEqual:
      return Not(OnIntegers({Op::kLess, operation.operand_kind}, b, a));
    case Op::kConvert:
      return operation.dtype.is_float() ? MakeOperation(operation, {a})
                                        : Wrapped(a, operation.dtype);
    default:
      break;
  }
  return MakeOperation(operation, {a, b});
}

}  // namespace regraft::prove
