// A strategy spelt out: each kernel operation in order, and when each byte of memory is alive.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_SCHEDULE_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_SCHEDULE_H_

#include <optional>
#include <string_view>
#include <vector>

#include "backends/ethos_u/compiler/strategy.h"
#include "backends/memory/plan.h"

namespace regraft::backends::ethos_u {

// The kind of a buffer for weights.
inline constexpr std::string_view kWeightsKind = "weights";

// One kernel operation. Each is a tick of the run's step.
struct Task {
  Piece piece;
  Tiling tiling;
  const PackedWeights* weights = nullptr;
  // The buffer that it reads them from, if any. A DMA fills that once, when its life has begun.
  std::optional<size_t> weight_buffer;
};

struct Schedule {
  std::vector<Task> tasks;
  std::vector<Buffer> buffers;
  // For each store. A constant has no buffer.
  std::vector<std::optional<size_t>> store_buffers;
  std::vector<std::optional<int64_t>> ring_rows;
};

Schedule ScheduleOf(const Network& network, const Strategy& strategy, const Chip& chip,
                    WeightPacker& packer);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_SCHEDULE_H_
