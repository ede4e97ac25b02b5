// What Arm's driver is handed: a header that names the chip, then the command words.

#ifndef REGRAFT_BACKENDS_ETHOS_U_STREAM_PAYLOAD_H_
#define REGRAFT_BACKENDS_ETHOS_U_STREAM_PAYLOAD_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backends/ethos_u/stream/chip.h"

namespace regraft::backends::ethos_u {

// Where a stream has its inputs and its outputs, if its COP2 payload says that they are apart.
inline constexpr int kInputRegion = 3;
inline constexpr int kOutputRegion = 4;

struct Payload {
  Chip chip;
  std::vector<uint32_t> words;
};

// COP1, which every driver takes. The commands start at a multiple of 16 bytes. Throws an Error if
// they take 16 MiB or more.
std::string WrapPayload(uint32_t config_word, std::span<const uint32_t> words);
// The same in COP2.
std::string WrapCop2Payload(uint32_t config_word, std::span<const uint32_t> words,
                            bool has_io_regions, int64_t fast_bytes);

// Whether the bytes start as a payload does.
bool IsPayload(std::string_view bytes);

// Throws an Error for whatever the driver would refuse. The library has the chips.
Payload ParsePayload(std::string_view bytes, const rules::Library& library);

bool HasIoRegions(std::string_view payload);
// In each of those two regions the tensors follow each other, in the order of their operator. Gives
// the offset of each, and then the size of the region.
std::vector<int64_t> IoOffsets(std::span<const int64_t> tensor_bytes);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_STREAM_PAYLOAD_H_
