// Turns a run of nodes into layers. Slices, joins and reshapes become addresses where they can.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_NETWORK_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_NETWORK_H_

#include <utility>
#include <vector>

#include "backends/ethos_u/compiler/layer.h"

namespace regraft::backends::ethos_u {

// Nodes on the NPU that follow each other, with the values that cross their edge.
struct Run {
  std::vector<const ir::Node*> nodes;
  // Constants are left out.
  std::vector<const ir::Value*> inputs;
  std::vector<const ir::Value*> outputs;
  // The inputs whose bytes are needed afterwards.
  std::vector<const ir::Value*> kept;
  // The inputs whose bytes no output may take over, as the program may copy another output there.
  std::vector<const ir::Value*> fed;
  // The states among the inputs that it updates where they lie, each with its next value.
  std::vector<std::pair<const ir::Value*, const ir::Value*>> updates;
  // Whether each output must have bytes that no input and no other output has.
  bool has_own_outputs = false;
  // What is alive all the while, but not used.
  int64_t bystander_bytes = 0;
  // A tensor of this size is made fit for stripes, though that may cost time: a single row is cut
  // into columns, and a join copies its early parts, so that it need not be alive since then.
  int64_t large_bytes = INT64_MAX;
};

// The NPU cannot report bad data, so the C runs such a node too, before or after its run.
bool ChecksIndices(const ir::Node& node);

Network NetworkOf(const Run& run, const Chip& chip);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_NETWORK_H_
