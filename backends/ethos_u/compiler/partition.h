// Splits a graph between the NPU and the CPU.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_PARTITION_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_PARTITION_H_

#include <map>
#include <string>
#include <unordered_map>

#include "backends/ethos_u/compiler/network.h"

namespace regraft::backends::ethos_u {

struct Partition {
  // Each run is one opaque node here. The other nodes are copies.
  ir::Graph graph;
  // By the Node::id of those opaque nodes. They speak of the original graph.
  std::map<size_t, Run> runs;
  // For each of the other nodes, by Node::id: the one that it is a copy of.
  std::map<size_t, const ir::Node*> originals;
  // From each input and output of a run to its copy.
  std::unordered_map<const ir::Value*, const ir::Value*> copies;
};

// The NPU's nodes are those that are placed on `target`. A state that only they use is updated by
// their commands, and so is its own next value in the result.
Partition PartitionOf(const ir::Graph& graph, const std::string& target);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_PARTITION_H_
