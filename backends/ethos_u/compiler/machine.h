// What a job is compiled for: the chip, and how it is to use the board's memories.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_MACHINE_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_MACHINE_H_

#include <cstdint>

#include "backends/ethos_u/stream/estimate.h"

namespace regraft::backends {
struct Job;
}  // namespace regraft::backends

namespace regraft::backends::ethos_u {

inline constexpr const char* kFastBytesOption = "fast-ram-limit";

struct Machine {
  Chip chip;
  MemoryMode mode = MemoryMode::kSharedSram;
  // The size of region 2, if there is one.
  int64_t fast_bytes = 0;
  // Whether each stream has its inputs in region 3, and its outputs in region 4.
  bool has_io_regions = false;

  // For what only the NPU sees.
  int private_region() const {
    return mode == MemoryMode::kDedicatedSram ? kFastRegion : kArenaRegion;
  }
};

Machine MachineOf(const Job& job);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_MACHINE_H_
