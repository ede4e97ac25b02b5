// Compresses weights into the bitstream that an Ethos-U decodes as it runs.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_WEIGHT_ENCODER_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_WEIGHT_ENCODER_H_

#include <cstdint>
#include <span>
#include <string>

namespace regraft::backends::ethos_u {

// The weights are in the order in which the hardware reads them, and within -255..255. The result
// is a multiple of 16 bytes, and empty if there are none.
std::string EncodeWeights(std::span<const int16_t> ordered);

// In a U85's fast format. The weights must span at most 256 numbers.
std::string EncodeFastWeights(std::span<const int16_t> ordered);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_WEIGHT_ENCODER_H_
