#ifndef REGRAFT_BACKENDS_DATAFLOW_NETWORK_H_
#define REGRAFT_BACKENDS_DATAFLOW_NETWORK_H_

#include <functional>
#include <string>
#include <vector>

#include "backends/backend.h"
#include "backends/dataflow/design.h"
#include "backends/dataflow/loop_stages.h"
#include "backends/printing/spelling.h"

namespace regraft::backends::dataflow {

// What a back end asks to have built.
struct Commission {
  // For the whole graph.
  Commission(const ir::Graph& graph, Identifiers words);

  // The words of the design's language, which no stage or stream gets as its name.
  Identifiers taken;
  std::vector<ir::Port> inputs;
  std::vector<ir::Port> outputs;
  std::vector<const ir::Node*> nodes;
  // By default, one for each iteration of an innermost loop.
  WorkCycles work_cycles;
  // May give stages other hardware, once they have their names.
  std::function<void(Design&)> amend = [](Design& /*design*/) {};
  LanePrice price_of = PriceOfLoops;
  // Gives Stage::pipeline_depth at the stage's folding. It throws if it cannot build the stage.
  std::function<int64_t(const Stage&)> depth_of = [](const Stage& stage) {
    return stage.choice().costs.depth;
  };
  // Gives Stage::generated and the depth to each stage whose choice is generated, for a clock in
  // MHz. By default it throws if there is one.
  std::function<void(Design&, double)> generate;
};

// What the stage of a node is called, before that is made an identifier.
std::string StageName(const std::string& node, const std::string& op);

// The value whose elements a view such as a Reshape shows, or else the value itself.
const ir::Value* BehindViews(const ir::Value* value);

// The stages, with forks and AXI-Stream ports, not yet folded.
Design BuildNetwork(const Job& job, const Commission& commission);

// For a folded design: puts a converter into each stream whose ends differ in width.
void InsertConverters(const Job& job, Design& design);

}  // namespace regraft::backends::dataflow

#endif  // REGRAFT_BACKENDS_DATAFLOW_NETWORK_H_
