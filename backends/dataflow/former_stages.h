// Releases that lower a model better merge or replace some of its stages. A stored folding file
// still names those, so this tells such a name from a mistake, and finds where its work went.

#ifndef REGRAFT_BACKENDS_DATAFLOW_FORMER_STAGES_H_
#define REGRAFT_BACKENDS_DATAFLOW_FORMER_STAGES_H_

#include <string>
#include <vector>

#include "backends/backend.h"
#include "backends/dataflow/design.h"

namespace regraft::backends::dataflow {

// Whether the network lacks this stage, though it is named after a node of the model and a job.
bool IsFormerStage(const std::string& name, const Job& job, const Design& network);

// Whether such a stage would write this FIFO.
bool IsFormerFifo(const std::string& name, const Job& job, const Design& network);

// The stages that may do its work now, by their places in the network.
struct Heirs {
  // They do the same job, in the layer of its node.
  std::vector<size_t> renamed;
  // They were made from its node, and work element by element.
  std::vector<size_t> merged;
};
Heirs HeirsOf(const std::string& name, const Job& job, const Design& network);

}  // namespace regraft::backends::dataflow

#endif  // REGRAFT_BACKENDS_DATAFLOW_FORMER_STAGES_H_
