#include "engine/lang/snippet.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace regraft::lang {

// YAML drops quotes and indentation and folds lines, but keeps the other characters in order. So
// they can be found again one by one.
Location Snippet::At(size_t offset) const {
  if (!start.file) return start;
  const std::string& source = start.file->text;
  size_t next = std::min(start.offset, source.size());
  if (source[next] == '|' || source[next] == '>') {
    next = source.find('\n', next);
  } else if (source[next] == '"' || source[next] == '\'') {
    ++next;
  }
  for (size_t k = 0; k < text.size() && next != std::string::npos; ++k) {
    if (absl::ascii_isspace(text[k])) continue;
    next = source.find(text[k], next);
    if (next == std::string::npos || k >= offset) break;
    ++next;
  }
  return next == std::string::npos ? start : Location{start.file, next};
}

std::string Span::Text() const {
  std::string text = snippet->text.substr(begin, end - begin);
  absl::RemoveExtraAsciiWhitespace(&text);
  std::ranges::replace(text, '\n', ' ');
  return text;
}

}  // namespace regraft::lang
