// Stages that the folding file gives to a target for Verilog. Vitis takes each as a black box.

#ifndef REGRAFT_BACKENDS_HLS_VERILOG_STAGES_H_
#define REGRAFT_BACKENDS_HLS_VERILOG_STAGES_H_

#include <string>

#include "backends/backend.h"
#include "backends/dataflow/network.h"
#include "backends/rtl/black_box.h"

namespace regraft::backends::hls {

// For the job's whole graph, with such stages in place of their C++.
dataflow::Commission CommissionOf(const Job& job);

bool IsVerilog(const dataflow::Stage& stage);

// Of its module, its function and their files, in the design `name`.
std::string BlackBoxName(const std::string& name, const dataflow::Stage& stage);
rtl::BlackBox BlackBoxOf(const dataflow::Stage& stage);

// As Backend::MissingTool, for simulating the stage.
std::optional<std::string> MissingSimulator(const dataflow::Stage& stage);

}  // namespace regraft::backends::hls

#endif  // REGRAFT_BACKENDS_HLS_VERILOG_STAGES_H_
