#include "engine/semantics/scope.h"

#include "absl/strings/str_cat.h"

namespace regraft::semantics {

void BindOperands(lang::Evaluator& evaluator, const std::vector<ir::Signature::Operand>& operands,
                  const lang::List& tensors) {
  auto next = tensors.begin();
  for (const ir::Signature::Operand& operand : operands) {
    if (operand.is_variadic) {
      evaluator.Bind(operand.name, lang::Value::Of(lang::List(next, tensors.end())));
    } else {
      evaluator.Bind(operand.name, next == tensors.end() ? lang::Value() : *next++);
    }
  }
}

void BindInputs(lang::Evaluator& evaluator, const rules::Operator& op,
                const std::vector<ir::Value*>& inputs) {
  lang::List tensors(inputs.size());
  for (size_t k = 0; k < inputs.size(); ++k) {
    tensors[k] = evaluator.stage().TensorOf(op.InputAt(k).name, inputs[k]);
  }
  BindOperands(evaluator, op.inputs, tensors);
}

void BindAttributesAndLets(lang::Evaluator& evaluator, const ir::Node& node) {
  const rules::Operator& op = rules::OperatorOf(node);
  for (size_t k = 0; k < op.attributes.size(); ++k) {
    evaluator.Bind(op.attributes[k].name, lang::Value::OfAttribute(node.attributes[k]));
  }
  DeferAll(evaluator, op.lets);
}

void DeferAll(lang::Evaluator& evaluator, const std::vector<rules::NamedCode>& lets) {
  for (const rules::NamedCode& let : lets) evaluator.Defer(let.name, *let.code);
}

void RequireAll(lang::Evaluator& evaluator, const std::vector<rules::Guard>& guards) {
  for (const rules::Guard& guard : guards) {
    const lang::Value holds = evaluator.Evaluate(*guard.condition);
    evaluator.stage().Require(holds, [&] {
      return holds.is_known() ? Objection(evaluator, guard)
                              : evaluator.Evaluate(*guard.because).AsString();
    });
  }
}

bool HasUndecidedChecks(lang::Evaluator& evaluator) {
  return loops::Program::From(evaluator.stage().builder().Take()).can_fail;
}

bool Holds(lang::Evaluator& evaluator, const rules::Guard& guard) {
  try {
    const lang::Value holds = evaluator.Evaluate(*guard.condition);
    return !HasUndecidedChecks(evaluator) && holds.is_known() && holds.AsBool();
  } catch (const Refusal&) {
    return false;
  } catch (Error& error) {
    error.Locate(guard.condition->span.Where(), "evaluation");
    throw;
  }
}

std::string Objection(lang::Evaluator& evaluator, const rules::Guard& guard) {
  std::string sentence = guard.because->span.Text();
  std::string facts;
  try {
    sentence = evaluator.Evaluate(*guard.because).AsString();
    facts = evaluator.Evaluate(*guard.condition).is_known() ? evaluator.Explain(*guard.condition)
                                                            : "it depends on an open dimension";
  } catch (const Refusal& refusal) {
    facts = refusal.what();
  }
  return facts.empty() ? sentence : absl::StrCat(sentence, " (", facts, ")");
}

}  // namespace regraft::semantics
