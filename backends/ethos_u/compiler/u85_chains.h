// A U85 can pass a result to elementwise operations, and transpose or reverse it, on its way to
// memory. This joins the layers for which that works.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_U85_CHAINS_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_U85_CHAINS_H_

#include "backends/ethos_u/compiler/layer.h"

namespace regraft::backends::ethos_u {

// The layers must have a U85's settings, and the stores must list no users yet.
void JoinLayers(Network& network, const Chip& chip);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_U85_CHAINS_H_
