// What the NPU was doing at an offset in its commands, such as the `qread` that Arm's driver
// prints.

#ifndef REGRAFT_BACKENDS_ETHOS_U_DISASSEMBLY_OFFSETS_H_
#define REGRAFT_BACKENDS_ETHOS_U_DISASSEMBLY_OFFSETS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/ethos_u/disassembly/disassembly.h"

namespace regraft::backends::ethos_u {

struct Whereabouts {
  const CommandStream* stream = nullptr;
  // The name of the command there. It is empty at the end of the stream.
  std::string command;
  // The operation that the command prepares or starts. After the last there is none.
  std::optional<size_t> operation;
  // The earlier operations that may be unfinished.
  std::vector<size_t> in_flight;
};

// The driver does not say which stream it ran, so there is an entry for each that is long enough.
// Throws an Error if none is.
std::vector<Whereabouts> WhereaboutsAt(int64_t offset, const Disassembly& disassembly);

std::string WhereaboutsText(int64_t offset, const std::vector<Whereabouts>& places);
std::string WhereaboutsJson(int64_t offset, const std::vector<Whereabouts>& places);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_DISASSEMBLY_OFFSETS_H_
