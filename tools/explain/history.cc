#include "tools/explain/history.h"

namespace regraft::explain {

History::History(compiler::Compiler& compiler, Trace::Detail detail)
    : compiler_(compiler), model_(compiler.graph().Clone()), trace_(compiler.library(), detail) {
  try {
    compiler.Lower([this](const rewrite::Event& event) { trace_.Note(event); });
    lowered_ = &compiler.graph();
  } catch (const Error& error) {
    error_ = error;
  }
}

void History::Compile() {
  if (error_) return;
  try {
    compilation_ = compiler_.Compile();
  } catch (const Error& error) {
    error_ = error;
  }
}

void History::ThrowIfFailed() const {
  if (error_) throw Error(*error_);
}

}  // namespace regraft::explain
