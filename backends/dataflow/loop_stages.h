// Stages that are made from the loops of a `compute`.

#ifndef REGRAFT_BACKENDS_DATAFLOW_LOOP_STAGES_H_
#define REGRAFT_BACKENDS_DATAFLOW_LOOP_STAGES_H_

#include <functional>
#include <vector>

#include "backends/dataflow/design.h"
#include "backends/dataflow/prices.h"
#include "engine/loops/program.h"

namespace regraft::backends::dataflow {

// The most cycles that a stage which holds a whole frame takes to run a program.
using WorkCycles = std::function<double(const loops::Program&)>;

// What one lane of such a stage takes, if it has only that one.
using LanePrice = std::function<Costs(const Stage&, const Prices&)>;

// A LanePrice that adds up the operations and arrays of its loops.
Costs PriceOfLoops(const Stage& stage, const Prices& prices);

// A stage with a port for each of `streamed`, which are buffers of the program, inputs first. It
// streams if its loops allow that. Otherwise it reads a whole frame, computes, and writes.
//
// If the program can fail, one more port gives a word for each frame: 1 if it did, or else 0.
Stage LoopStage(const loops::Program& program, const std::vector<loops::BufferPtr>& streamed,
                const rules::Target& target, const Prices& prices, const WorkCycles& work_cycles,
                const LanePrice& price_of);

}  // namespace regraft::backends::dataflow

#endif  // REGRAFT_BACKENDS_DATAFLOW_LOOP_STAGES_H_
