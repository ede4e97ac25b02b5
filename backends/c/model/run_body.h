#ifndef REGRAFT_BACKENDS_C_MODEL_RUN_BODY_H_
#define REGRAFT_BACKENDS_C_MODEL_RUN_BODY_H_

#include <functional>
#include <optional>
#include <string>

#include "backends/c/files/source_file.h"
#include "backends/c/model/layer_reports.h"
#include "backends/c/model/resumption.h"
#include "backends/c/schedule/schedule.h"

namespace regraft::backends::c {

// A statement to run after each call, given an expression for the plan's tick. It may be empty.
// Where a loop makes another tick come next than the following one, it is given that too.
using Probe = std::function<std::string(const std::string& tick, std::optional<size_t> next)>;

// Appends the nodes' functions to `file`, and returns the statements that run them all.
// `reports` and `resumption` may be null.
std::string PrintCalls(const Schedule& schedule, const Probe& probe, LayerReports* reports,
                       Resumption* resumption, SourceFile& file);

}  // namespace regraft::backends::c

#endif  // REGRAFT_BACKENDS_C_MODEL_RUN_BODY_H_
