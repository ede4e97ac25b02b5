#ifndef REGRAFT_BACKENDS_HLS_NETWORK_H_
#define REGRAFT_BACKENDS_HLS_NETWORK_H_

#include "backends/backend.h"
#include "backends/hls/design.h"

namespace regraft::backends::hls {

// The stages of the job's graph, with forks and AXI-Stream ports, not yet folded.
Design BuildNetwork(const Job& job);

// For a folded design: puts a converter into each stream whose ends differ in width.
void InsertConverters(const Job& job, Design& design);

}  // namespace regraft::backends::hls

#endif  // REGRAFT_BACKENDS_HLS_NETWORK_H_
