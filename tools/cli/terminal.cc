#include "tools/cli/terminal.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "engine/base/error.h"
#include "re2/re2.h"

namespace regraft::cli {
namespace {

// JSON stays valid, since it can have these only inside strings, where \uXXXX means the same.
std::string Harmless(std::string_view text) {
  // Read as bytes, these are the characters of UTF-8 less its two ranges of controls.
  static const RE2 kOrdinary(
      R"((?:[\t\n -~]|\xc2[\xa0-\xbf]|[\xc3-\xdf][\x80-\xbf]|\xe0[\xa0-\xbf][\x80-\xbf])"
      R"(|[\xe1-\xef][\x80-\xbf]{2}|\xf0[\x90-\xbf][\x80-\xbf]{2}|[\xf1-\xf4][\x80-\xbf]{3})*)",
      RE2::Latin1);
  std::string result;
  re2::StringPiece rest(text.data(), text.size());
  while (true) {
    const char* start = rest.data();
    RE2::Consume(&rest, kOrdinary);
    result.append(start, rest.data());
    if (rest.empty()) return result;
    if (rest.size() > 1 && rest[0] == '\xc2' && (rest[1] & 0xe0) == 0x80) rest.remove_prefix(1);
    absl::StrAppend(&result, "\\u", absl::Hex(static_cast<uint8_t>(rest[0]), absl::kZeroPad4));
    rest.remove_prefix(1);
  }
}

std::string_view Environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool IsTerminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && Environment("TERM") != "dumb";
}

bool Write(std::FILE* stream, std::string_view text, Style style) {
  constexpr std::array kCodes = {"", "\033[1m", "\033[32m", "\033[33m", "\033[31m"};
  ShowProgress("");
  std::string bytes = Harmless(text);
  if (style != Style::kPlain && IsTerminal(stream) && Environment("NO_COLOR").empty()) {
    bytes = absl::StrCat(kCodes.at(static_cast<size_t>(style)), bytes, "\033[0m");
  }
  return std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size() &&
         std::fflush(stream) == 0;
}

}  // namespace

void Print(std::string_view text, Style style) {
  if (Write(stdout, text, style) || errno == EPIPE) return;
  throw Error("cannot write to standard output: " + std::generic_category().message(errno) + ".");
}

void PrintError(std::string_view text, Style style) { Write(stderr, text, style); }

void ShowProgress(std::string_view text) {
  static std::mutex mutex;
  static bool is_showing = false;
  const std::scoped_lock lock(mutex);
  if ((text.empty() && !is_showing) || !IsTerminal(stderr)) return;
  is_showing = !text.empty();
  std::fputs(absl::StrCat("\r\033[K", Harmless(text)).c_str(), stderr);
}

}  // namespace regraft::cli
