// What the options say of the memories around the NPU. They mean what Vela's do.

#ifndef REGRAFT_BACKENDS_ETHOS_U_BOARD_BOARD_H_
#define REGRAFT_BACKENDS_ETHOS_U_BOARD_BOARD_H_

#include <cstdint>
#include <optional>

#include "backends/ethos_u/stream/estimate.h"

namespace regraft::backends {
struct Settings;
}  // namespace regraft::backends

namespace regraft::backends::ethos_u {

inline constexpr const char* kConfigOption = "config";
inline constexpr const char* kSystemOption = "system-config";
inline constexpr const char* kMemoryModeOption = "memory-mode";

struct Board {
  enum class Kind : uint8_t { kSram, kDram, kOnChipFlash, kOffChipFlash };

  // The defaults are Vela's, for a key that a file leaves out.
  struct Memory {
    Kind kind = Kind::kSram;
    double clock_scale = 1;
    int64_t ports = 1;
    int64_t burst_bytes = 64;
    int64_t read_latency = 1;
    std::optional<int64_t> most_reads;
  };

  struct System {
    std::optional<double> clock_hertz;
    Memory sram;
    // The SRAM again, if both ports lead there.
    Memory external;
  };

  std::optional<System> system;
  std::optional<MemoryMode> mode;
  // The most fast memory in the dedicated mode. In the others, a size that the arena should have.
  std::optional<int64_t> sram_bytes;

  // The chip, with the system's memories behind its ports.
  Chip Around(Chip chip) const;
};

// Throws a UsageError for a wrong option, and an Error for a mistake in a file.
Board BoardOf(const Settings& settings);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_BOARD_BOARD_H_
