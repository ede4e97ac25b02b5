#include "tools/lsp/protocol.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "engine/base/error.h"
#include "re2/re2.h"

namespace regraft::lsp {
namespace {

// The UTF-16 units that this byte of UTF-8 starts.
size_t UnitsOf(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  return (value & 0xC0) == 0x80 ? 0 : value >= 0xF0 ? 2 : 1;
}

Json PositionOf(const std::string& text, size_t offset) {
  size_t line = 0;
  size_t character = 0;
  for (const char byte : std::string_view(text).substr(0, offset)) {
    line += byte == '\n' ? 1 : 0;
    character = byte == '\n' ? 0 : character + UnitsOf(byte);
  }
  return {{"line", line}, {"character", character}};
}

}  // namespace

bool Channel::ReadMore() {
  std::array<char, 1 << 16> bytes{};
  const ssize_t count = read(STDIN_FILENO, bytes.data(), bytes.size());
  if (count > 0) pending_.append(bytes.data(), count);
  return count > 0;
}

std::optional<Json> Channel::Receive() {
  constexpr std::string_view kEndOfHeader = "\r\n\r\n";
  constexpr size_t kLongestHeader = 1 << 12;
  size_t header = 0;
  while ((header = pending_.find(kEndOfHeader)) == std::string::npos &&
         pending_.size() < kLongestHeader) {
    if (!ReadMore()) return std::nullopt;
  }
  uint32_t length = 0;
  if (header == std::string::npos ||
      !RE2::PartialMatch(pending_.substr(0, header), R"((?i)Content-Length: *(\d+))", &length)) {
    throw Error("a message has no Content-Length. `regraft lsp` is for an editor to start.");
  }
  const size_t start = header + kEndOfHeader.size();
  while (pending_.size() < start + length) {
    if (!ReadMore()) return std::nullopt;
  }
  Json message = Json::parse(pending_.substr(start, length), nullptr, /*allow_exceptions=*/false);
  pending_.erase(0, start + length);
  return message;
}

bool Channel::HasMore() const {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return !pending_.empty() || (poll(&input, 1, 0) > 0 && (input.revents & POLLIN) != 0);
}

void Channel::Send(Json message) {
  message["jsonrpc"] = "2.0";
  const std::string body = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::cout << "Content-Length: " << body.size() << "\r\n\r\n" << body << std::flush;
}

std::string PathOf(const std::string& uri) {
  std::string rest;
  if (!RE2::FullMatch(uri, "file:(?://[^/]*)?(/.*)", &rest)) return uri;
  re2::StringPiece input(rest);
  std::string path;
  for (std::string plain, code; RE2::Consume(&input, "(.*?)%([[:xdigit:]]{2})", &plain, &code);)
    absl::StrAppend(&path, plain, absl::HexStringToBytes(code));
  return path.append(input.data(), input.size());
}

std::string UriOf(const std::string& path) {
  std::string uri = "file://";
  for (const char c : std::filesystem::absolute(path).lexically_normal().string()) {
    const bool is_plain =
        absl::ascii_isalnum(c) || std::string_view("/-._~").find(c) != std::string_view::npos;
    uri +=
        is_plain ? std::string(1, c) : "%" + absl::AsciiStrToUpper(absl::BytesToHexString({&c, 1}));
  }
  return uri;
}

size_t OffsetOf(const std::string& text, const Json& position) {
  size_t offset = 0;
  for (size_t line = position.at("line"); line > 0 && offset < text.size(); --line)
    offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
  const size_t wanted = position.at("character");
  for (size_t units = 0; offset < text.size() && text[offset] != '\n'; ++offset) {
    units += UnitsOf(text[offset]);
    if (units > wanted) break;
  }
  return offset;
}

Json RangeOf(const std::string& text, size_t begin, size_t end) {
  return {{"start", PositionOf(text, begin)}, {"end", PositionOf(text, end)}};
}

}  // namespace regraft::lsp
