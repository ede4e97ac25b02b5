// Estimates the cycles and the memory traffic of NPU operations. It is a model, and no silicon was
// measured: docs/internals/ethos-u.md gives the method.

#ifndef REGRAFT_BACKENDS_ETHOS_U_STREAM_ESTIMATE_H_
#define REGRAFT_BACKENDS_ETHOS_U_STREAM_ESTIMATE_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "backends/ethos_u/stream/chip.h"
#include "backends/ethos_u/stream/operation.h"

namespace regraft::backends::ethos_u {

// Which regions are in SRAM. The others are in external memory: flash for a U55, DRAM for the
// others.
enum class MemoryMode : uint8_t {
  // All but the constants.
  kSharedSram,
  // All.
  kSramOnly,
  // Only the fast region.
  kDedicatedSram
};

// Vela's names, in the order of the enumerators.
const std::vector<std::string>& MemoryModeNames();

// Bytes that cross each of the NPU's two ports, counting each time that they do.
struct Traffic {
  int64_t sram_read = 0;
  int64_t sram_written = 0;
  int64_t external_read = 0;
  int64_t external_written = 0;

  Traffic& operator+=(const Traffic& other);
};

struct Cost {
  int64_t cycles = 0;
  // The multiplications that the result needs, whatever the hardware wastes.
  int64_t macs = 0;
  Traffic traffic;
  // For how many of the cycles each port is busy, and the output stage.
  int64_t sram_cycles = 0;
  int64_t external_cycles = 0;
  int64_t output_cycles = 0;
};

// One operation with the NPU to itself, in constant time. Addresses, scales and the SHRAM layout do
// not matter. These do: shapes, the window, the block, the traversal, the accumulator, regions,
// layouts, element sizes, `stride_x`, the bytes of weights and records, and `block_dependency`.
Cost EstimateKernel(const KernelOperation& operation, const Chip& chip, MemoryMode mode);
Cost EstimateDma(const Dma& dma, const Chip& chip, MemoryMode mode);

// The operations of a chain share the output stage and the ports, and hide behind the multipliers.
Cost Chained(const Cost& chain, const Cost& follower);

// From 0 to 1. A DMA gets what the running kernel operation leaves of each port.
double DmaSpeed(const Cost& dma, const Cost& kernel);

struct StreamEstimate {
  struct Step {
    Cost alone;
    // The cycles for which it runs, or for a DMA those for which nothing else does. These add up
    // to the total. Those of a chain go to its first operation.
    int64_t added_cycles = 0;
  };

  // One for each operation, waits included.
  std::vector<Step> steps;
  Cost total;
};

// DMAs run beside kernel operations, as far as the waits and the memories' bandwidth allow.
StreamEstimate EstimateStream(std::span<const Operation> operations, const Chip& chip,
                              MemoryMode mode);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_STREAM_ESTIMATE_H_
