#ifndef REGRAFT_BACKENDS_HLS_AXI_H_
#define REGRAFT_BACKENDS_HLS_AXI_H_

#include <cstdint>

#include "backends/hls/design.h"

namespace regraft::backends::hls {

// The stage between a terminal and a stream inside the design.
Stage AxiStage(const Terminal& terminal, int64_t widest_beat_bits);

}  // namespace regraft::backends::hls

#endif  // REGRAFT_BACKENDS_HLS_AXI_H_
