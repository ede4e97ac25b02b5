#include "tools/prove/terms/symbolic.h"

#include <algorithm>

#include "engine/loops/interpreter.h"

namespace regraft::prove {

using loops::Expr;
using loops::Statement;

void SymbolicMachine::Set(const loops::Variable& variable, TermId value) {
  variables_[&variable] = {CellOf(value), conditions_.size()};
}

Elements& SymbolicMachine::Contents(const loops::Buffer& buffer) {
  const auto [entry, is_new] = buffers_.try_emplace(&buffer);
  if (is_new) {
    terms_.Spend(buffer.size / 4);
    const loops::Buffer one{.dtype = buffer.dtype, .size = 1};
    const Scalar unwritten = ir::LoadElement(one.dtype, loops::Memory().Written(one).data(), 0);
    entry->second.assign(buffer.size, terms_.Constant(loops::KindOf(one.dtype), unwritten));
  }
  return entry->second;
}

SymbolicMachine::Cell SymbolicMachine::CellOf(TermId term) const {
  return terms_[term].is_constant() ? Cell{kKnown, terms_[term].constant} : Cell{term};
}

TermId SymbolicMachine::TermOf(Cell cell, Kind kind) {
  return cell.is_known() ? terms_.Constant(kind, cell.number) : cell.term;
}

SymbolicMachine::Cell SymbolicMachine::Read(const loops::Variable& variable) {
  Slot& slot = variables_.at(&variable);
  if (!slot.addends.empty()) {
    slot.addends.push_back({TermOf(slot.value, Kind::kInt)});
    const TermId total = terms_.Sum(std::exchange(slot.addends, {}));
    slot.value = CellOf(slot.wraps_to ? terms_.Convert(total, *slot.wraps_to) : total);
  }
  return slot.value;
}

SymbolicMachine::Cell SymbolicMachine::Choose(Cell condition, const Expr& if_true,
                                              const Expr& if_false) {
  if (condition.is_known()) return Evaluate(condition.number.integer != 0 ? if_true : if_false);
  const TermId is_false = terms_.Not(condition.term);
  conditions_.push_back(terms_.Not(is_false));
  const TermId first = TermOf(if_true);
  conditions_.back() = is_false;
  const TermId second = TermOf(if_false);
  conditions_.pop_back();
  return CellOf(terms_.Select(condition.term, first, second));
}

SymbolicMachine::Cell SymbolicMachine::Evaluate(const Expr& expr) {
  if (expr.is_constant()) return {kKnown, expr.constant};
  if (expr.op() == Op::kVariable) return Read(*expr.variable);
  terms_.Spend(1);
  const Expr& first = *expr.operands.front();
  const Expr& last = *expr.operands.back();
  const Cell a = Evaluate(first);
  if (expr.op() == Op::kLoad) return Load(*expr.buffer, a);
  if (expr.op() == Op::kSelect) return Choose(a, *expr.operands[1], last);

  const bool is_lazy = expr.op() == Op::kAnd || expr.op() == Op::kOr;
  if (is_lazy && a.is_known())
    return (a.number.integer != 0) == (expr.op() == Op::kAnd) ? Evaluate(last) : a;
  if (is_lazy) conditions_.push_back(expr.op() == Op::kAnd ? a.term : terms_.Not(a.term));
  const Cell b = expr.operands.size() > 1 ? Evaluate(last) : a;
  if (is_lazy) conditions_.pop_back();
  if (a.is_known() && b.is_known())
    return {kKnown, loops::Apply(expr.operation, a.number, b.number)};
  TermIds operands = {TermOf(a, first.kind)};
  if (expr.operands.size() > 1) operands.push_back(TermOf(b, last.kind));
  return CellOf(terms_.Apply(expr.operation, operands));
}

TermId SymbolicMachine::Reached(size_t level) {
  TermId all = true_;
  for (size_t k = level; k < conditions_.size(); ++k) {
    if (conditions_[k] != true_) all = terms_.Apply(Op::kAnd, all, conditions_[k]);
  }
  return all;
}

void SymbolicMachine::Check(TermId truth) {
  if (truth == true_) return;
  const TermId check = terms_.Apply(Op::kOr, terms_.Not(Reached(0)), truth);
  if (check != true_) checks_.push_back(check);
}

Range SymbolicMachine::Confine(const loops::Buffer& buffer, Cell index) {
  const Range range = index.is_known() ? Range{index.number.integer, index.number.integer}
                                       : terms_[index.term].range();
  if (range.Within({0, buffer.size - 1})) return range;
  const TermId term = TermOf(index, Kind::kInt);
  Check(terms_.Apply(Op::kLessOrEqual, false_, term));
  Check(terms_.Apply(Op::kLess, term, terms_.Integer(buffer.size)));
  return {std::max<int64_t>(range.low, 0), std::min(range.high, buffer.size - 1)};
}

SymbolicMachine::Cell SymbolicMachine::Load(const loops::Buffer& buffer, Cell index) {
  const Range range = Confine(buffer, index);
  if (range.low > range.high) return {};
  if (buffer.constant) {
    if (range.low == range.high) return {kKnown, buffer.constant->At(range.low)};
    const Table*& table = tables_[&buffer];
    if (table == nullptr) table = terms_.TableOf(*buffer.constant);
    return CellOf(terms_.Lookup(table, index.term));
  }
  const Elements& elements = Contents(buffer);
  TermId picked = elements[range.low];
  for (int64_t k = range.low + 1; k <= range.high; ++k) {
    picked =
        terms_.Select(terms_.Apply(Op::kEqual, index.term, terms_.Integer(k)), elements[k], picked);
  }
  return CellOf(picked);
}

void SymbolicMachine::Store(const Statement& statement) {
  const loops::Buffer& buffer = *statement.buffer;
  const ir::DType dtype = buffer.dtype;
  const Cell index = Evaluate(*statement.index);
  TermId value = terms_.Convert(
      TermOf(*statement.value),
      dtype.is_float() ? dtype : ir::DType::Int(8 * dtype.bytes(), dtype.is_signed()));
  if (dtype.is_bool()) value = terms_.Apply(Op::kNotEqual, value, false_);
  const Range range = Confine(buffer, index);
  const TermId reached = Reached(0);
  Elements& elements = Contents(buffer);
  for (int64_t k = range.low; k <= range.high; ++k) {
    const TermId is_stored =
        index.is_known() ? reached
                         : terms_.Apply(Op::kAnd, reached,
                                        terms_.Apply(Op::kEqual, index.term, terms_.Integer(k)));
    elements[k] = terms_.Select(is_stored, value, elements[k]);
  }
}

// Takes `total = total + addend`, with or without a wrap around it.
bool SymbolicMachine::Accumulate(const Statement& assignment, Slot& slot) {
  const Expr* sum = assignment.value.get();
  std::optional<ir::DType> wraps_to;
  if (sum->op() == Op::kConvert && sum->kind == Kind::kInt) {
    wraps_to = sum->operation.dtype;
    sum = sum->operands[0].get();
  }
  if (sum->op() != Op::kAdd || sum->kind != Kind::kInt || sum->operands[0]->op() != Op::kVariable ||
      sum->operands[0]->variable != assignment.variable) {
    return false;
  }
  const TermId addend = TermOf(*sum->operands[1]);
  if (wraps_to != slot.wraps_to) Read(*assignment.variable);
  slot.wraps_to = wraps_to;
  slot.addends.push_back({addend});
  return true;
}

void SymbolicMachine::Assign(const Statement& statement) {
  const loops::Variable& variable = *statement.variable;
  Slot& slot = variables_.at(&variable);
  const TermId reached = Reached(slot.level);
  if (reached == true_ && Accumulate(statement, slot)) return;
  Cell value = Evaluate(*statement.value);
  if (reached != true_) {
    const TermId old = TermOf(Read(variable), variable.kind);
    value = CellOf(terms_.Select(reached, TermOf(value, variable.kind), old));
  }
  slot.value = value;
  slot.addends.clear();
}

void SymbolicMachine::Loop(const Statement& statement) {
  const Cell end = Evaluate(*statement.value);
  Cell counter = Evaluate(*statement.index);
  const size_t level = conditions_.size();
  loops_.push_back(level);
  conditions_.push_back(true_);
  for (;;) {
    terms_.Spend(1);
    if (!counter.is_known() || !end.is_known()) {
      const TermId is_below =
          terms_.Apply(Op::kLess, TermOf(counter, Kind::kInt), TermOf(end, Kind::kInt));
      conditions_[level] = terms_.Apply(Op::kAnd, conditions_[level], is_below);
    } else if (counter.number.integer >= end.number.integer) {
      break;
    }
    if (HasLeftLoop()) break;
    variables_[statement.variable.get()] = {counter, level + 1};
    Run(statement.body);
    counter = counter.is_known() ? Cell{kKnown, {counter.number.integer + 1}}
                                 : CellOf(terms_.Sum({{counter.term}}, 1));
  }
  conditions_.pop_back();
  loops_.pop_back();
}

bool SymbolicMachine::HasLeftLoop() const {
  return !loops_.empty() && conditions_[loops_.back()] == false_;
}

void SymbolicMachine::RunUnder(TermId condition, const loops::Block& block) {
  conditions_.push_back(condition);
  Run(block);
  conditions_.pop_back();
}

void SymbolicMachine::Run(const loops::Block& block) {
  for (const Statement& statement : block) {
    if (HasLeftLoop()) return;
    Run(statement);
  }
}

void SymbolicMachine::Run(const Statement& statement) {
  switch (statement.type) {
    case Statement::Type::kDeclare: {
      const Cell value = Evaluate(*statement.value);
      variables_[statement.variable.get()] = {value, conditions_.size()};
      return;
    }
    case Statement::Type::kAssign:
      Assign(statement);
      return;
    case Statement::Type::kStore:
      Store(statement);
      return;
    case Statement::Type::kFor:
      Loop(statement);
      return;
    case Statement::Type::kIf: {
      const Cell condition = Evaluate(*statement.value);
      if (condition.is_known()) {
        Run(condition.number.integer != 0 ? statement.body : statement.otherwise);
        return;
      }
      const TermId is_false = terms_.Not(condition.term);
      RunUnder(terms_.Not(is_false), statement.body);
      RunUnder(is_false, statement.otherwise);
      return;
    }
    case Statement::Type::kBreak: {
      const size_t level = loops_.back();
      conditions_[level] =
          terms_.Apply(Op::kAnd, conditions_[level], terms_.Not(Reached(level + 1)));
      return;
    }
    case Statement::Type::kRequire:
      Check(terms_.Apply(Op::kNotEqual, TermOf(*statement.value), false_));
      return;
    case Statement::Type::kCall:
    case Statement::Type::kArgument:
      throw OutOfReach("It calls a kernel.");
  }
}

}  // namespace regraft::prove
