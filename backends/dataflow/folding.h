#ifndef REGRAFT_BACKENDS_DATAFLOW_FOLDING_H_
#define REGRAFT_BACKENDS_DATAFLOW_FOLDING_H_

#include <cstdint>
#include <optional>
#include <string>

#include "backends/backend.h"
#include "backends/dataflow/design.h"
#include "backends/dataflow/network.h"
#include "backends/dataflow/simulation.h"

namespace regraft::backends::dataflow {

// A design with all its choices made.
struct Plan {
  Design design;
  Timing timing;
  double clock_mhz = 0;
  // What became of a folding file from an earlier release.
  std::optional<std::string> migration_note;
};

// Folds the job's graph to the aim and the limits in its settings, and sizes the FIFOs. The part is
// a limit too, unless a folding file lists stages. Throws if they cannot be met.
Plan MakePlan(const Job& job, const Commission& commission);

// The same plan or, if it is too large for the part, one that ignores the part.
Plan MakePlanToSimulate(const Job& job, const Commission& commission);

}  // namespace regraft::backends::dataflow

#endif  // REGRAFT_BACKENDS_DATAFLOW_FOLDING_H_
