#include "engine/base/error.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"

namespace regraft {
namespace {

std::string_view TextBefore(const Location& where) {
  return std::string_view(where.file->text).substr(0, where.offset);
}

size_t LineStart(const Location& where) { return TextBefore(where).rfind('\n') + 1; }

}  // namespace

int Location::Line() const {
  return 1 + static_cast<int>(std::ranges::count(TextBefore(*this), '\n'));
}

int Location::Column() const {
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  const std::string_view line = TextBefore(*this).substr(LineStart(*this));
  return 1 + static_cast<int>(std::ranges::count_if(line, starts_character));
}

std::string Location::ToString() const {
  return absl::StrCat(file->path, ":", Line(), ":", Column());
}

std::string Location::Excerpt() const {
  const size_t start = LineStart(*this);
  const std::string line =
      file->text.substr(start, file->text.find_first_of("\r\n", start) - start);
  return absl::StrCat("  ", line, "\n  ", std::string(Column() - 1, ' '), "^");
}

std::string Diagnostic::ToString() const {
  return absl::StrCat(where.file ? where.ToString() + ": " : "", message, fix.empty() ? "" : " ",
                      fix);
}

Error::Error(std::string message) : Error({}, "", std::move(message)) {}

Error::Error(Location where, std::string code, std::string message, std::string fix)
    : diagnostic_{std::move(where), std::move(code), std::move(message), std::move(fix)},
      text_(diagnostic_.ToString()) {}

void Error::AddContext(const std::string& context) {
  diagnostic_.message = absl::StrCat(context, ": ", diagnostic_.message);
  text_ = diagnostic_.ToString();
}

void Error::Locate(const Location& where, const std::string& code) {
  if (diagnostic_.where.file) return;
  diagnostic_.where = where;
  diagnostic_.code = code;
  text_ = diagnostic_.ToString();
}

}  // namespace regraft
