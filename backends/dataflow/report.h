#ifndef REGRAFT_BACKENDS_DATAFLOW_REPORT_H_
#define REGRAFT_BACKENDS_DATAFLOW_REPORT_H_

#include <string>

#include "backends/backend.h"
#include "backends/dataflow/folding.h"
#include "backends/dataflow/part.h"

namespace regraft::backends::dataflow {

// Adds the figures and notes of a plan, and the table of its stages as NAME_report.txt.
void AddReport(const Plan& plan, const std::string& name, const Part& part,
               Compilation& compilation);

// For Compilation::node_kernels.
std::map<size_t, std::string> OtherKernels(const Design& design, const ir::Graph& graph);

// Each stage's buffers, and the FIFOs before it.
MemoryMap MemoryMapOf(const Design& design);

}  // namespace regraft::backends::dataflow

#endif  // REGRAFT_BACKENDS_DATAFLOW_REPORT_H_
