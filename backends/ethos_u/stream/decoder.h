// Turns command words into operations, by following the registers as the NPU does.

#ifndef REGRAFT_BACKENDS_ETHOS_U_STREAM_DECODER_H_
#define REGRAFT_BACKENDS_ETHOS_U_STREAM_DECODER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "backends/ethos_u/stream/chip.h"
#include "backends/ethos_u/stream/operation.h"
#include "backends/ethos_u/stream/register_file.h"

namespace regraft::backends::ethos_u {

// Throws an Error for an unknown code, and if the last command is cut off.
std::vector<Instruction> SplitInstructions(std::span<const uint32_t> words, const Chip& chip);

// For each operation that Decode() gives, the offset in bytes of the command that starts it.
std::vector<int64_t> OperationOffsets(std::span<const uint32_t> words, const Chip& chip);

// Only the registers that an operation depends on are read, and its other fields keep their
// defaults. Throws an Error for an unknown command, a register that is read but was never written,
// a value that a register cannot hold, and a stream that does not end with its STOP.
std::vector<Operation> Decode(std::span<const uint32_t> words, const Chip& chip);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_STREAM_DECODER_H_
