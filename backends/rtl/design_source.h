// The Verilog that is synthesised.

#ifndef REGRAFT_BACKENDS_RTL_DESIGN_SOURCE_H_
#define REGRAFT_BACKENDS_RTL_DESIGN_SOURCE_H_

#include <cstdint>
#include <string>

#include "backends/backend.h"
#include "backends/dataflow/design.h"
#include "backends/dataflow/prices.h"

namespace regraft::backends::rtl {

// For Commission::depth_of.
int64_t PipelineDepth(const dataflow::Stage& stage);

// For Commission::price_of.
dataflow::Costs LoopPrice(const dataflow::Stage& stage, const dataflow::Prices& prices);

// The top module, all the modules that it needs, their memories, and the figures on constants.
Compilation PrintDesign(const Job& job, const dataflow::Design& design);

}  // namespace regraft::backends::rtl

#endif  // REGRAFT_BACKENDS_RTL_DESIGN_SOURCE_H_
