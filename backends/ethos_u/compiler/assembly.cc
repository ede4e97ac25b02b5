#include "backends/ethos_u/compiler/assembly.h"

#include <algorithm>

#include "backends/ethos_u/compiler/emission.h"
#include "backends/ethos_u/compiler/encoder.h"
#include "backends/ethos_u/compiler/io_regions.h"
#include "backends/memory/arena_alignment.h"
#include "backends/memory/arena_map.h"
#include "backends/memory/rounding.h"
#include "engine/ir/control_flow.h"
#include "engine/rules/library.h"
#include "engine/semantics/staging.h"

namespace regraft::backends::ethos_u {
namespace {

// Of the Cortex-M7, M55 and M85. The arena must own its last line: invalidating one that it shared
// would undo writes to whatever lies after it.
constexpr int64_t kCacheLineBytes = 32;
// A feature map that is laid out in bricks must start at a multiple of this.
constexpr int64_t kBrickAlignment = 16;

// Each result has bytes of its own, as the kernels of TensorFlow Lite Micro need. They never run a
// loop, since only the C has those.
Step CpuStep(const Job& job, const ir::Node& node) {
  Step step{&node};
  if (rules::OperatorOf(node).view || ir::BoundsLoop(node) || ChecksIndices(node)) return step;
  step.scratch_bytes = WithContext(
      [&] { return node.Describe(); },
      [&] {
        return BackendOf(job.library->GetTarget(node.placement->target)).ScratchBytes(job, node);
      });
  if (ir::LoopAround(node.region) != nullptr) return step;
  for (size_t k = 0; k < node.outputs.size(); ++k) {
    if (!semantics::IsComputed(node, k)) continue;
    const int64_t bytes = node.outputs[k]->type.ByteCount();
    step.buffers.push_back({{bytes, 1, {{0, 0, 0, bytes}}}, {node.outputs[k]}});
  }
  return step;
}

// Gives addresses in fast memory to the buffers that only the NPU sees, and returns the bytes that
// they take. While they do not fit, the largest at the busiest time stays in the arena.
int64_t PlaceInFastMemory(const std::vector<Buffer>& buffers, int64_t limit,
                          std::vector<Address>& addresses) {
  std::vector<size_t> indices;
  std::vector<Block> blocks;
  for (size_t k = 0; k < buffers.size(); ++k) {
    if (!buffers[k].values.empty()) continue;
    indices.push_back(k);
    blocks.push_back(buffers[k].block);
  }
  while (true) {
    const std::vector<int64_t> alive = LiveBytes(blocks);
    const size_t busiest = std::ranges::max_element(alive) - alive.begin();
    if (const Packing packing = alive[busiest] <= limit ? Pack(blocks) : Packing{{}, INT64_MAX};
        packing.bytes <= limit) {
      for (size_t k = 0; k < indices.size(); ++k)
        addresses[indices[k]] = {kFastRegion, packing.offsets[k]};
      return RoundUp(packing.bytes, 16);
    }
    const auto spilt = std::ranges::max_element(blocks, {}, [&](const Block& block) {
      const bool is_alive = !block.spans.empty() && block.spans.front().first <= busiest &&
                            busiest <= block.spans.back().last;
      return std::pair(is_alive, block.bytes);
    });
    indices.erase(indices.begin() + (spilt - blocks.begin()));
    blocks.erase(spilt);
  }
}

void AddFigures(const StreamEstimate::Step& step, Figures& figures) {
  const Traffic& traffic = step.alone.traffic;
  figures["estimated_cycles"] += step.added_cycles;
  figures["estimated_sram_traffic_bytes"] += traffic.sram_read + traffic.sram_written;
  figures["estimated_external_traffic_bytes"] += traffic.external_read + traffic.external_written;
  figures["macs"] += step.alone.macs;
}

// In the ticks and the offsets of a whole memory.
Span Moved(const Span& span, size_t start, int64_t offset) {
  return {start + span.first, start + span.last, offset + span.begin, offset + span.end};
}

// Lets the weights in one region come earlier, and returns the bytes that they then reach.
int64_t LoadEarly(int region, Weights weights, const std::vector<Span>& taken, size_t start,
                  int64_t limit, Schedule& schedule, std::vector<Address>& addresses) {
  std::vector<size_t> indices;
  std::vector<Span> spans;
  for (size_t k = 0; k < addresses.size(); ++k) {
    if (schedule.buffers[k].kind != kWeightsKind || addresses[k].region != region) continue;
    indices.push_back(k);
    spans.push_back(Moved(schedule.buffers[k].block.spans[0], start, addresses[k].base));
  }
  MoveToEarlierGaps(spans, weights, taken, start, limit);
  int64_t reach = 0;
  for (size_t k = 0; k < indices.size(); ++k) {
    schedule.buffers[indices[k]].block.spans[0].first = spans[k].first - start;
    addresses[indices[k]].base = spans[k].begin;
    reach = std::max(reach, spans[k].end);
  }
  return reach;
}

std::vector<Span> SpansIn(int region, const Schedule& schedule,
                          const std::vector<Address>& addresses) {
  std::vector<Span> spans;
  for (size_t k = 0; k < addresses.size(); ++k) {
    if (addresses[k].region != region) continue;
    for (const Span& span : schedule.buffers[k].block.spans)
      spans.push_back(Moved(span, 0, addresses[k].base));
  }
  return spans;
}

void CountAsAlive(const Allocation& allocation, int sign, MemoryMap& map) {
  for (const auto& [first, last, begin, end] : allocation.spans) {
    for (size_t tick = first; tick <= last; ++tick)
      map.ticks[tick].live_bytes += sign * (end - begin);
  }
}

void AddAllocation(const Buffer& buffer, size_t start, int64_t offset, MemoryMap& map) {
  Allocation allocation{std::string(buffer.name), std::string(buffer.kind), buffer.block.bytes};
  for (const Span& span : buffer.block.spans)
    allocation.spans.push_back(Moved(span, start, offset));
  CountAsAlive(allocation, 1, map);
  if (!allocation.spans.empty()) map.allocations.push_back(std::move(allocation));
}

}  // namespace

Assembler::Assembler(const Job& job, const Partition& partition,
                     const std::vector<Network>& networks, const Machine& machine,
                     WeightPacker& packer)
    : partition_(partition),
      networks_(networks),
      machine_(machine),
      packer_(packer),
      alignment_(TensorAlignment(job.target, kBrickAlignment)) {
  for (const ir::Node* node : partition.graph.Nodes()) {
    const bool is_run = partition.runs.contains(node->id);
    if (is_run) run_steps_.push_back(steps_.size());
    steps_.push_back(is_run ? Step{node} : CpuStep(job, *node));
  }
}

Assembly Assembler::Assemble(const std::vector<Strategy>& strategies, int64_t bytes,
                             Weights weights) const {
  Assembly assembly;
  Program& program = assembly.program;
  std::vector<Step> steps = steps_;
  std::vector<Schedule> schedules;
  std::vector<std::vector<Address>> addresses;
  for (size_t run = 0; run < networks_.size(); ++run) {
    const Schedule& schedule =
        schedules.emplace_back(ScheduleOf(networks_[run], strategies[run], machine_.chip, packer_));
    addresses.emplace_back(schedule.buffers.size());
    if (machine_.private_region() == kFastRegion) {
      program.fast_bytes =
          std::max(program.fast_bytes,
                   PlaceInFastMemory(schedule.buffers, machine_.fast_bytes, addresses[run]));
    }
    Step& step = steps[run_steps_[run]];
    step.ticks = std::max<size_t>(schedule.tasks.size(), 1);
    if (machine_.has_io_regions) {
      step.scratch_bytes =
          PlaceInIoRegions(partition_.runs.at(step.node->id), schedule.buffers, addresses[run]);
      program.own_scratch_bytes =
          std::max(program.own_scratch_bytes.value_or(0), step.scratch_bytes);
      continue;
    }
    for (size_t k = 0; k < schedule.buffers.size(); ++k) {
      if (addresses[run][k].region != kArenaRegion) continue;
      Buffer& buffer = step.buffers.emplace_back(schedule.buffers[k]);
      for (const ir::Value*& value : buffer.values) value = partition_.copies.at(value);
      if (buffer.kind == kWeightsKind && weights == Weights::kLeftOut) buffer.block = {};
    }
  }
  program.plan = PlanMemory(partition_.graph, steps, alignment_, Outputs::kStay);
  program.plan.arena_bytes = RoundUp(program.plan.arena_bytes, kCacheLineBytes);

  ConstantPool constants;
  for (size_t run = 0; run < networks_.size(); ++run) {
    const ir::Node* node = steps[run_steps_[run]].node;
    auto offset = program.plan.buffers[run_steps_[run]].begin();
    for (Address& address : addresses[run]) {
      if (address.region == kArenaRegion && !machine_.has_io_regions) address.base = *offset++;
    }
    int64_t& arena = program.plan.arena_bytes;
    if (machine_.private_region() == kFastRegion) {
      const int64_t limit = std::clamp(bytes, program.fast_bytes, machine_.fast_bytes);
      program.fast_bytes = std::max(
          program.fast_bytes, LoadEarly(kFastRegion, Weights::kReserved,
                                        SpansIn(kFastRegion, schedules[run], addresses[run]), 0,
                                        limit, schedules[run], addresses[run]));
    } else if (std::optional<int64_t>& scratch = program.own_scratch_bytes) {
      const int64_t reach = LoadEarly(
          kArenaRegion, Weights::kReserved, SpansIn(kArenaRegion, schedules[run], addresses[run]),
          0, *scratch + std::max<int64_t>(bytes - arena - kCacheLineBytes, 0), schedules[run],
          addresses[run]);
      const int64_t growth = RoundUp(std::max<int64_t>(reach - *scratch, 0), kCacheLineBytes);
      *scratch += growth;
      arena += growth;
    } else {
      const int64_t reach = LoadEarly(
          kArenaRegion, weights, program.plan.live_spans, StartOf(run, schedules),
          std::max(arena, bytes - bytes % kCacheLineBytes), schedules[run], addresses[run]);
      arena = std::max(arena, RoundUp(reach, kCacheLineBytes));
    }
    const Emission& emission = program.emissions[node->id] =
        Emit(networks_[run], schedules[run], addresses[run], machine_, constants);
    program.streams[node->id] = Encode(emission.operations, machine_.chip);
    assembly.command_bytes += 4 * std::ssize(program.streams[node->id]);
    const StreamEstimate estimate =
        EstimateStream(emission.operations, machine_.chip, machine_.mode);
    assembly.cycles += estimate.total.cycles;
    for (size_t k = 0; k < estimate.steps.size(); ++k)
      AddFigures(estimate.steps[k], program.node_figures[emission.nodes[k]->id]);
    for (const auto& [user, bytes] : emission.constant_bytes)
      program.node_figures[user->id]["constant_bytes"] = bytes;
  }
  program.constants = constants.bytes();
  program.memory_mode = machine_.mode;
  program.memories = Memories(program, schedules, addresses);
  return assembly;
}

size_t Assembler::StartOf(size_t run, const std::vector<Schedule>& schedules) const {
  // A step lasts one tick, unless it is a run with more tasks.
  size_t start = 1 + run_steps_[run];
  for (size_t k = 0; k < run; ++k) start += std::max<size_t>(schedules[k].tasks.size(), 1) - 1;
  return start;
}

std::vector<const ir::Node*> Assembler::NodesByTick(const std::vector<Schedule>& schedules) const {
  std::vector<const ir::Node*> nodes;
  size_t run = 0;
  for (const Step& step : steps_) {
    const size_t id = step.node->id;
    if (partition_.originals.contains(id)) {
      nodes.push_back(partition_.originals.at(id));
      continue;
    }
    if (schedules[run].tasks.empty()) nodes.push_back(partition_.runs.at(id).nodes.front());
    for (const Task& task : schedules[run].tasks)
      nodes.push_back(networks_[run].layers[task.piece.layer].node);
    ++run;
  }
  return nodes;
}

std::vector<MemoryMap> Assembler::Memories(
    const Program& program, const std::vector<Schedule>& schedules,
    const std::vector<std::vector<Address>>& addresses) const {
  MemoryMap arena = ArenaMap(program.plan, NodesByTick(schedules));
  MemoryMap fast{"fast memory", program.fast_bytes, arena.ticks};
  for (MemoryMap::Tick& tick : fast.ticks) tick.live_bytes = 0;
  // The plan has the weights where they were before they moved.
  std::erase_if(arena.allocations, [&](const Allocation& allocation) {
    if (allocation.kind == kWeightsKind) CountAsAlive(allocation, -1, arena);
    return allocation.kind == kWeightsKind;
  });
  for (size_t run = 0; run < schedules.size(); ++run) {
    const size_t start = StartOf(run, schedules);
    for (size_t k = 0; k < addresses[run].size(); ++k) {
      const Buffer& buffer = schedules[run].buffers[k];
      const bool is_fast = addresses[run][k].region == kFastRegion;
      if (is_fast || buffer.kind == kWeightsKind)
        AddAllocation(buffer, start, addresses[run][k].base, is_fast ? fast : arena);
    }
  }
  if (program.fast_bytes == 0) return {arena};
  return {arena, fast};
}

}  // namespace regraft::backends::ethos_u
