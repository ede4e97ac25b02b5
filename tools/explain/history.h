// A model before and after lowering, with the attempts between. What led up to a failure is what
// the user came to see, so an error is kept until the report is out.

#ifndef REGRAFT_TOOLS_EXPLAIN_HISTORY_H_
#define REGRAFT_TOOLS_EXPLAIN_HISTORY_H_

#include <optional>

#include "tools/compiler/compiler.h"
#include "tools/explain/trace.h"

namespace regraft::explain {

class History {
 public:
  // Lowers the compiler's model.
  History(compiler::Compiler& compiler, Trace::Detail detail);

  // Runs the back end, unless there is an error already.
  void Compile();

  const compiler::Compiler& compiler() const { return compiler_; }
  // As it was imported.
  const ir::Graph& model() const { return model_; }
  const Trace& trace() const { return trace_; }
  // Null if a rule failed. The trace ends there.
  const ir::Graph* lowered() const { return lowered_; }
  // Empty until Compile() succeeds.
  const backends::Compilation& compilation() const { return compilation_; }

  const std::optional<Error>& error() const { return error_; }
  void ThrowIfFailed() const;

 private:
  const compiler::Compiler& compiler_;
  ir::Graph model_;
  Trace trace_;
  const ir::Graph* lowered_ = nullptr;
  backends::Compilation compilation_;
  std::optional<Error> error_;
};

// Whether the node was not imported only because the type of an input is unknown.
inline bool IsUnchecked(const ir::Node& node) {
  return node.op == nullptr && node.source->problem.empty();
}

}  // namespace regraft::explain

#endif  // REGRAFT_TOOLS_EXPLAIN_HISTORY_H_
