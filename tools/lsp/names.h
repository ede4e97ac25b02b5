// The names that mean something at a place in a rule file.

#ifndef REGRAFT_TOOLS_LSP_NAMES_H_
#define REGRAFT_TOOLS_LSP_NAMES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tools/lsp/cursor.h"
#include "tools/lsp/document.h"

namespace regraft::lsp {

struct Name {
  // The protocol's numbers for the kinds of completion.
  enum class Kind : uint8_t {
    kFunction = 3,
    kMember = 5,
    kVariable = 6,
    kOperator = 7,
    kTarget = 9,
    kKey = 10,
    kValue = 12,
    kFile = 17,
  };

  Kind kind = Kind::kVariable;
  std::string text;
  std::string signature;
  // Markdown.
  std::string doc;
  // Empty if no file defines it.
  Location where;
  // What completion writes after it, such as the `=` of an attribute.
  std::string suffix;
};

// All that could be written here, the nearest first.
std::vector<Name> Candidates(const Document& document, const Cursor& cursor);

// What the word at the cursor means. An operator and the like get their whole reference.
std::vector<Name> Meanings(const Document& document, const Cursor& cursor);

}  // namespace regraft::lsp

#endif  // REGRAFT_TOOLS_LSP_NAMES_H_
