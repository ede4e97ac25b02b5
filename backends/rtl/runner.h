// Runs the host's C and simulates the design, with the programs that the target names.

#ifndef REGRAFT_BACKENDS_RTL_RUNNER_H_
#define REGRAFT_BACKENDS_RTL_RUNNER_H_

#include <optional>
#include <string>
#include <vector>

#include "backends/backend.h"
#include "backends/dataflow/folding.h"
#include "backends/rtl/host_source.h"

namespace regraft::backends::rtl {

// As Backend::MissingTool.
std::optional<std::string> MissingTool(const rules::Target& target);

// Builds the Verilog among `files`, which are in `folder`, and runs its bench. Returns what that
// prints, and throws unless it passes.
std::string Simulate(const rules::Target& target, const FileSet& files, const std::string& folder);

// `files` are those of the design. It gets the same frame several times, and stalls in the last.
Outcome BuildAndRun(const Job& job, const dataflow::Plan& plan, FileSet files,
                    const HostSource& host, const std::vector<ir::Tensor>& inputs);

}  // namespace regraft::backends::rtl

#endif  // REGRAFT_BACKENDS_RTL_RUNNER_H_
