// The modules of stages that are made from the loops of a `compute`. These throw a Refusal for
// floats.

#ifndef REGRAFT_BACKENDS_RTL_LOOP_MODULES_H_
#define REGRAFT_BACKENDS_RTL_LOOP_MODULES_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "backends/dataflow/design.h"
#include "backends/rtl/netlist.h"

namespace regraft::backends::rtl {

struct LoopModule {
  // All that comes after the ports, which are `clk`, `rst` and a stream for each of the stage's.
  std::string body;
  // By the names of their files.
  std::map<std::string, ir::Tensor> memories;
  // For a pipeline, those of one lane.
  std::vector<Piece> pieces;
  int64_t pipeline_depth = 1;
};

// Takes a word of each input in every cycle. The memories' files have names that start with `name`.
LoopModule PipelineModule(const dataflow::StreamingBody& body, const dataflow::Stage& stage,
                          const std::string& name);

// Reads a frame into RAM, carries out one statement after another, and writes.
LoopModule MachineModule(const dataflow::BufferedBody& body, const dataflow::Stage& stage,
                         const std::string& name);

// The most cycles that those statements take.
double MachineCycles(const loops::Program& program);

}  // namespace regraft::backends::rtl

#endif  // REGRAFT_BACKENDS_RTL_LOOP_MODULES_H_
