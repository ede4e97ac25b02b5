// The evaluator's loops and statements.

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/lang/arithmetic.h"
#include "engine/lang/evaluator.h"
#include "engine/lang/members.h"
#include "engine/lang/tensors.h"

namespace regraft::lang {
namespace {

using loops::Op;

// float16 is computed on as float32.
ir::DType VariableType(ir::DType dtype) { return dtype == ir::kFloat16 ? ir::kFloat32 : dtype; }

loops::VariablePtr NewVariable(Stage& stage, const std::string& name, ir::DType dtype) {
  return stage.builder().NewVariable(name, loops::KindOf(dtype), loops::Range::Of(dtype), true);
}

// An integer wraps. A float goes into an integer only if the code says how.
loops::ExprPtr ForVariable(Stage& stage, const Value& value, ir::DType dtype) {
  const Narrowing narrowing = IsFloat(CommonKind({value})) ? Narrowing::kMustFit : Narrowing::kWrap;
  return ToExpr(Convert(stage, value, dtype, narrowing), loops::KindOf(dtype));
}

Value Identity(Stage& stage, Op op, ir::DType dtype) {
  if (op == Op::kAdd || op == Op::kMultiply) return Value::Int(op == Op::kAdd ? 0 : 1);
  if (!dtype.is_float()) return ReadMember(stage, Value::Of(dtype), op == Op::kMin ? "max" : "min");
  const double infinity = std::numeric_limits<double>::infinity();
  return Value::Of(Real{op == Op::kMin ? infinity : -infinity});
}

// The names of a pack's counters: p0, p1, ...
void AppendNames(std::vector<std::string>& names, const std::string& pack, size_t count) {
  for (size_t k = 0; k < count; ++k) names.push_back(count == 1 ? pack : absl::StrCat(pack, k));
}

List Part(const List& list, size_t first, size_t count) {
  const auto begin = list.begin() + static_cast<ptrdiff_t>(first);
  return {begin, begin + static_cast<ptrdiff_t>(count)};
}

// Gives a table the name that the code gives it.
Value Named(const std::string& name, const Value& value) {
  if (!value.is_tensor() || value.AsTensor().name != "table") return value;
  TensorValue tensor = value.AsTensor();
  tensor.name = name;
  return Value::Of(std::move(tensor));
}

}  // namespace

Value Evaluator::Block(const Expr& block) {
  if (block.statements.empty())
    return block.operands.empty() ? Value() : Evaluate(*block.operands[0]);
  const auto evaluate = [&] {
    Value result;
    Scoped([&] {
      for (const Statement& statement : block.statements) Run(statement);
      if (!block.operands.empty()) result = Evaluate(*block.operands[0]);
    });
    return result;
  };
  const auto is_simple = [](const Statement& statement) {
    return statement.form != Statement::Form::kVar && statement.form != Statement::Form::kFor;
  };
  return std::ranges::all_of(block.statements, is_simple) ? evaluate()
                                                          : stage_.RunIfClosed(evaluate);
}

Value Evaluator::Comprehension(const Expr& expr) {
  List elements;
  ForEach(expr.binders, 0, true, [&] {
    if (expr.operands.size() > 1 && !Evaluate(*expr.operands[1]).AsBool()) return;
    const List more = Items({expr.operands[0]}, 0);
    elements.insert(elements.end(), more.begin(), more.end());
    RequireListLength(std::ssize(elements));
  });
  return Value::Of(std::move(elements));
}

Value Evaluator::Reduction(const Expr& expr) {
  const Op op = expr.name == "sum"       ? Op::kAdd
                : expr.name == "product" ? Op::kMultiply
                : expr.name == "min"     ? Op::kMin
                                         : Op::kMax;
  const ir::DType dtype = VariableType(Evaluate(*expr.dtype).AsDType());
  const std::string name = op == Op::kMin ? "least" : op == Op::kMax ? "most" : expr.name;
  const loops::VariablePtr total = NewVariable(stage_, name, dtype);
  loops::Builder& builder = stage_.builder();
  builder.Declare(total, ForVariable(stage_, Identity(stage_, op, dtype), dtype));

  // Each term is first assigned as it is: whether a sum can wrap shows only after the last.
  double lowest_sum = 0;
  double highest_sum = 0;
  const absl::Cleanup restore = [this, outer = std::exchange(turns_, 1)] { turns_ = outer; };
  loops::Block code = builder.Capture([&] {
    ForEach(expr.binders, 0, false, [&] {
      const Value term = Evaluate(*expr.operands[0]);
      const loops::ExprPtr value =
          op == Op::kMin || op == Op::kMax
              ? ToExpr(Convert(stage_, term, dtype, Narrowing::kMustFit), total->kind)
              : ForVariable(stage_, term, dtype);
      lowest_sum += turns_ * static_cast<double>(std::min<int64_t>(value->range.low, 0));
      highest_sum += turns_ * static_cast<double>(std::max<int64_t>(value->range.high, 0));
      builder.Assign(total, value);
    });
  });

  // Doubles count exactly up to 2^53.
  const bool cannot_wrap = op == Op::kAdd && total->kind == loops::Kind::kInt &&
                           lowest_sum >= std::max(-0x1p52, static_cast<double>(dtype.Lowest())) &&
                           highest_sum <= std::min(0x1p52, static_cast<double>(dtype.Highest()));
  if (cannot_wrap) {
    total->range = {static_cast<int64_t>(lowest_sum), static_cast<int64_t>(highest_sum)};
  }
  loops::ForEachStatement(code, [&](loops::Statement& statement) {
    if (statement.type != loops::Statement::Type::kAssign || statement.variable != total) return;
    const loops::ExprPtr next = loops::Binary(op, loops::Read(total), statement.value);
    statement.value = cannot_wrap ? loops::Assume(next, total->range)
                                  : ForVariable(stage_, Value::Of(next), dtype);
  });
  builder.Append(std::move(code));
  return Value::Of(loops::Read(total));
}

Value Evaluator::Tabulate(const Expr& expr) {
  List shape;
  std::vector<std::string> names;
  std::vector<size_t> widths;
  for (const Binder& binder : expr.binders) {
    const Value limit = Evaluate(*binder.limit);
    const List sizes = binder.form == Binder::Form::kPack ? limit.AsList() : List{limit};
    shape.insert(shape.end(), sizes.begin(), sizes.end());
    AppendNames(names, binder.name, sizes.size());
    widths.push_back(sizes.size());
  }
  TensorValue tensor = NewLocalTensor(stage_, "table", Evaluate(*expr.dtype).AsDType(), shape);
  List counters;
  CountAll(names, tensor.shape, false, counters, [&](const List& index) {
    size_t axis = 0;
    for (size_t k = 0; k < widths.size(); axis += widths[k++]) {
      const bool is_pack = expr.binders[k].form == Binder::Form::kPack;
      Bind(expr.binders[k].name, is_pack ? Value::Of(Part(index, axis, widths[k])) : index[axis]);
    }
    WriteElement(stage_, tensor, index, Evaluate(*expr.operands[0]));
  });
  tensor.is_writable = false;
  return Value::Of(std::move(tensor));
}

void Evaluator::ForEach(const std::vector<Binder>& binders, size_t first, bool unroll,
                        const Body& body) {
  if (first == binders.size()) {
    body();
    return;
  }
  const Binder& binder = binders[first];
  const Value from = binder.from ? Evaluate(*binder.from) : Value::Int(0);
  const Value limit = Evaluate(*binder.limit);
  const auto turn = [&](const Value& value) {
    Scoped([&] {
      Bind(binder.name, value);
      ForEach(binders, first + 1, unroll, body);
    });
  };
  if (binder.form == Binder::Form::kCount) {
    Count(binder.name, from, limit, unroll, false, turn);
    return;
  }
  const Value list = stage_.Let(binder.name, limit);
  if (binder.form == Binder::Form::kEach) {
    for (const Value& element : list.AsList()) turn(element);
    return;
  }
  std::vector<std::string> names;
  AppendNames(names, binder.name, list.AsList().size());
  List counters;
  CountAll(names, list.AsList(), unroll, counters,
           [&](const List& index) { turn(Value::Of(index)); });
}

void Evaluator::Count(const std::string& name, const Value& from, const Value& to, bool unroll,
                      bool may_break, const std::function<void(const Value&)>& body) {
  if (unroll) {
    for (int64_t k = from.AsInt(); k < to.AsInt(); ++k) {
      if (++steps_ > limits::kEvaluationSteps) throw Error("This list takes too long to make.");
      body(Value::Int(k));
    }
    return;
  }
  const loops::ExprPtr first = ToIndex(from);
  const loops::ExprPtr end = ToIndex(to);
  const double turns = static_cast<double>(end->range.high) - static_cast<double>(first->range.low);
  const absl::Cleanup restore = [this, outer = std::exchange(turns_, turns_ * turns)] {
    turns_ = outer;
  };
  const auto write = [&] {
    stage_.builder().For(name, first, end, may_break,
                         [&](const loops::ExprPtr& counter) { body(Value::Of(counter)); });
  };
  if (!may_break && first->range.high < end->range.low) {
    write();
  } else {
    stage_.builder().Append(stage_.CaptureConditional(write));
  }
}

void Evaluator::CountAll(const std::vector<std::string>& names, const List& sizes, bool unroll,
                         List& index, const IndexedBody& body) {
  const size_t axis = index.size();
  if (axis == sizes.size()) {
    Scoped([&] { body(index); });
    return;
  }
  if (axis > limits::kRank) throw Error("A pack has more indices than a tensor can have axes.");
  Count(names[axis], Value::Int(0), sizes[axis], unroll, false, [&](const Value& counter) {
    index.push_back(counter);
    CountAll(names, sizes, unroll, index, body);
    index.pop_back();
  });
}

void Evaluator::Run(const std::vector<Statement>& statements) {
  Scoped([&] {
    for (const Statement& statement : statements) Run(statement);
  });
}

void Evaluator::Run(const Statement& statement) {
  try {
    switch (statement.form) {
      case Statement::Form::kLet:
        Let(statement);
        break;
      case Statement::Form::kVar:
        Var(statement);
        break;
      case Statement::Form::kAssign:
        Assign(statement);
        break;
      case Statement::Form::kFor:
        For(statement);
        break;
      case Statement::Form::kIf:
        If(statement);
        break;
      case Statement::Form::kRequire:
        stage_.Require(Evaluate(*statement.value),
                       [&] { return Evaluate(*statement.target).AsString(); });
        break;
      case Statement::Form::kCall:
        Evaluate(*statement.value);
        break;
    }
  } catch (const Refusal&) {
    throw;
  } catch (Error& error) {
    error.Locate(statement.span.Where(), "evaluation");
    throw;
  }
}

void Evaluator::Let(const Statement& statement) {
  const std::vector<std::string>& names = statement.names;
  const Value value = Evaluate(*statement.value);
  const List parts = names.size() == 1 ? List{value} : value.AsList();
  if (parts.size() != names.size()) value.Expected(absl::StrCat("a list of ", names.size()));
  for (size_t k = 0; k < names.size(); ++k) {
    Bind(names[k], Named(names[k], stage_.Let(names[k], parts[k])));
  }
}

void Evaluator::Var(const Statement& statement) {
  const std::string& name = statement.names[0];
  const Expr& type = *statement.target;
  const Value initial = Evaluate(*statement.value);
  if (type.form != Expr::Form::kIndex) {
    const ir::DType dtype = VariableType(Evaluate(type).AsDType());
    const loops::VariablePtr variable = NewVariable(stage_, name, dtype);
    stage_.builder().Declare(variable, ForVariable(stage_, initial, dtype));
    bindings_.push_back({name, Value::Of(loops::Read(variable)), nullptr, variable, dtype});
    return;
  }
  const ir::DType dtype = Evaluate(*type.operands[0]).AsDType();
  const TensorValue array = NewLocalTensor(stage_, name, dtype, Items(type.operands, 1));
  const Value fill = stage_.Let("fill", initial);
  std::vector<std::string> names;
  AppendNames(names, "i", array.shape.size());
  List counters;
  CountAll(names, array.shape, false, counters,
           [&](const List& index) { WriteElement(stage_, array, index, fill); });
  Bind(name, Value::Of(array));
}

void Evaluator::For(const Statement& statement) {
  if (!statement.value) {
    ForEach(statement.binders, 0, false, [&] { Run(statement.body); });
    return;
  }
  const Binder& binder = statement.binders[0];
  const Value from = binder.from ? Evaluate(*binder.from) : Value::Int(0);
  Count(binder.name, from, Evaluate(*binder.limit), false, true, [&](const Value& counter) {
    Scoped([&] {
      Bind(binder.name, counter);
      stage_.builder().BreakUnless(ToCondition(Evaluate(*statement.value)));
      Run(statement.body);
    });
  });
}

void Evaluator::If(const Statement& statement) {
  const Value condition = Evaluate(*statement.value);
  if (condition.is_known()) {
    Run(condition.AsBool() ? statement.body : statement.otherwise);
    return;
  }
  loops::Block body = stage_.CaptureConditional([&] { Run(statement.body); });
  loops::Block otherwise = stage_.CaptureConditional([&] { Run(statement.otherwise); });
  stage_.builder().If(ToCondition(condition), std::move(body), std::move(otherwise));
}

void Evaluator::Assign(const Statement& statement) {
  const Expr& target = *statement.target;
  if (target.form == Expr::Form::kName) {
    const Value value = Evaluate(*statement.value);
    const Binding& binding = bindings_[Find(target.name)];
    stage_.builder().Assign(binding.variable, ForVariable(stage_, value, binding.dtype));
    return;
  }
  // An optional output that nothing uses is none, and stores to it are dropped.
  const Expr& base = *target.operands[0];
  const bool sets_size = base.form == Expr::Form::kMember && base.name == "shape";
  const Value tensor = Evaluate(sets_size ? *base.operands[0] : base);
  if (tensor.is_none()) return;
  if (sets_size) {
    SetSize(statement);
  } else {
    Store(statement, tensor.AsTensor());
  }
}

void Evaluator::SetSize(const Statement& statement) {
  const Value size = Evaluate(*statement.target);
  const Value count = stage_.Let("count", Evaluate(*statement.value));
  const loops::VariablePtr variable = ToIndex(size)->variable;
  const auto message = [&] {
    return absl::StrCat("`", statement.span.Text(), "` is out of bounds.");
  };
  if (!variable || !variable->is_mutable) {
    stage_.Require(Equal(stage_, size, count), message);
    return;
  }
  const TensorValue bounds{.shape = {Value::Int(variable->range.high + 1)}};
  stage_.Require(Inside(stage_, bounds, {count}), message);
  stage_.builder().Assign(variable, loops::Assume(ToIndex(count), variable->range));
}

void Evaluator::Store(const Statement& statement, const TensorValue& tensor) {
  struct Item {
    // Empty unless it loops.
    std::string name;
    bool is_pack = false;
    List values;
  };
  const std::vector<ExprPtr>& operands = statement.target->operands;
  std::vector<Item> items;
  size_t axes_given = 0;
  bool has_pack = false;
  for (size_t k = 1; k < operands.size(); ++k) {
    const bool is_spread = operands[k]->form == Expr::Form::kSpread;
    if (statement.is_loop_index[k]) {
      items.push_back({(is_spread ? operands[k]->operands[0] : operands[k])->name, is_spread,
                       List(is_spread ? 0 : 1)});
      has_pack = has_pack || is_spread;
    } else {
      items.push_back({.values = stage_.Let("at", Value::Of(Items({operands[k]}, 0))).AsList()});
    }
    axes_given += items.back().values.size();
  }
  const size_t rank = tensor.shape.size();
  if (axes_given > rank || (axes_given < rank && !has_pack)) {
    throw Error(absl::StrCat("`", tensor.name, "` has ",
                             Counted(std::ssize(tensor.shape), "dimension"), ", but its index has ",
                             axes_given, "."));
  }

  std::vector<std::string> names;
  List sizes;
  size_t axis = 0;
  for (Item& item : items) {
    if (item.is_pack) item.values.resize(rank - axes_given);
    if (!item.name.empty()) {
      AppendNames(names, item.name, item.values.size());
      for (const Value& size : Part(tensor.shape, axis, item.values.size())) sizes.push_back(size);
    }
    axis += item.values.size();
  }

  List counters;
  CountAll(names, sizes, false, counters, [&](const List& loop_index) {
    List index;
    size_t next = 0;
    for (Item& item : items) {
      if (!item.name.empty()) {
        item.values = Part(loop_index, next, item.values.size());
        next += item.values.size();
        Bind(item.name, item.is_pack ? Value::Of(item.values) : item.values[0]);
      }
      index.insert(index.end(), item.values.begin(), item.values.end());
    }
    WriteElement(stage_, tensor, index, Evaluate(*statement.value));
  });
}

}  // namespace regraft::lang
