// What the operators of a pattern's node allow. Each throws an Error with its location.

#ifndef REGRAFT_ENGINE_RULES_PATTERN_NODES_H_
#define REGRAFT_ENGINE_RULES_PATTERN_NODES_H_

#include "engine/rules/pattern.h"
#include "engine/rules/pattern_syntax.h"

namespace regraft::rules {

void AddOperators(const Library& library, const PatternSyntax::Callee& callee, Pattern::Node& node);
void CheckOperands(const Pattern::Node& node);
// For an attribute that is about to be added to the node.
lang::Type NewAttributeType(const Pattern::Node& node, const lang::Span& name);

}  // namespace regraft::rules

#endif  // REGRAFT_ENGINE_RULES_PATTERN_NODES_H_
