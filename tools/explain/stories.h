// What `explain` prints. The history must have diffs and refusals.

#ifndef REGRAFT_TOOLS_EXPLAIN_STORIES_H_
#define REGRAFT_TOOLS_EXPLAIN_STORIES_H_

#include <optional>
#include <string>

#include "tools/explain/history.h"

namespace regraft::explain {

// Every rule that met the node or what became of it, and how each fared. Throws if there is no such
// node.
std::string NodeStory(const History& history, const std::string& name);

// Where the rule fired, and its nearest misses. Throws if there is no such rule.
std::string RuleStory(const History& history, const std::string& name, bool shows_all);

// Why the rule is not tried on any node, or nothing if it can be.
std::optional<std::string> WhyIdle(const rules::Rule& rule, const compiler::Compiler& compiler);

}  // namespace regraft::explain

#endif  // REGRAFT_TOOLS_EXPLAIN_STORIES_H_
