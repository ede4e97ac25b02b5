#include "engine/rewrite/acceptance.h"

#include "absl/strings/str_cat.h"
#include "engine/semantics/scope.h"

namespace regraft::rewrite {

std::optional<std::string> Objection(const rules::Target& target, const ir::Node& node) {
  if (node.op == nullptr) {
    if (target.accepts.Has(nullptr)) return std::nullopt;
    return node.source->problem.empty() ? "It follows a node whose result is not known."
                                        : node.source->problem;
  }
  const rules::Operator& op = rules::OperatorOf(node);
  if (!target.accepts.Has(&op)) return absl::StrCat(target.name, " has no ", op.name, ".");

  lang::Evaluator evaluator;
  for (const auto& [name, set] : target.sets) evaluator.Bind(name, set);
  evaluator.Bind("node", lang::Value::Of(&node));
  for (const rules::Constraint& constraint : target.constraints) {
    const bool applies = constraint.operators.names.empty() || constraint.operators.Has(&op);
    if (applies && !semantics::Holds(evaluator, constraint.guard)) {
      return semantics::Objection(evaluator, constraint.guard);
    }
  }
  return std::nullopt;
}

}  // namespace regraft::rewrite
