// An operation on single elements takes 8 or 16 channels at a time, whatever their number.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_LANES_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_LANES_H_

#include "backends/ethos_u/compiler/layer.h"
#include "backends/ethos_u/stream/chip.h"

namespace regraft::backends::ethos_u {

// Cuts the rows of such a layer into other pixels, if that leaves fewer lanes idle. It keeps its
// rows, and so can still run in stripes.
void FillLanes(const Chip& chip, Layer& layer);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_LANES_H_
