#include <memory>

#include "tools/cli/commands.h"
#include "tools/lsp/server.h"

namespace regraft::cli {

Command LspCommand() {
  struct LspOptions {
    std::vector<std::string> rule_paths;
    bool uses_stdio = false;
  };
  const auto options = std::make_shared<LspOptions>();
  return {
      "lsp",
      "Serves an editor with findings, completion and definitions",
      {RulesOption(options->rule_paths),
       {"--stdio", "", "Changes nothing; some editors always pass it", Into(options->uses_stdio)}},
      {{"What an editor starts, for files that rest on mine.yaml", "--rules mine.yaml"}},
      [options] { return lsp::Serve(options->rule_paths); }};
}

}  // namespace regraft::cli
