// A sequence is often a single row, and stripes are made of rows. So such a layer can be described
// on its side, with a row for each of its columns, and is turned back for the NPU.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_SIDEWAYS_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_SIDEWAYS_H_

#include "backends/ethos_u/compiler/layer.h"

namespace regraft::backends::ethos_u {

// Turns each layer of one row that has a store of at least `least_bytes`, and its stores.
void TurnSideways(int64_t least_bytes, Network& network);

// For an operation of such a layer.
void TurnBack(KernelOperation& operation);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_SIDEWAYS_H_
