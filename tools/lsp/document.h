// A file that is open in the editor.

#ifndef REGRAFT_TOOLS_LSP_DOCUMENT_H_
#define REGRAFT_TOOLS_LSP_DOCUMENT_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/rules/library.h"

namespace regraft::lsp {

struct Document {
  std::shared_ptr<const SourceFile> file;
  int64_t version = 0;
  bool is_linted = false;
  // Both are from the last text that was YAML, so that they last while a line is half typed.
  std::vector<rules::Yaml> trees;
  std::shared_ptr<const rules::Library> library;

  // Editors send every YAML file.
  bool is_rule_file() const;
};

// By URI.
using Documents = std::map<std::string, Document>;

// Gives the document its library, and returns what lint finds in it. The library also has the
// files at `rule_paths` and, if the document names what those lack, the rule files beside it.
// The text of an open file counts in place of the saved one, unless it is a built-in file.
std::vector<Diagnostic> Examine(Document& document, const Documents& open,
                                const std::vector<std::string>& rule_paths);

}  // namespace regraft::lsp

#endif  // REGRAFT_TOOLS_LSP_DOCUMENT_H_
