// What planning needs for a recurrent layer that is written out step by step. Its layers work on
// parts of long sequences, and use the same weights again and again.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_SEQUENCES_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_SEQUENCES_H_

#include <vector>

#include "backends/ethos_u/compiler/layer.h"

namespace regraft::backends::ethos_u {

// Moves each layer that makes more than it reads, and long before that is needed, to its first
// reader. The stores must not list their users yet, and none may be written twice in one place.
void DelayEarlyLayers(Network& network);

// For each layer that runs whole: how many bytes of the stores that are alive then are still to be
// written, or have been read for the last time. It is 0 in a network without repeated weights.
std::vector<int64_t> IdleBytes(const Network& network);

// Each list has the layers, in order, that have the same weights and records.
using WeightUsers = std::vector<std::vector<size_t>>;

// Those of the weights that most layers use, or with `takes_all` of any that several do.
WeightUsers RepeatedWeights(const Network& network, bool takes_all);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_SEQUENCES_H_
