// The npu.* operators have a U55's settings. This gives a U85 the same results with its own.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_U85_LAYERS_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_U85_LAYERS_H_

#include "backends/ethos_u/compiler/layer.h"

namespace regraft::backends::ethos_u {

// It also joins layers into chains. The stores must list no users yet.
void AdaptToU85(Network& network, const Chip& chip);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_U85_LAYERS_H_
