// A U85 has a second format for a convolution's weights. It is larger, but quicker to decode.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_FAST_WEIGHTS_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_FAST_WEIGHTS_H_

#include "backends/ethos_u/compiler/costs.h"

namespace regraft::backends::ethos_u {

// Gives it to the layers for which it pays. A percent of the network's flash is worth `flash_rate`
// percent of its cycles.
void ChooseFastWeights(Network& network, const Machine& machine, WeightPacker& packer,
                       double flash_rate);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_FAST_WEIGHTS_H_
