#include <iostream>

#include "absl/debugging/leak_check.h"
#include "engine/base/text.h"
#include "tools/cli/commands.h"

namespace regraft::cli {

bool Rewrite(compiler::Request request, const std::string& path) {
  request.target = "onnx";
  // Taking a large graph apart would be a sixth of the work, and the program is about to end.
  compiler::Compiler& compiler = *absl::IgnoreLeak(new compiler::Compiler(request));
  const auto node_count = [&] { return static_cast<int64_t>(compiler.graph().node_count()); };
  const int64_t before = node_count();
  compiler.Lower();
  WriteFile(path, compiler.Compile().files.at(request.settings.name + ".onnx"));
  std::cout << "Rewrote " << Counted(before, "node") << " as " << node_count() << " into " << path
            << ".\n";
  return true;
}

}  // namespace regraft::cli
