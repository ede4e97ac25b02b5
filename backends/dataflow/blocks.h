// Stages that are blocks of the library, as specialize rules describe them.

#ifndef REGRAFT_BACKENDS_DATAFLOW_BLOCKS_H_
#define REGRAFT_BACKENDS_DATAFLOW_BLOCKS_H_

#include <memory>
#include <string>
#include <vector>

#include "backends/backend.h"
#include "backends/dataflow/design.h"

namespace regraft::backends::dataflow {

// The tensors that a node's block streams: its inputs that are not constants, then its outputs.
std::vector<const ir::Value*> StreamedValues(const ir::Node& node);

// A stage with a port for each of those, and a choice for each rule and folding that suit the node.
// Its hardware is null if there is none.
Stage BlockStage(const Job& job, const ir::Node& node);
// The same for these rules, best first, in place of those that the node was given.
Stage BlockStage(const Job& job, const ir::Node& node, const std::vector<std::string>& rules);

// A stage that no node of the model asks for. `setting` is the target's name for its operator,
// which is applied to a stream like that of `like`.
Stage AddedStage(const Job& job, const std::string& setting, const Port& like,
                 const std::vector<int64_t>& attributes);

}  // namespace regraft::backends::dataflow

#endif  // REGRAFT_BACKENDS_DATAFLOW_BLOCKS_H_
