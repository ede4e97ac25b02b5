#include "tools/prove/terms/terms.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/cleanup/cleanup.h"
#include "absl/hash/hash.h"

namespace regraft::prove {
namespace {

// The first keeps recursion within the stack, and the second memory within a gigabyte.
constexpr int32_t kMostDepth = 3000;
constexpr size_t kMostTerms = 4'000'000;

Kind Signed(Kind kind) { return kind == Kind::kUnsigned ? Kind::kInt : kind; }

Kind ResultKind(const Operation& operation) {
  switch (operation.op) {
    case Op::kEqual:
    case Op::kNotEqual:
    case Op::kLess:
    case Op::kLessOrEqual:
    case Op::kExponent:
      return Kind::kInt;
    case Op::kConvert:
      return Signed(loops::KindOf(operation.dtype));
    default:
      return Signed(operation.operand_kind);
  }
}

int DirectionOfEntries(Kind kind, const std::vector<Scalar>& entries) {
  bool rises = true;
  bool falls = true;
  for (size_t k = 1; k < entries.size(); ++k) {
    const Operation is_ordered{Op::kLessOrEqual, kind};
    rises = rises && loops::Apply(is_ordered, entries[k - 1], entries[k]).integer != 0;
    falls = falls && loops::Apply(is_ordered, entries[k], entries[k - 1]).integer != 0;
  }
  return rises ? 1 : falls ? -1 : 0;
}

}  // namespace

size_t Terms::Hash::operator()(const Term* term) const {
  return absl::HashOf(term->type, term->kind, term->operation.op, term->constant.integer,
                      term->operands, term->factors, term->table);
}

bool Terms::Same::operator()(const Term* a, const Term* b) const {
  const Operation& first = a->operation;
  const Operation& second = b->operation;
  return a->type == b->type && a->kind == b->kind && a->constant.integer == b->constant.integer &&
         first.op == second.op && first.operand_kind == second.operand_kind &&
         first.dtype == second.dtype && first.function == second.function &&
         a->operands == b->operands && a->factors == b->factors && a->table == b->table;
}

void Terms::Spend(int64_t steps) {
  steps_left_ -= steps;
  if (steps_left_ < 0) throw OutOfReach("It takes more than the limit on work.");
}

TermId Terms::Make(Term term) {
  Spend(4 + std::ssize(term.operands));
  term.has_floats = term.is_float();
  const auto known = numbers_.find(&term);
  if (known != numbers_.end()) return known->second;
  if (!term.is_leaf()) {
    absl::InlinedVector<Interval, 4> values;
    absl::InlinedVector<Scalar, 4> constants;
    for (const TermId id : term.operands) {
      const Term& operand = terms_[id];
      values.push_back(operand.values);
      if (operand.is_constant()) constants.push_back(operand.constant);
      term.has_floats = term.has_floats || operand.has_floats;
      term.depth = std::max(term.depth, operand.depth + 1);
    }
    if (constants.size() == values.size()) return Constant(term.kind, ValueOf(term, constants));
    term.values = Enclosure(term, values);
    term.wraps = MayWrap(term, values);
    if (term.values.is_point() && !(term.is_float() && term.values.low.real == 0))
      return Constant(term.kind, term.values.low);
  }
  if (term.depth > kMostDepth) throw OutOfReach("A result takes too many operations in a row.");
  if (terms_.size() == kMostTerms) throw OutOfReach("It takes more than the limit on memory.");
  const auto id = static_cast<TermId>(terms_.size());
  numbers_.emplace(&terms_.emplace_back(std::move(term)), id);
  return id;
}

TermId Terms::MakeOperation(const Operation& operation, TermIds operands) {
  Operation plain{operation.op, operation.operand_kind};
  if (operation.op == Op::kConvert) plain.dtype = operation.dtype;
  if (operation.op == Op::kMath) plain.function = operation.function;
  return Make({.type = Term::Type::kOperation,
               .kind = ResultKind(operation),
               .operation = plain,
               .operands = std::move(operands)});
}

TermId Terms::Constant(Kind kind, Scalar value) {
  if (IsFloat(kind) && std::isnan(value.real))
    value.real = std::numeric_limits<double>::quiet_NaN();
  return Make({.kind = Signed(kind), .constant = value, .values = Interval::Of(kind, value)});
}

TermId Terms::Input(ir::DType dtype, const Interval& values) {
  return Make({.type = Term::Type::kInput,
               .kind = Signed(loops::KindOf(dtype)),
               .operation = {.dtype = dtype},
               .constant = {leaf_count_++},
               .values = values});
}

TermId Terms::RoundingError(double most) {
  return Make({.type = Term::Type::kError,
               .kind = Kind::kFloat64,
               .constant = {leaf_count_++},
               .values = {{.real = -most}, {.real = most}}});
}

TermId Terms::Apply(const Operation& operation, const TermIds& operands) {
  if ((operation.op == Op::kMin || operation.op == Op::kMax) &&
      operation.operand_kind != Kind::kUnsigned) {
    return Extreme(operation.op, operands);
  }
  return IsFloat(operation.operand_kind) ? OnFloats(operation, operands.front(), operands.back())
                                         : OnIntegers(operation, operands.front(), operands.back());
}

TermId Terms::Select(TermId condition, TermId if_true, TermId if_false) {
  const Term& test = terms_[condition];
  if (test.is_constant()) return test.constant.integer != 0 ? if_true : if_false;
  if (!test.range().Within({0, 1})) return Select(Not(condition), if_false, if_true);
  if (test.is_affine() && test.factors[0] == -1 && test.constant.integer == 1)
    return Select(test.operands[0], if_false, if_true);
  const auto decided = [&](TermId id, size_t side) {
    const Term& term = terms_[id];
    const bool is_same_test = term.type == Term::Type::kSelect && term.operands[0] == condition;
    return is_same_test ? term.operands[side] : id;
  };
  if_true = decided(if_true, 1);
  if_false = decided(if_false, 2);
  if (if_true == if_false) return if_true;
  const Term& a = terms_[if_true];
  const Term& b = terms_[if_false];
  if (!a.is_float() && a.is_constant() && b.is_constant()) {
    const Scalar step = loops::Apply(Operation{Op::kSubtract}, a.constant, b.constant);
    return Sum({{condition, step.integer}}, b.constant.integer);
  }
  return Make(
      {.type = Term::Type::kSelect, .kind = a.kind, .operands = {condition, if_true, if_false}});
}

const Table* Terms::TableOf(const ir::Tensor& tensor) {
  std::vector<Scalar> entries(tensor.size());
  for (int64_t k = 0; k < tensor.size(); ++k) entries[k] = tensor.At(k);
  return TableOf(Signed(loops::KindOf(tensor.dtype())), std::move(entries));
}

const Table* Terms::TableOf(Kind kind, std::vector<Scalar> entries) {
  Spend(std::ssize(entries));
  std::string bytes(reinterpret_cast<const char*>(entries.data()), entries.size() * sizeof(Scalar));
  const int direction = DirectionOfEntries(kind, entries);
  return &tables_.try_emplace({kind, std::move(bytes)}, Table{kind, std::move(entries), direction})
              .first->second;
}

TermId Terms::Lookup(const Table* table, TermId index) {
  if (table->direction == 0) Spend(std::ssize(table->entries) / 16);
  return Make(
      {.type = Term::Type::kLookup, .kind = table->kind, .operands = {index}, .table = table});
}

TermId Terms::WithOperands(const Term& term, const TermIds& operands) {
  if (term.type == Term::Type::kSelect) return Select(operands[0], operands[1], operands[2]);
  if (term.type == Term::Type::kLookup) return Lookup(term.table, operands[0]);
  if (term.type == Term::Type::kOperation) return Apply(term.operation, operands);
  std::vector<Addend> addends(operands.size());
  for (size_t k = 0; k < operands.size(); ++k) addends[k] = {operands[k], term.factors[k]};
  return Sum(std::move(addends), term.constant.integer);
}

// The sign of a zero becomes more than that in a divisor, in pow() and in atan2().
bool Terms::NeedsSignOf(const Term& term, size_t operand, bool keeps_sign) {
  if (term.Is(Op::kMath) && term.operands.size() == 2) return true;
  if (term.Is(Op::kMath) && std::string_view(term.operation.function->name) == "exp") return false;
  return keeps_sign || (term.Is(Op::kDivide) && operand == 1);
}

TermId Terms::Loosened(TermId id) { return Loosened(id, false); }

TermId Terms::Loosened(TermId id, bool keeps_sign) {
  const Term& term = terms_[id];
  keeps_sign = keeps_sign && term.is_float() &&
               (term.is_constant() || (term.values.low.real <= 0 && term.values.high.real >= 0));
  if (term.is_float() && !keeps_sign && !term.values.may_be_nan &&
      Reach(term.kind, term.values) == 0) {
    return Real(term.kind, 0);
  }
  if (!term.has_floats || term.is_leaf()) return id;
  const auto known = loosened_.find(std::pair(id, keeps_sign));
  if (known != loosened_.end()) return known->second;
  TermIds operands = term.operands;
  for (size_t k = 0; k < operands.size(); ++k)
    operands[k] = Loosened(operands[k], NeedsSignOf(term, k, keeps_sign));
  is_loose_ = !keeps_sign;
  const absl::Cleanup tighten = [&] { is_loose_ = false; };
  const TermId result = WithOperands(term, operands);
  loosened_.emplace(std::pair(id, keeps_sign), result);
  return result;
}

TermId Terms::Substituted(TermId id, Substitution& replacements) {
  const auto known = replacements.find(id);
  if (known != replacements.end()) return known->second;
  const Term& term = terms_[id];
  TermIds operands = term.operands;
  for (TermId& operand : operands) operand = Substituted(operand, replacements);
  Spend(1);
  const TermId result = operands == term.operands ? id : WithOperands(term, operands);
  replacements.emplace(id, result);
  return result;
}

std::vector<TermId> Terms::Parts(std::span<const TermId> roots,
                                 const absl::flat_hash_set<TermId>& stops) {
  std::vector<TermId> parts;
  absl::flat_hash_set<TermId> seen;
  const auto visit = [&](const auto& self, TermId id) -> void {
    if (!seen.insert(id).second) return;
    if (!stops.contains(id)) {
      for (const TermId operand : terms_[id].operands) self(self, operand);
    }
    parts.push_back(id);
  };
  for (const TermId root : roots) visit(visit, root);
  Spend(std::ssize(parts));
  return parts;
}

}  // namespace regraft::prove
