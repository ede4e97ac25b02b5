#include "tools/lint/allowance.h"

#include "re2/re2.h"

namespace regraft::lint {

bool IsAllowed(const Location& where, const std::string& code) {
  const std::string& text = where.file->text;
  const auto line_start = [&](size_t end) { return end == 0 ? 0 : text.rfind('\n', end - 1) + 1; };
  const size_t start = line_start(where.offset);
  const size_t above = start == 0 ? 0 : line_start(start - 1);
  const std::string comment = R"(#\s*lint: allow ([a-z-]+, *)*)" + code + "([^a-z-]|$)";
  return RE2::PartialMatch(text.substr(start, text.find('\n', start) - start), comment) ||
         RE2::PartialMatch(text.substr(above, start - above), R"(^\s*)" + comment);
}

}  // namespace regraft::lint
