// The Language Server Protocol's messages, addresses and positions.

#ifndef REGRAFT_TOOLS_LSP_PROTOCOL_H_
#define REGRAFT_TOOLS_LSP_PROTOCOL_H_

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace regraft::lsp {

using Json = nlohmann::json;

// Standard input and output.
class Channel {
 public:
  // Nothing at the end of the input. A message that is not JSON is a discarded value.
  std::optional<Json> Receive();
  // Whether another message has begun to arrive.
  bool HasMore() const;
  static void Send(Json message);

 private:
  bool ReadMore();

  std::string pending_;
};

// An address that is not a file's, as of a buffer that was never saved, serves as its own path.
std::string PathOf(const std::string& uri);
std::string UriOf(const std::string& path);

// Positions count UTF-16 units. One past the end of its line, or of the text, is taken for that
// end.
size_t OffsetOf(const std::string& text, const Json& position);
Json RangeOf(const std::string& text, size_t begin, size_t end);

}  // namespace regraft::lsp

#endif  // REGRAFT_TOOLS_LSP_PROTOCOL_H_
