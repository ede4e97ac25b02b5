#ifndef REGRAFT_ENGINE_REWRITE_ACCEPTANCE_H_
#define REGRAFT_ENGINE_REWRITE_ACCEPTANCE_H_

#include <optional>
#include <string>

#include "engine/rules/library.h"

namespace regraft::rewrite {

// Why the target does not take the node as it is, or nothing if it does.
std::optional<std::string> Objection(const rules::Target& target, const ir::Node& node);

// For a node whose operator the target lacks: the broken constraint, among those that name the
// operator or one of its tags, that keeps rules from lowering it.
std::optional<std::string> ObjectionToLowering(const rules::Target& target, const ir::Node& node);

// By how many steps a legalize rule may move the node's result. 0 for floats, and in other phases.
double InexactSteps(const rules::Rule& rule, const ir::Node& node);
// The same for all the rules that made a lowered node.
double InexactSteps(const rules::Library& library, const ir::Node& node);

}  // namespace regraft::rewrite

#endif  // REGRAFT_ENGINE_REWRITE_ACCEPTANCE_H_
