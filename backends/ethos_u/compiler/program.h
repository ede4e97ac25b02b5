// A model compiled for an Ethos-U, before it is written as C or as a .tflite file.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_PROGRAM_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_PROGRAM_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "backends/backend.h"
#include "backends/ethos_u/compiler/emission.h"
#include "backends/ethos_u/compiler/machine.h"
#include "backends/ethos_u/compiler/network.h"
#include "backends/ethos_u/stream/estimate.h"
#include "backends/memory/plan.h"

namespace regraft::backends::ethos_u {

struct Program {
  Chip chip{};
  // The job's graph, with each run of nodes on the NPU as one opaque node. The other nodes are
  // copies, and Nodes() is the order to run them in.
  ir::Graph graph;
  // For each of those copies, by Node::id: its node in the job's graph.
  std::map<size_t, const ir::Node*> originals;
  // For each opaque node, by Node::id: what it stands for in the job's graph.
  std::map<size_t, Run> runs;
  // For `graph`. The streams reach the whole arena as region 1.
  MemoryPlan plan;
  // For each of those opaque nodes, by Node::id: its command words, without the driver's header.
  std::map<size_t, std::vector<uint32_t>> streams;
  // The same before they were encoded, with the nodes of the job's graph that they serve.
  std::map<size_t, Emission> emissions;
  // Region 0, which the streams share.
  std::string constants;
  // The size of region 2, which only Dedicated_Sram uses.
  int64_t fast_bytes = 0;
  // With Machine::has_io_regions, the size of region 1. The streams then ignore `plan`.
  std::optional<int64_t> own_scratch_bytes;
  MemoryMode memory_mode = MemoryMode::kSharedSram;
  // These two have the Node::ids of the job's graph.
  std::map<size_t, Figures> node_figures;
  std::vector<MemoryMap> memories;

  bool has_io_regions() const { return own_scratch_bytes.has_value(); }
  int64_t scratch_bytes() const { return own_scratch_bytes.value_or(plan.arena_bytes); }
};

Program CompileProgram(const Job& job, const Machine& machine);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_PROGRAM_H_
