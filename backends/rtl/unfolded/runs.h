// Generated stages with wires between them become one circuit, so that constants and ranges pass
// from each to the next, and registers go wherever they are cheapest.

#ifndef REGRAFT_BACKENDS_RTL_UNFOLDED_RUNS_H_
#define REGRAFT_BACKENDS_RTL_UNFOLDED_RUNS_H_

#include <functional>

#include "backends/backend.h"
#include "backends/dataflow/design.h"

namespace regraft::backends::rtl {

// For Commission::generate. It keeps what it has made, since many foldings may have the same run.
// A run's module is named after its last stage, and has the streams `x` and `y`.
std::function<void(dataflow::Design&, double)> UnfoldedRuns(const Job& job);

}  // namespace regraft::backends::rtl

#endif  // REGRAFT_BACKENDS_RTL_UNFOLDED_RUNS_H_
