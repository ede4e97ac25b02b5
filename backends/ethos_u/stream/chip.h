// A configuration of an Ethos-U and its memories, from rules/targets/ethos-u.

#ifndef REGRAFT_BACKENDS_ETHOS_U_STREAM_CHIP_H_
#define REGRAFT_BACKENDS_ETHOS_U_STREAM_CHIP_H_

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/ethos_u/stream/operation.h"

namespace regraft::rules {
class Library;
struct Target;
}  // namespace regraft::rules

namespace regraft::backends::ethos_u {

inline constexpr int64_t kBankBytes = 1024;
// Of all the tables together.
inline constexpr int64_t kTableAreaBytes = 2 * kBankBytes;
inline constexpr int kKernelsInFlight = 2;

// They have their numbers in the configuration word.
enum class Product : uint8_t { kU55, kU65, kU85 };

constexpr Product ProductOf(uint32_t config_word) {
  return static_cast<Product>(config_word >> 28);
}

// A buffer in SHRAM takes a multiple of this many banks.
struct Granules {
  int64_t ifm;
  int64_t ifm_32_bit;
  int64_t accumulator_32_bit;
  int64_t accumulator_40_bit;
};

// A U85 has these in place of SHRAM. The sizes are bytes.
struct Buffers {
  int64_t input = 0;
  int64_t accumulator = 0;
  int64_t output = 0;
  int64_t chain = 0;

  bool operator==(const Buffers&) const = default;
};

// Each of these reads memory through a buffer of its own.
enum class Reader : uint8_t { kDma, kWindowInput, kOperand, kWeights, kFastWeights, kRecords };

// What a micro-block of a U85 can be fit for, besides elementwise modes.
enum class Work : uint8_t { kConv, kPointwise, kProduct, kWindow, kReduceSum, kResize };

struct MicroBlock {
  Shape shape;
  // The pieces of which the input buffer is given out, for 16, 32 and more bytes of channels. Their
  // depths count 16 bytes.
  std::array<Shape, 3> input_units;
  // For inputs of 8, 16 and 32 bits.
  std::array<std::set<Work>, 3> works;

  bool operator==(const MicroBlock&) const = default;
};

struct MemoryTiming {
  double bytes_per_cycle;
  // A transfer takes as long as the next multiple of this.
  int64_t transfer_bytes;
  double latency_cycles;
  // How many bytes it lets a reader of a U85 have asked for, and not yet got.
  double bytes_in_flight = HUGE_VAL;
};

struct Chip {
  // As in "ethos-u55-128".
  std::string name;
  uint32_t config_word;
  // For each cycle, over all cores.
  int64_t macs;
  int cores = 1;
  int weight_decoders = 1;
  int dmas_in_flight;

  // For a U55 or a U65. The banks are those of each core.
  int64_t banks = 0;
  Shape micro_block;
  Granules granules = {};

  // For a U85. The cycles are those of the output stage, for an element of 8, 16 and 32 bits.
  Buffers buffers;
  std::vector<MicroBlock> micro_blocks;
  std::array<double, 3> output_cycles = {};
  // By Reader: how many bytes it can have asked for, and not yet got.
  std::array<int64_t, 6> bytes_in_flight = {};

  // What is behind each of its two ports.
  MemoryTiming sram;
  MemoryTiming external;
  std::optional<double> clock_hertz;

  Product product() const { return ProductOf(config_word); }
  bool is_u85() const { return product() == Product::kU85; }
  Shape largest_block() const { return is_u85() ? Shape{128, 128, 1024} : Shape{32, 64, 128}; }
  int largest_block_dependency() const { return is_u85() ? 7 : 3; }
  // Where table 0 is in SHRAM. Table n starts 256 * n bytes later.
  int64_t table_address() const { return is_u85() ? 0 : (banks - 2) * kBankBytes; }
  // If so, an operation that uses no table overwrites the tables.
  bool shares_table_banks() const { return banks == 16; }
};

// A target may have other memories than the one that first gave its `config_word`, but not other
// hardware: a payload names its chip by that word alone. A wrong setting throws, with its place.
Chip ChipOf(const rules::Target& target, const rules::Library& library);
// Throws if no target has this word.
Chip ChipOf(uint32_t config_word, const rules::Library& library);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_STREAM_CHIP_H_
