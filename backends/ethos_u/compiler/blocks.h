// The NPU works through an output in blocks, whose inputs and sums must fit in its own memory.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_BLOCKS_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_BLOCKS_H_

#include <vector>

#include "backends/ethos_u/stream/chip.h"

namespace regraft::backends::ethos_u {

// The blocks that are worth trying for an operation, whether or not they fit.
std::vector<Shape> CandidateBlocks(const KernelOperation& operation, const Chip& chip);

// Gives the operation this block, cut down to its output, and the layout of SHRAM that goes with
// it. Returns whether that fits.
bool SetBlock(const Shape& block, const Chip& chip, KernelOperation& operation);

// Whether each output needs all of the input's channels, and how many of them are read at a time.
bool MixesChannels(const KernelOperation& operation);
int64_t InputBlockDepth(const KernelOperation& operation);

bool HasSecondOperand(const KernelOperation& operation);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_BLOCKS_H_
