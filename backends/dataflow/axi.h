#ifndef REGRAFT_BACKENDS_DATAFLOW_AXI_H_
#define REGRAFT_BACKENDS_DATAFLOW_AXI_H_

#include <cstdint>

#include "backends/dataflow/design.h"
#include "backends/dataflow/prices.h"

namespace regraft::backends::dataflow {

// The stage between a terminal and a stream inside the design.
Stage AxiStage(const Terminal& terminal, int64_t widest_beat_bits, const Prices& prices);

}  // namespace regraft::backends::dataflow

#endif  // REGRAFT_BACKENDS_DATAFLOW_AXI_H_
