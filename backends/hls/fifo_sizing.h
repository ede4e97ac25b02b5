#ifndef REGRAFT_BACKENDS_HLS_FIFO_SIZING_H_
#define REGRAFT_BACKENDS_HLS_FIFO_SIZING_H_

#include "backends/hls/design.h"
#include "backends/hls/simulation.h"

namespace regraft::backends::hls {

// Gives each FIFO a depth at which the design keeps up with its slowest stage. Then makes them,
// the largest first, as shallow as the simulator finds that they can be.
void SizeFifos(Design& design, Simulator& simulator);

}  // namespace regraft::backends::hls

#endif  // REGRAFT_BACKENDS_HLS_FIFO_SIZING_H_
