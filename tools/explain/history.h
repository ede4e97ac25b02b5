// A model before and after lowering, with every attempt between, and what `explain` tells from it.

#ifndef REGRAFT_TOOLS_EXPLAIN_HISTORY_H_
#define REGRAFT_TOOLS_EXPLAIN_HISTORY_H_

#include <optional>
#include <string>
#include <vector>

#include "tools/compiler/compiler.h"
#include "tools/explain/trace.h"

namespace regraft::explain {

struct History {
  // Loads and lowers the model.
  explicit History(const compiler::Request& request);

  // Why the rule is not tried on any node, or nothing if it can be.
  std::optional<std::string> WhyIdle(const rules::Rule& rule) const;

  std::vector<std::string> disabled;
  compiler::Compiler compiler;
  ir::Graph model;
  Trace trace;
  // If a rule failed, the trace ends there, and the compiler's graph is half lowered.
  std::optional<Error> error;
};

// As in "refused at 'relu1' (Relu): The input must be float32."
std::string OutcomeText(const Attempt& attempt);

// These throw if there is no such node or rule.
// Every rule that met the node or what became of it, and how each fared.
std::string NodeStory(const History& history, const std::string& name);
// Where the rule fired, and its nearest misses.
std::string RuleStory(const History& history, const std::string& name, bool shows_all);

}  // namespace regraft::explain

#endif  // REGRAFT_TOOLS_EXPLAIN_HISTORY_H_
