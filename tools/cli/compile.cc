#include <algorithm>
#include <iostream>

#include "engine/base/text.h"
#include "tools/cli/commands.h"
#include "tools/compiler/report.h"

namespace regraft::cli {

bool Compile(const compiler::Request& request, const std::string& folder) {
  compiler::Compiler compiler(request);
  compiler.Lower();
  backends::Compilation result = compiler.Compile();
  result.files["report.json"] =
      compiler::ReportText(compiler.graph(), compiler.library(), compiler.target(), result);
  WriteFiles(folder, result.files);

  const std::vector<const ir::Node*> nodes = compiler.graph().Nodes();
  const auto tuned =
      std::ranges::count_if(nodes, [](const ir::Node* node) { return node->kernel != nullptr; });
  std::cout << "Compiled " << Counted(std::ssize(nodes), "node") << " for "
            << compiler.target().name << " (" << tuned << " with tuned kernels) into " << folder
            << ".\n"
            << "RAM: " << result.figures["ram_bytes"]
            << " bytes. Constants: " << result.figures["constant_bytes"] << " bytes.\n";
  for (const std::string& note : result.notes) std::cout << note << "\n";
  return true;
}

}  // namespace regraft::cli
