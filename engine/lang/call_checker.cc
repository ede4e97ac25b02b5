#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/lang/builtins.h"
#include "engine/lang/checker.h"
#include "engine/lang/parser.h"

namespace regraft::lang {
namespace {

bool Spreads(const Expr& call) {
  return std::ranges::any_of(call.operands,
                             [](const ExprPtr& item) { return item->form == Expr::Form::kSpread; });
}

void RequireCount(const Expr& call, size_t least, size_t most, const std::string& noun) {
  const size_t count = call.operands.size();
  if (count >= least && count <= most) return;
  const auto wanted = static_cast<int64_t>(count < least ? least : most);
  throw Error(call.span.Where(), "argument-count",
              absl::StrCat("`", call.name, "` takes ",
                           least == most   ? ""
                           : count < least ? "at least "
                                           : "at most ",
                           Counted(wanted, noun), ", not ", count, "."));
}

void RefuseNamedArguments(const Expr& call) {
  if (call.named.empty()) return;
  throw Error(call.named[0].span.Where(), "argument-count",
              absl::StrCat("`", call.name, "` takes no named arguments."));
}

}  // namespace

Type Checker::Call(Expr& call) {
  if (Function* function = definitions_.FindFunction(call.name, call.span)) {
    if (!call.dtype) return FunctionCall(call, *function);
  }
  call.builtin = FindBuiltin(call.name);
  if (call.builtin != nullptr) return BuiltinCall(call);
  call.graph_operator = definitions_.FindOperator(call.name, call.span);
  if (call.graph_operator != nullptr || call.name == "apply") return OperatorCall(call);

  std::vector<std::string> names = BuiltinNames();
  for (const std::string& name : definitions_.FunctionNames()) names.push_back(name);
  if (allows_operators_) {
    for (const std::string& name : definitions_.OperatorNames()) names.push_back(name);
  }
  throw Error(call.span.Where(), allows_operators_ ? "unknown-operator" : "unknown-function",
              absl::StrCat("There is no ", allows_operators_ ? "operator or " : "", "function `",
                           call.name, "`."),
              DidYouMean(call.name, names));
}

Type Checker::BuiltinCall(Expr& call) {
  const Builtin& builtin = *call.builtin;
  RefuseNamedArguments(call);
  if (builtin.takes_dtype) {
    if (!call.dtype) {
      throw Error(call.span.Where(), "syntax", absl::StrCat("`", call.name, "` needs a dtype."),
                  absl::StrCat("Write `", call.name, "<int32>(...)`, for example."));
    }
    Check(*call.dtype, kDTypeType);
  }
  if (Spreads(call)) {
    Items(call.operands, 0);
    return kAnyType;
  }
  RequireCount(call, builtin.least_arguments, builtin.MostArguments(), "argument");
  std::vector<Type> types;
  for (const ExprPtr& argument : call.operands) {
    const Type wanted = builtin.parameters[std::min(types.size(), builtin.parameters.size() - 1)];
    const Type type = Check(*argument);
    RequireType(argument->span, type, builtin.maps_lists ? Type{wanted.kind, type.depth} : wanted);
    types.push_back(type);
  }
  return builtin.result(types);
}

Type Checker::FunctionCall(Expr& call, Function& function) {
  RefuseNamedArguments(call);
  if (function.is_being_checked) {
    throw Error(
        call.span.Where(), "recursion",
        absl::StrCat("`", call.name, "` calls itself, directly or through another function."),
        "Use a `for` loop.");
  }
  call.function = &function;
  if (Spreads(call)) {
    Items(call.operands, 0);
  } else {
    RequireCount(call, function.parameters.size(), function.parameters.size(), "argument");
    for (size_t k = 0; k < call.operands.size(); ++k) {
      Check(*call.operands[k], function.parameters[k].type);
    }
  }
  return CheckFunction(function);
}

Type Checker::CheckFunction(Function& function) {
  if (function.result) return *function.result;
  function.is_being_checked = true;
  // A mistake in it is reported once, and not again for each caller.
  function.result = kAnyType;
  const absl::Cleanup done = [&] { function.is_being_checked = false; };
  Checker inner(definitions_);
  for (const Function::Parameter& parameter : function.parameters) {
    inner.Declare(parameter.name, parameter.type);
  }
  // A body with a mistake is dropped, since loading goes on and may evaluate a call.
  const ExprPtr body = std::exchange(function.body, MakeLiteral(Value(), function.span));
  function.result = inner.Check(*body);
  function.body = body;
  return *function.result;
}

Type Checker::OperatorCall(Expr& call) {
  if (!allows_operators_) {
    throw Error(call.span.Where(), "misplaced-operator",
                absl::StrCat("`", call.name, "` makes a node, so it can be called only in a ",
                             "`rewrite`, an `expand` or a test's `graph`."));
  }
  if (std::ranges::count(symbols_, Access::kVariable, &Symbol::access) > 0) {
    throw Error(
        call.span.Where(), "misplaced-operator",
        "A `var` has no value until its block ends, so an operator cannot be called beside one.",
        "Work the value out in a block of its own: `let n = { var ...; n }`.");
  }
  const ir::Signature* op = call.graph_operator;
  if (op == nullptr) {
    RequireCount(call, 1, SIZE_MAX, "argument");
    Check(*call.operands[0], kNodeType);
  } else if (!Spreads(call)) {
    const auto is_needed = [](const ir::Signature::Operand& input) { return !input.is_optional; };
    RequireCount(call, std::ranges::count_if(op->inputs, is_needed),
                 op->has_variadic_input() ? SIZE_MAX : op->inputs.size(), "input");
  }
  for (size_t k = op == nullptr ? 1 : 0; k < call.operands.size(); ++k) {
    const Type type = Check(*call.operands[k]);
    if (!kNumberType.Admits(type)) RequireType(call.operands[k]->span, type, kTensorType);
  }

  for (NamedArgument& argument : call.named) {
    const int index = op == nullptr ? -1 : IndexOfName(op->attributes, argument.name);
    if (argument.name.empty() || argument.name == "quant") {
      Check(*argument.value, argument.name.empty() ? kAttributesType : kQuantType);
    } else if (op == nullptr || index >= 0) {
      Check(*argument.value, op == nullptr ? kAnyType : Type::Of(op->attributes[index].type));
    } else {
      throw Error(argument.span.Where(), "unknown-attribute",
                  absl::StrCat("`", op->name, "` has no attribute `", argument.name, "`."),
                  SuggestOneOf(argument.name, NamesOf(op->attributes)));
    }
  }
  return op == nullptr ? kAnyType : op->gives_one_tensor() ? kTensorType : kTensorType.ListOf();
}

}  // namespace regraft::lang
