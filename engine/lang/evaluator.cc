#include "engine/lang/evaluator.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/ir/graph.h"
#include "engine/lang/arithmetic.h"
#include "engine/lang/builtins.h"
#include "engine/lang/list_size.h"
#include "engine/lang/members.h"
#include "engine/lang/tensors.h"
#include "engine/loops/budget.h"

namespace regraft::lang {
namespace {

using Form = Expr::Form;
using loops::Op;

Op ArithmeticOp(Operator op) {
  switch (op) {
    case Operator::kLess:
    case Operator::kGreater:
      return Op::kLess;
    case Operator::kLessOrEqual:
    case Operator::kGreaterOrEqual:
      return Op::kLessOrEqual;
    case Operator::kBitOr:
      return Op::kBitOr;
    case Operator::kBitXor:
      return Op::kBitXor;
    case Operator::kBitAnd:
      return Op::kBitAnd;
    case Operator::kShiftLeft:
      return Op::kShiftLeft;
    case Operator::kShiftRight:
      return Op::kShiftRight;
    case Operator::kAdd:
      return Op::kAdd;
    case Operator::kSubtract:
      return Op::kSubtract;
    case Operator::kMultiply:
      return Op::kMultiply;
    case Operator::kDivide:
      return Op::kDivide;
    default:
      return Op::kRemainder;
  }
}

void RequireArgumentCount(const Expr& call, size_t count, size_t least, size_t most) {
  if (count >= least && count <= most) return;
  throw Error(absl::StrCat("`", call.name, "` cannot take ",
                           Counted(static_cast<int64_t>(count), "argument"), "."));
}

}  // namespace

Evaluator::Binding& Evaluator::NewBinding(const std::string& name) {
  constexpr size_t kUsualBindings = 16;
  if (bindings_.empty()) bindings_.reserve(kUsualBindings);
  return bindings_.emplace_back(name);
}

void Evaluator::Bind(const std::string& name, Value value) {
  NewBinding(name).value = std::move(value);
}

void Evaluator::BindTensor(const std::string& name, ir::Value* value) {
  // Open dimensions are numbered in the order in which the stage meets them.
  if (value != nullptr && value->type.is_fixed()) {
    NewBinding(name).unread_tensor = value;
  } else {
    Bind(name, stage_.TensorOf(name, value));
  }
}

void Evaluator::Defer(const std::string& name, const Expr& expr) {
  NewBinding(name).deferred = &expr;
}

size_t Evaluator::Find(const std::string& name) const {
  for (size_t k = bindings_.size(); k > frame_.first_local; --k) {
    if (bindings_[k - 1].name == name) return k - 1;
  }
  for (size_t k = frame_.globals; k > 0; --k) {
    if (bindings_[k - 1].name == name) return k - 1;
  }
  throw Error(absl::StrCat("`", name, "` has no value here."));
}

Value Evaluator::Lookup(const std::string& name) {
  const size_t index = Find(name);
  return index < recording_.first_own ? RecordRead(name) : ValueAt(index);
}

Value Evaluator::ValueAt(size_t index) {
  if (ir::Value* tensor = std::exchange(bindings_[index].unread_tensor, nullptr)) {
    bindings_[index].value = stage_.TensorOf(bindings_[index].name, tensor);
  }
  const Expr* deferred = bindings_[index].deferred;
  if (deferred == nullptr) return bindings_[index].value;
  Value value;
  loops::Block code = stage_.builder().Capture(
      [&] { value = InFrame(index, [&] { return Evaluate(*deferred); }); });
  // Staged variables and checks exist only in the block that is being written.
  if (value.is_known() && code.empty()) {
    bindings_[index].value = value;
    bindings_[index].deferred = nullptr;
  }
  stage_.builder().Append(std::move(code));
  return value;
}

Value Evaluator::InFrame(size_t globals, const std::function<Value()>& evaluate) {
  const Frame outer = std::exchange(frame_, {bindings_.size(), globals});
  const absl::Cleanup leave = [&] { bindings_.resize(std::exchange(frame_, outer).first_local); };
  return evaluate();
}

void Evaluator::Scoped(const Body& body) {
  const absl::Cleanup leave = [this, size = bindings_.size()] { bindings_.resize(size); };
  body();
}

void Evaluator::CountStep() {
  if (++steps_ <= limits::kEvaluationSteps) return;
  throw loops::TooMuchWork(absl::StrCat("This takes more than the limit of ",
                                        limits::kEvaluationSteps, " steps to evaluate."),
                           "", limits::kBudgetSteps);
}

Value Evaluator::Evaluate(const Expr& expr) {
  try {
    CountStep();
    Value value = Dispatch(expr);
    if (expr.form != Form::kName) steps_ += StepsThrough(value);
    return value;
  } catch (const Refusal&) {
    throw;
  } catch (Error& error) {
    error.Locate(expr.span.Where(), "evaluation");
    throw;
  }
}

Value Evaluator::Dispatch(const Expr& expr) {
  const auto operand = [&](size_t k) {
    return expr.operands[k] ? Evaluate(*expr.operands[k]) : Value();
  };
  switch (expr.form) {
    case Form::kLiteral:
      return expr.literal;
    case Form::kName:
      return Lookup(expr.name);
    case Form::kList:
      return Value::Of(Items(expr.operands, 0));
    case Form::kComprehension:
      return Comprehension(expr);
    case Form::kFold:
      return Carry(expr);
    case Form::kSequence:
      return Sequence(expr);
    case Form::kUnary:
      return Unary(expr);
    case Form::kBinary:
      return Binary(expr);
    case Form::kChoice:
      return stage_.Choose(operand(0), [&] { return operand(1); }, [&] { return operand(2); });
    case Form::kElse:
      return Else(expr);
    case Form::kMember:
      return ReadMember(stage_, operand(0), expr.name);
    case Form::kIndex:
      return Index(expr);
    case Form::kSlice: {
      const List parts = {operand(0), operand(1), operand(2)};
      return SliceList(parts[0].AsList(), parts[1], parts[2]);
    }
    case Form::kCall:
      return Call(expr);
    case Form::kReduction:
      return RunLoops(expr);
    case Form::kBlock:
      return Block(expr);
    case Form::kText:
      return Text(expr);
    default:
      throw Error("`...` belongs in a list, an index or a call.");
  }
}

List Evaluator::Items(const std::vector<ExprPtr>& items, size_t first) {
  List values;
  values.reserve(items.size() - first);
  for (size_t k = first; k < items.size(); ++k) {
    if (items[k]->form != Form::kSpread) {
      values.push_back(Evaluate(*items[k]));
      continue;
    }
    const Value list = Evaluate(*items[k]->operands[0]);
    RequireListLength(std::ssize(values) + std::ssize(list.AsList()));
    values.insert(values.end(), list.AsList().begin(), list.AsList().end());
  }
  return values;
}

Value Evaluator::Unary(const Expr& expr) {
  const Value operand = Evaluate(*expr.operands[0]);
  if (expr.op == Operator::kInvert) {
    return lang::Binary(stage_, Op::kBitXor, operand, Value::Int(-1));
  }
  return lang::Unary(expr.op == Operator::kNot ? Op::kNot : Op::kNegate, operand);
}

Value Evaluator::Binary(const Expr& expr) {
  const Value a = Evaluate(*expr.operands[0]);
  if (expr.op == Operator::kAnd || expr.op == Operator::kOr) {
    const bool is_and = expr.op == Operator::kAnd;
    if (a.is_known()) return a.AsBool() == is_and ? Evaluate(*expr.operands[1]) : a;
    Value b;
    loops::Block code = stage_.CaptureConditional([&] { b = Evaluate(*expr.operands[1]); });
    if (code.empty()) return lang::Binary(stage_, is_and ? Op::kAnd : Op::kOr, a, b);
    return stage_.Choose(
        is_and ? a : lang::Unary(Op::kNot, a),
        [&] {
          stage_.builder().Append(std::move(code));
          return b;
        },
        [&] { return Value::Bool(!is_and); });
  }
  const Value b = Evaluate(*expr.operands[1]);
  steps_ += StepsThrough(a) + StepsThrough(b);
  switch (expr.op) {
    case Operator::kEqual:
      return Equal(stage_, a, b);
    case Operator::kNotEqual:
      if (a.is_number() && b.is_number()) return lang::Binary(stage_, Op::kNotEqual, a, b);
      return lang::Unary(Op::kNot, Equal(stage_, a, b));
    case Operator::kIn:
    case Operator::kNotIn: {
      const Value item = stage_.Let("item", a);
      List hits;
      for (const Value& element : b.AsList()) hits.push_back(Equal(stage_, item, element));
      const Value found = Fold(stage_, Op::kOr, hits);
      return expr.op == Operator::kIn ? found : lang::Unary(Op::kNot, found);
    }
    case Operator::kGreater:
    case Operator::kGreaterOrEqual:
      return lang::Binary(stage_, ArithmeticOp(expr.op), b, a);
    default:
      return lang::Binary(stage_, ArithmeticOp(expr.op), a, b);
  }
}

Value Evaluator::Else(const Expr& expr) {
  const Expr& first = *expr.operands[0];
  const auto fallback = [&] { return Evaluate(*expr.operands[1]); };
  if (first.form != Form::kIndex) {
    const Value value = Evaluate(first);
    return value.is_none() ? fallback() : value;
  }
  const Value base = Evaluate(*first.operands[0]);
  if (base.is_none()) return fallback();
  const Value index = stage_.Let("at", Value::Of(Items(first.operands, 1)));
  if (base.is_list()) {
    const TensorValue row{.name = "list", .shape = {Value::Int(std::ssize(base.AsList()))}};
    const auto read = [&] {
      const Value element = ReadList(stage_, "table", base, index.AsList()[0]);
      return element.is_none() ? fallback() : element;
    };
    return stage_.Choose(Inside(stage_, row, index.AsList()), read, fallback);
  }
  const TensorValue& tensor = base.AsTensor();
  return stage_.Choose(
      Inside(stage_, tensor, index.AsList()),
      [&] { return ReadElement(stage_, tensor, index.AsList(), true); }, fallback);
}

Value Evaluator::Index(const Expr& expr) {
  const Expr& base_expr = *expr.operands[0];
  const Value base = Evaluate(base_expr);
  const List index = Items(expr.operands, 1);
  if (!base.is_list()) return ReadElement(stage_, base.AsTensor(), index);
  if (index.size() != 1) throw Error("A list takes one index.");
  return ReadList(stage_, base_expr.name.empty() ? "table" : base_expr.name, base, index[0]);
}

Value Evaluator::Call(const Expr& call) {
  List arguments = Items(call.operands, 0);
  if (call.name != "len") {
    for (const Value& argument : arguments) steps_ += 1 + StepsThrough(argument);
  }
  if (const Builtin* builtin = call.builtin) {
    RequireArgumentCount(call, arguments.size(), builtin->least_arguments,
                         builtin->MostArguments());
    const ir::DType dtype = call.dtype ? Evaluate(*call.dtype).AsDType() : ir::DType();
    return builtin->evaluate({stage_, arguments, dtype});
  }
  if (call.function == nullptr) return CallOperator(call, std::move(arguments));

  const std::vector<Function::Parameter>& parameters = call.function->parameters;
  RequireArgumentCount(call, arguments.size(), parameters.size(), parameters.size());
  if (call.function->is_record())
    return Value::Of(lang::Record{call.function, std::move(arguments)});
  return InFrame(0, [&] {
    for (size_t k = 0; k < parameters.size(); ++k) {
      Bind(parameters[k].name, stage_.Let(parameters[k].name, arguments[k]));
    }
    return Evaluate(*call.function->body);
  });
}

Value Evaluator::CallOperator(const Expr& call, List inputs) {
  if (recording_.recipe != nullptr) RefuseWhileRecording();
  const ir::Signature* op = call.graph_operator;
  if (op == nullptr) {
    const Value node = inputs.empty() ? Value() : inputs[0];
    if (node.node() == nullptr || node.node()->op == nullptr) node.Expected("a node");
    op = node.node()->op;
    inputs.erase(inputs.begin());
  }
  // Those that are spelt out come last, and so win.
  NamedValues attributes;
  for (const NamedArgument& argument : call.named) {
    const Value value = Evaluate(*argument.value);
    if (argument.name.empty()) {
      const NamedValues& more = value.AsNamedValues();
      attributes.insert(attributes.begin(), more.begin(), more.end());
    } else {
      attributes.emplace_back(argument.name, value);
    }
  }
  return call_operator_(*op, inputs, attributes);
}

Value Evaluator::Text(const Expr& expr) {
  std::string text;
  // What the message needs is not part of the program.
  stage_.CaptureConditional([&] {
    for (const ExprPtr& part : expr.operands) {
      const Value value = Evaluate(*part);
      if (!value.is_string()) {
        text += value.ToString();
      } else if (part->form == Form::kLiteral) {
        text += value.AsString();
      } else {
        // A function's sentence may run over several lines.
        text += Printable(absl::StrReplaceAll(value.AsString(), {{"\n", " "}}));
      }
    }
  });
  absl::RemoveExtraAsciiWhitespace(&text);
  std::ranges::replace(text, '\n', ' ');
  return Value::Of(std::move(text));
}

std::string Evaluator::Explain(const Expr& condition) {
  const std::vector<ExprPtr>& operands = condition.operands;
  if (condition.form == Form::kBlock) {
    return condition.statements.empty() && !operands.empty() ? Explain(*operands[0]) : "";
  }
  std::vector<std::string> facts;
  if (condition.form == Form::kBinary && condition.op == Operator::kAnd) {
    const Value first = Evaluate(*operands[0]);
    return Explain(*operands[first.is_known() && first.AsBool() ? 1 : 0]);
  }
  if (condition.form == Form::kBinary && condition.op == Operator::kOr) {
    const Value first = Evaluate(*operands[0]);
    facts = {Explain(*operands[0]), first.is_known() ? Explain(*operands[1]) : ""};
  } else if (condition.builtin != nullptr && condition.name == "all") {
    return Explain(*operands[0]);
  } else if (condition.form == Form::kBinary && IsComparison(condition.op)) {
    for (const ExprPtr& side : operands) {
      const std::string code = side->span.Text();
      const std::string value = Evaluate(*side).ToString();
      if (side->form != Form::kLiteral && code != value)
        facts.push_back(absl::StrCat(code, " is ", value));
    }
  }
  std::erase(facts, "");
  facts.erase(std::unique(facts.begin(), facts.end()), facts.end());
  return absl::StrJoin(facts, ", ");
}

}  // namespace regraft::lang
