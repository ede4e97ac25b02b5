#include "tools/lsp/cursor.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/rules/yaml_text.h"
#include "engine/rules/yaml_traps.h"
#include "re2/re2.h"

namespace regraft::lsp {
namespace {

struct OpenKey {
  std::string name;
  size_t column = 0;
  // Where its value starts.
  size_t value = 0;
  // Whether that is on its own line, so that the lines below only continue it.
  bool has_text = false;
};

// The column of the line's first word, after the dashes of any lists.
size_t ColumnOf(std::string_view line) {
  return std::min(line.find_first_not_of(" -"), line.size());
}

std::vector<OpenKey> OpenKeys(const std::string& text, size_t begin, size_t offset) {
  static const RE2 kKey(R"((\w[\w.-]*) *:(?: +|$)([^#]?))");
  std::vector<OpenKey> keys;
  for (size_t start = begin; start <= offset;) {
    const size_t stop = std::min(text.find('\n', start), offset);
    const std::string_view line = std::string_view(text).substr(start, stop - start);
    const size_t column = ColumnOf(line);
    if (stop == offset || (column < line.size() && line[column] != '#')) {
      std::erase_if(keys, [&](const OpenKey& key) { return key.column >= column; });
      re2::StringPiece rest(line.data() + column, line.size() - column);
      std::string name;
      std::string first;
      if ((keys.empty() || !keys.back().has_text) && RE2::Consume(&rest, kKey, &name, &first))
        keys.push_back({name, column, stop - rest.size() - first.size(), !first.empty()});
    }
    start = stop + 1;
  }
  return keys;
}

bool IsInName(char c, std::string_view also) {
  return absl::ascii_isalnum(c) || c == '_' || also.find(c) != std::string_view::npos;
}

}  // namespace

std::string DefinitionKind(const std::string& text) {
  static const RE2 kLine(absl::StrCat("(?m)^(", rules::kDefiningKeys, ") *:"));
  std::string kind;
  RE2::PartialMatch(text, kLine, &kind);
  return kind;
}

Cursor::Cursor(const std::string& file_text, size_t place) : text(file_text), offset(place) {
  const size_t line_start = offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
  begin = text.rfind("\n---", offset == 0 ? 0 : offset - 1) + 1;
  end = std::min(text.find("\n---", offset), text.size());
  kind = DefinitionKind(text.substr(begin, end - begin));

  const std::vector<OpenKey> open = OpenKeys(text, begin, offset);
  for (const OpenKey& each : open) keys.push_back(each.name);
  const std::string line = text.substr(line_start, offset - line_start);
  is_at_key = (open.empty() || !open.back().has_text) && RE2::FullMatch(line, R"([ -]*\w*)");
  const std::string value =
      open.empty() ? "" : text.substr(open.back().value, offset - open.back().value);
  is_in_prose = RE2::PartialMatch(line, R"(^([^"']|"[^"]*"|'[^']*')*?(^| )#)") ||
                (rules::HoldsProse(key()) &&
                 !(key() == "because" && RE2::PartialMatch(value, R"(\{[^}]*$)")));

  int depth = 0;
  for (size_t k = value.size(); k-- > 0 && callee.empty();) {
    const char c = value[k];
    if (c == ')' || c == ']' || c == '}') ++depth;
    if (c == ',' && depth == 0) ++argument;
    if ((c != '(' && c != '[' && c != '{') || --depth >= 0) continue;
    depth = 0;
    if (c != '(' ||
        !RE2::PartialMatch(value.substr(0, k), R"(([A-Za-z_][\w.]*)(?:<[\w.]+>)?$)", &callee))
      argument = 0;
  }
}

std::pair<size_t, size_t> Cursor::Word(std::string_view also) const {
  size_t first = offset;
  size_t last = offset;
  while (first > 0 && IsInName(text[first - 1], also)) --first;
  while (last < text.size() && IsInName(text[last], also)) ++last;
  return {first, last};
}

std::string Cursor::WordText(std::string_view also) const {
  const auto [first, last] = Word(also);
  return text.substr(first, last - first);
}

bool Cursor::FollowsDot() const {
  const size_t first = Word().first;
  return first > 1 && text[first - 1] == '.' && text[first - 2] != '.';
}

}  // namespace regraft::lsp
