// Sets up an evaluator for the code in an operator's or a rule's file.

#ifndef REGRAFT_ENGINE_SEMANTICS_SCOPE_H_
#define REGRAFT_ENGINE_SEMANTICS_SCOPE_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/lang/evaluator.h"
#include "engine/rules/operator.h"

namespace regraft::semantics {

// Binds each name to the tensor at its position, and a variadic one to the list of the rest.
void BindOperands(lang::Evaluator& evaluator, const std::vector<ir::Signature::Operand>& operands,
                  const lang::List& tensors);
void BindInputs(lang::Evaluator& evaluator, const rules::Operator& op,
                const std::vector<ir::Value*>& inputs);
void BindAttributesAndLets(lang::Evaluator& evaluator, const ir::Node& node);
void DeferAll(lang::Evaluator& evaluator, const std::vector<rules::NamedCode>& lets);

// Throws a Refusal for the first guard that fails. One that cannot be decided yet is left to run
// time.
void RequireAll(lang::Evaluator& evaluator, const std::vector<rules::Guard>& guards);

// Whether the code evaluated so far left a requirement to run time. It forgets them.
bool HasUndecidedChecks(lang::Evaluator& evaluator);

// Whether the guard is known to hold.
bool Holds(lang::Evaluator& evaluator, const rules::Guard& guard);
// For a guard that does not hold: its sentence, and the values behind it.
std::string Objection(lang::Evaluator& evaluator, const rules::Guard& guard);

}  // namespace regraft::semantics

#endif  // REGRAFT_ENGINE_SEMANTICS_SCOPE_H_
