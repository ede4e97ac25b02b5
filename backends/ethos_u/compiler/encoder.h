// Writes operations as command words. A register is set only when its value changes.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_ENCODER_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_ENCODER_H_

#include <cstdint>
#include <vector>

#include "backends/ethos_u/stream/chip.h"

namespace regraft::backends::ethos_u {

std::vector<uint32_t> Encode(const std::vector<Operation>& operations, const Chip& chip);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_ENCODER_H_
