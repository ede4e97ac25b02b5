// The language server for rule files; see docs/guide/editors.md.

#ifndef REGRAFT_TOOLS_LSP_SERVER_H_
#define REGRAFT_TOOLS_LSP_SERVER_H_

#include <string>
#include <vector>

namespace regraft::lsp {

// Serves on standard input and output. Returns false if the editor says to exit without having
// asked to shut down.
bool Serve(const std::vector<std::string>& rule_paths);

}  // namespace regraft::lsp

#endif  // REGRAFT_TOOLS_LSP_SERVER_H_
