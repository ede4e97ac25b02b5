#include "backends/ethos_u/output/command_arrays.h"

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "backends/ethos_u/stream/decoder.h"
#include "backends/printing/spelling.h"
#include "engine/base/error.h"
#include "re2/re2.h"

namespace regraft::backends::ethos_u {
namespace {

constexpr const char* kNpuData =
    R"(// The NPU must be able to read the constants and the commands. To give them a linker section of
// their own, define $0_NPU_SECTION as its name, in quotes.
#if defined($0_NPU_SECTION)
#define NPU_DATA __attribute__((aligned(32), section($0_NPU_SECTION)))
#elif defined($0_CONSTANT_SECTION)
#define NPU_DATA __attribute__((aligned(32), section($0_CONSTANT_SECTION)))
#else
#define NPU_DATA __attribute__((aligned(32)))
#endif)";

// Up to its closing brace.
CommandArray ReadArrayBody(re2::StringPiece& text) {
  static const RE2 kByte(R"(\s*0x([0-9a-fA-F]{2})\s*,?)", RE2::Latin1);
  static const RE2 kNode(R"re(\s*// From offset \d+, the node "([^\n]*)"\.)re", RE2::Latin1);
  static const RE2 kComment(R"(\s*//[^\n]*)", RE2::Latin1);
  CommandArray array;
  unsigned byte = 0;
  std::string name;
  while (true) {
    if (RE2::Consume(&text, kByte, RE2::Hex(&byte))) {
      array.payload += static_cast<char>(byte);
    } else if (RE2::Consume(&text, kNode, &name)) {
      std::string& plain = array.nodes[std::ssize(array.payload)];
      if (!absl::CUnescape(name, &plain)) plain = name;
    } else if (!RE2::Consume(&text, kComment)) {
      return array;
    }
  }
}

}  // namespace

std::string NpuDataMacro(const std::string& model_name) {
  return absl::Substitute(kNpuData, absl::AsciiStrToUpper(model_name));
}

std::string PrintArray(const std::string& name, const std::string& bytes,
                       const std::map<int64_t, std::string>& notes) {
  constexpr int64_t kBytesInLine = 16;
  std::string text =
      absl::StrCat("static const uint8_t ", name, "[", bytes.size(), "] NPU_DATA = {");
  int64_t start = 0;
  for (int64_t k = 0; k < std::ssize(bytes); ++k) {
    if (const auto note = notes.find(k); note != notes.end()) {
      absl::StrAppend(&text, "\n    // ", note->second);
      start = k;
    }
    absl::StrAppend(&text, (k - start) % kBytesInLine == 0 ? "\n    0x" : " 0x",
                    absl::Hex(static_cast<uint8_t>(bytes[k]), absl::kZeroPad2), ",");
  }
  return text + "\n};\n";
}

std::string PrintCommandArray(size_t number, size_t node, const Image& image) {
  const std::string& payload = image.payloads.at(node);
  const std::vector<uint32_t>& words = image.program.streams.at(node);
  const std::vector<const ir::Node*>& nodes = image.program.emissions.at(node).nodes;
  const std::vector<int64_t> offsets = OperationOffsets(words, image.program.chip);
  const int64_t header_bytes = std::ssize(payload) - 4 * std::ssize(words);
  std::map<int64_t, std::string> notes = {{0, "The driver's header."}};
  for (size_t k = 0; k < nodes.size(); ++k) {
    if (k > 0 && nodes[k] == nodes[k - 1]) continue;
    const int64_t offset = k == 0 ? 0 : offsets.at(k - 1) + 4;
    notes[header_bytes + offset] =
        absl::StrCat("From offset ", offset, ", the node ", StringLiteral(nodes[k]->name), ".");
  }
  return PrintArray(absl::StrCat("commands_", number), payload, notes);
}

std::vector<CommandArray> ReadCommandArrays(const std::string& text) {
  static const RE2 kHead(R"(\nstatic const uint8_t (commands_\d+)\[(\d{1,9})\] NPU_DATA = \{)",
                         RE2::Latin1);
  std::vector<CommandArray> arrays;
  re2::StringPiece rest = text;
  std::string name;
  size_t bytes = 0;
  while (RE2::FindAndConsume(&rest, kHead, &name, &bytes)) {
    if (arrays.emplace_back(ReadArrayBody(rest)).payload.size() == bytes) continue;
    throw Error(absl::StrCat("the array ", name, " does not have its ", bytes,
                             " bytes. Give the file as `compile` wrote it."));
  }
  return arrays;
}

}  // namespace regraft::backends::ethos_u
