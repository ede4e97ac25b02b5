// What `regraft disassemble` finds in a file: its command streams, each decoded, checked and
// estimated.

#ifndef REGRAFT_BACKENDS_ETHOS_U_DISASSEMBLY_DISASSEMBLY_H_
#define REGRAFT_BACKENDS_ETHOS_U_DISASSEMBLY_DISASSEMBLY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/ethos_u/board/board.h"
#include "backends/ethos_u/stream/checker.h"
#include "backends/ethos_u/stream/estimate.h"
#include "backends/ethos_u/stream/payload.h"

namespace regraft::backends::ethos_u {

struct CommandStream {
  // The position of its operator in the model.
  size_t position = 0;
  Payload payload;
  std::vector<Operation> operations;
  std::vector<Finding> findings;
  StreamEstimate estimate;
  // What a listing calls it, as in "Operator 0".
  std::string title;
  // For each operation: where the command that starts it is, and the name of its node if known.
  std::vector<int64_t> offsets;
  std::vector<std::string> nodes;
};

// A bare payload does not say these.
struct MemoryUse {
  int64_t constant_bytes = 0;
  int64_t arena_bytes = 0;
  int64_t fast_bytes = 0;
  // One of the last two, by the memory mode.
  int64_t sram_bytes = 0;
};

struct Disassembly {
  std::vector<CommandStream> streams;
  int64_t cpu_operators = 0;
  MemoryMode memory_mode = MemoryMode::kSharedSram;
  std::optional<MemoryUse> memory;
  // Without the payloads' headers.
  int64_t command_bytes = 0;
  Cost estimate;
};

// Whether the file is a compiled .tflite or .npz file, a payload or a NAME_npu.c.
bool HasCommands(const std::string& contents);

// Takes such a file. Without a memory mode, it is the dedicated one if a stream uses the fast
// region, and otherwise the shared one.
Disassembly Disassemble(const std::string& contents, const Board& board,
                        const rules::Library& library);

// Gives each stream the names that a NAME_npu.c has for the very same commands, if it has them.
void NameNodes(const std::string& npu_source, const rules::Library& library,
               Disassembly& disassembly);

std::string ListingText(const Disassembly& disassembly);
std::string ListingJson(const Disassembly& disassembly);
// Each command as it is stored. This works on streams that do not decode, too.
std::string CommandsText(const std::string& contents, const rules::Library& library);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_DISASSEMBLY_DISASSEMBLY_H_
