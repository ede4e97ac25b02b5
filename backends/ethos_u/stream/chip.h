// The six configurations of the Ethos-U55 and U65.

#ifndef REGRAFT_BACKENDS_ETHOS_U_STREAM_CHIP_H_
#define REGRAFT_BACKENDS_ETHOS_U_STREAM_CHIP_H_

#include <cstdint>
#include <string_view>

#include "backends/ethos_u/stream/operation.h"

namespace regraft::backends::ethos_u {

inline constexpr int64_t kBankBytes = 1024;
inline constexpr Shape kLargestBlock = {32, 64, 128};
inline constexpr int kKernelsInFlight = 2;

// A buffer in SHRAM takes a multiple of this many banks.
struct Granules {
  int64_t ifm;
  int64_t ifm_32_bit;
  int64_t accumulator_32_bit;
  int64_t accumulator_40_bit;
};

struct Chip {
  // As in "ethos-u55-128".
  std::string_view name;
  uint32_t config_word;
  // For each cycle, over all cores.
  int64_t macs;
  int cores;
  // In each core.
  int64_t banks;
  Shape micro_block;
  Granules granules;
  int dmas_in_flight;

  bool is_u65() const { return config_word >> 28 == 1; }
  // Where table 0 is in SHRAM. Table n starts 256 * n bytes later.
  int64_t table_address() const { return (banks - 2) * kBankBytes; }
  // If so, an operation that uses no table overwrites the tables.
  bool shares_table_banks() const { return banks == 16; }
};

// Both throw an Error if there is no such chip.
const Chip& ChipOf(uint32_t config_word);
const Chip& ChipNamed(std::string_view name);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_STREAM_CHIP_H_
