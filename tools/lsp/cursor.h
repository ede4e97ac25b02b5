// What is around a place in a rule file. It reads the text by its indentation, since a file that
// is being typed is often neither YAML nor code.

#ifndef REGRAFT_TOOLS_LSP_CURSOR_H_
#define REGRAFT_TOOLS_LSP_CURSOR_H_

#include <string>
#include <string_view>
#include <vector>

namespace regraft::lsp {

// The first key in the text that says what a document defines, or "".
std::string DefinitionKind(const std::string& text);

struct Cursor {
  Cursor(const std::string& file_text, size_t place);

  // The name at the cursor, with any of these characters inside it, from its start to its end.
  std::pair<size_t, size_t> Word(std::string_view also = "") const;
  std::string WordText(std::string_view also = "") const;
  bool FollowsDot() const;
  // The key whose value it is in, or "".
  std::string key() const { return keys.empty() ? "" : keys.back(); }

  const std::string& text;
  size_t offset;
  // Of the YAML document.
  size_t begin = 0;
  size_t end = 0;
  // The key that says what the document defines, such as "op".
  std::string kind;
  // Those that lead here, outermost first. Keys inside braces do not count.
  std::vector<std::string> keys;
  // Whether a key is, or could be, written here.
  bool is_at_key = false;
  // Whether it is in a comment, or in a sentence outside its braces.
  bool is_in_prose = false;
  // What the innermost open call calls, and how many commas lie between its bracket and here.
  std::string callee;
  size_t argument = 0;
};

}  // namespace regraft::lsp

#endif  // REGRAFT_TOOLS_LSP_CURSOR_H_
