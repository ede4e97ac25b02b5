#include "backends/ethos_u/stream/payload.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/memory/rounding.h"
#include "engine/base/error.h"

namespace regraft::backends::ethos_u {
namespace {

// "COP1", and its actions.
constexpr uint32_t kCop1 = 0x31504F43;
constexpr uint32_t kConfigure = 1;
constexpr uint32_t kCommands = 2;
constexpr uint32_t kNothing = 5;

// "COP2". Its entry for commands starts with metadata, which is marked "VEUM".
constexpr uint32_t kCop2 = 0x32504F43;
constexpr uint32_t kMetadata = 0x4D554556;
constexpr uint32_t kMajorVersion = 1;
constexpr uint32_t kCommandsEntry = 1;
constexpr uint32_t kMetadataBytes = 20;
constexpr uint32_t kIoInArena = 1;
constexpr uint32_t kIoInRegions = 2;

constexpr size_t kMostWords = (size_t{1} << 22) - 1;

// The architecture's version is in the highest 4, 8 and 4 bits.
uint32_t IdWordOf(Product product) { return product == Product::kU85 ? 0x20007000 : 0x10066001; }

std::string Wrapped(std::vector<uint32_t> header, std::span<const uint32_t> words) {
  if (words.size() > kMostWords) {
    throw Error(absl::StrCat("the NPU's commands take ", 4 * words.size(),
                             " bytes, and its driver accepts less than 16 MiB."));
  }
  header.insert(header.end(), words.begin(), words.end());
  std::string bytes;
  for (const uint32_t word : header) {
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
  }
  return bytes;
}

class WordReader {
 public:
  explicit WordReader(std::string_view bytes) : bytes_(bytes) {}

  bool is_done() const { return offset_ == bytes_.size(); }
  size_t offset() const { return offset_; }
  size_t bytes_left() const { return bytes_.size() - offset_; }

  uint32_t Next() {
    uint32_t word = 0;
    for (const char byte : Take(4).Rest())
      word = word >> 8 | uint32_t{static_cast<uint8_t>(byte)} << 24;
    return word;
  }

  // A reader of the next bytes, which this one passes over.
  WordReader Take(uint64_t count) {
    if (count > bytes_left()) throw Error("the NPU's payload is cut off.");
    WordReader part(bytes_.substr(0, offset_ + count));
    part.offset_ = std::exchange(offset_, offset_ + count);
    return part;
  }

 private:
  std::string_view Rest() const { return bytes_.substr(offset_); }

  std::string_view bytes_;
  size_t offset_ = 0;
};

// What either format holds.
struct PayloadParts {
  std::optional<uint32_t> config_word;
  uint32_t id_word = 0;
  std::optional<std::vector<uint32_t>> words;
  bool has_io_regions = false;
};

std::vector<uint32_t> ReadCommands(size_t count, WordReader& reader) {
  if (count > kMostWords) throw Error("the NPU's commands take 16 MiB or more.");
  if (reader.offset() % 16 != 0) {
    throw Error("the NPU's commands do not start at a multiple of 16 bytes.");
  }
  std::vector<uint32_t> words;
  while (words.size() < count) words.push_back(reader.Next());
  return words;
}

PayloadParts ReadCop1(WordReader& reader) {
  PayloadParts parts;
  while (!reader.is_done()) {
    const uint32_t action = reader.Next();
    const uint32_t kind = action & 0xFF;
    if (kind == kConfigure && !parts.config_word) {
      parts.config_word = reader.Next();
      parts.id_word = reader.Next();
    } else if (kind == kCommands && !parts.words) {
      parts.words = ReadCommands((action >> 8 & 0xFF) << 16 | action >> 16, reader);
    } else if (kind != kNothing) {
      throw Error(absl::StrCat("the NPU's payload has an unknown or repeated action, ", kind, "."));
    }
  }
  return parts;
}

// A later minor version, in the high half, only adds what a reader may pass over.
void ReadVersion(WordReader& reader) {
  if (const uint32_t major = reader.Next() & 0xFFFF; major != kMajorVersion)
    throw Error(absl::StrCat("the NPU's payload has version ", major, " of COP2, not 1."));
}

PayloadParts ReadCommandsEntry(WordReader entry) {
  WordReader metadata = entry.Take(entry.Next());
  if (metadata.Next() != kMetadata) throw Error("the NPU's payload has no VEUM metadata.");
  ReadVersion(metadata);
  WordReader fields = metadata.Take(metadata.Next()).Take(kMetadataBytes);
  PayloadParts parts{fields.Next(), fields.Next()};
  const uint32_t features = fields.Next();
  if (features != kIoInArena && features != kIoInRegions)
    throw Error(absl::StrCat("the NPU's payload has unknown features, ", features, "."));
  parts.has_io_regions = features == kIoInRegions;
  parts.words = ReadCommands(DivideUp(entry.bytes_left(), 4), entry);
  return parts;
}

PayloadParts ReadCop2(WordReader& reader) {
  ReadVersion(reader);
  const uint64_t low = reader.Next();
  WordReader entries = reader.Take(uint64_t{reader.Next()} << 32 | low);
  PayloadParts parts;
  while (!entries.is_done()) {
    const uint32_t kind = entries.Next();
    const WordReader entry = entries.Take(entries.Next());
    entries.Take(std::min(-entries.offset() % 4, entries.bytes_left()));
    if (kind == 0 || (kind == kCommandsEntry && parts.words))
      throw Error(absl::StrCat("the NPU's payload has a reserved or repeated entry, ", kind, "."));
    if (kind == kCommandsEntry) parts = ReadCommandsEntry(entry);
  }
  return parts;
}

PayloadParts PartsOf(std::string_view bytes) {
  WordReader reader(bytes);
  const uint32_t format = reader.Next();
  if (format == kCop1) return ReadCop1(reader);
  if (format == kCop2) return ReadCop2(reader);
  throw Error("the NPU's payload does not start with COP1 or COP2.");
}

}  // namespace

std::string WrapPayload(uint32_t config_word, std::span<const uint32_t> words) {
  const auto count = static_cast<uint32_t>(words.size());
  return Wrapped({kCop1, 0x00100000 | kConfigure, config_word, IdWordOf(ProductOf(config_word)),
                  kNothing, kNothing, kNothing, kCommands | (count >> 16) << 8 | count << 16},
                 words);
}

std::string WrapCop2Payload(uint32_t config_word, std::span<const uint32_t> words,
                            bool has_io_regions, int64_t fast_bytes) {
  const auto bytes = static_cast<uint32_t>(4 * words.size());
  // The entries, the entry and its metadata each start with the number of bytes that follow.
  std::vector<uint32_t> header = {kCop2,          kMajorVersion, 48 + bytes, 0,
                                  kCommandsEntry, 40 + bytes,    36};
  header.insert(header.end(),
                {kMetadata, kMajorVersion, kMetadataBytes, config_word,
                 IdWordOf(ProductOf(config_word)), has_io_regions ? kIoInRegions : kIoInArena,
                 static_cast<uint32_t>(fast_bytes), static_cast<uint32_t>(fast_bytes >> 32)});
  header.push_back(UINT32_MAX);  // Padding.
  return Wrapped(header, words);
}

bool IsPayload(std::string_view bytes) { return bytes.starts_with("COP"); }

Payload ParsePayload(std::string_view bytes, const rules::Library& library) {
  PayloadParts parts = PartsOf(bytes);
  if (!parts.config_word || !parts.words) {
    throw Error("the NPU's payload lacks its configuration or its commands.");
  }
  const Chip chip = ChipOf(*parts.config_word, library);
  if (const uint32_t id = IdWordOf(chip.product()); parts.id_word >> 20 != id >> 20) {
    throw Error(
        absl::StrCat("the NPU's payload is for another architecture than ", id >> 28, ".0."));
  }
  return {chip, std::move(*parts.words)};
}

bool HasIoRegions(std::string_view payload) {
  return payload.starts_with("COP2") && PartsOf(payload).has_io_regions;
}

std::vector<int64_t> IoOffsets(std::span<const int64_t> tensor_bytes) {
  std::vector<int64_t> offsets = {0};
  for (const int64_t bytes : tensor_bytes) offsets.push_back(offsets.back() + RoundUp(bytes, 16));
  return offsets;
}

}  // namespace regraft::backends::ethos_u
