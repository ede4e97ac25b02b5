// Builds a whole program from a strategy for each run: the memory plan, the constants and the
// commands.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_ASSEMBLY_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_ASSEMBLY_H_

#include <vector>

#include "backends/ethos_u/compiler/partition.h"
#include "backends/ethos_u/compiler/prefetch.h"
#include "backends/ethos_u/compiler/program.h"
#include "backends/ethos_u/compiler/schedule.h"

namespace regraft::backends::ethos_u {

struct Assembly {
  // All but its graph, which is the partition's.
  Program program;
  int64_t cycles = 0;
  int64_t command_bytes = 0;

  const MemoryMap& arena() const { return program.memories.front(); }
};

class Assembler {
 public:
  // There is a network for each of the partition's runs, in order.
  Assembler(const Job& job, const Partition& partition, const std::vector<Network>& networks,
            const Machine& machine, WeightPacker& packer);

  // Weights that are loaded early may fill the memory up to `bytes`.
  Assembly Assemble(const std::vector<Strategy>& strategies, int64_t bytes, Weights weights) const;

 private:
  // The tick of the plan at which a run starts.
  size_t StartOf(size_t run, const std::vector<Schedule>& schedules) const;
  // The node of the job's graph that is at work in each tick of the steps.
  std::vector<const ir::Node*> NodesByTick(const std::vector<Schedule>& schedules) const;
  std::vector<MemoryMap> Memories(const Program& program, const std::vector<Schedule>& schedules,
                                  const std::vector<std::vector<Address>>& addresses) const;

  const Partition& partition_;
  const std::vector<Network>& networks_;
  const Machine& machine_;
  WeightPacker& packer_;
  const int64_t alignment_;
  // Those of the runs have only their nodes.
  std::vector<Step> steps_;
  // The position of each run's step.
  std::vector<size_t> run_steps_;
};

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_ASSEMBLY_H_
