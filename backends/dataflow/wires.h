// Stages that each turn a word into a word in every step need no FIFO between them. A run of them
// is then one pipeline.

#ifndef REGRAFT_BACKENDS_DATAFLOW_WIRES_H_
#define REGRAFT_BACKENDS_DATAFLOW_WIRES_H_

#include "backends/dataflow/design.h"

namespace regraft::backends::dataflow {

// Whether its ports are an input and an output, which both move a word in every step.
bool IsWordByWord(const Design& design, const Stage& stage);

// Takes the FIFO from between a generated stage and another, or a streaming one. Blocks keep
// theirs, since their ready and valid signals may depend on each other.
void LayWires(Design& design);

// The design as a Simulator needs it, with one stage for each run.
Design WithoutWires(Design design);

// From a design to its form without wires, or back.
void CopyDepths(const Design& from, Design& design);

}  // namespace regraft::backends::dataflow

#endif  // REGRAFT_BACKENDS_DATAFLOW_WIRES_H_
