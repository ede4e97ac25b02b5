#include "backends/ethos_u/compiler/costs.h"

#include <set>

#include "backends/memory/rounding.h"
#include "engine/base/error.h"

namespace regraft::backends::ethos_u {
namespace {

Cost StagingCost(int64_t bytes, const Machine& machine) {
  return EstimateDma({kConstantRegion, 0, machine.private_region(), 0, bytes}, machine.chip,
                     machine.mode);
}

}  // namespace

Cost CostOf(Chain& chain, const Machine& machine) {
  chain.ShareBlock();
  Cost cost = EstimateKernel(chain.head, machine.chip, machine.mode);
  for (const KernelOperation& follower : chain.followers)
    cost = Chained(cost, EstimateKernel(follower, machine.chip, machine.mode));
  return cost;
}

int64_t StagingCycles(int64_t bytes, const Machine& machine) {
  return StagingCost(bytes, machine).cycles;
}

int64_t SpareCycles(const Cost& kernel, const Machine& machine) {
  return static_cast<int64_t>(static_cast<double>(kernel.cycles) *
                              DmaSpeed(StagingCost(kLongLoad, machine), kernel));
}

int64_t TablesPerLoad(const Machine& machine) {
  const bool is_slow_to_start = StagingCycles(256, machine) < 2 * StagingCycles(0, machine);
  return is_slow_to_start && !machine.chip.shares_table_banks() ? 4 : 1;
}

Costs::Costs(const Network& network, const Machine& machine, WeightPacker& packer)
    : network_(network), machine_(machine), packer_(packer) {
  for (const Store& store : network.stores) {
    addresses_.push_back({store.constant         ? kConstantRegion
                          : store.values.empty() ? machine.private_region()
                                                 : kArenaRegion});
  }
  for (size_t k = 0; k < network.layers.size(); ++k) {
    const Layer& layer = network.layers[k];
    int64_t& bytes = weight_bytes_.emplace_back(0);
    if (!layer.has_weights()) continue;
    const Interval channels = {0, layer.ofm.shape.depth};
    KernelOperation operation = ChainFor(network, {k, {0, 1}, channels}, addresses_).head;
    Tiling usual = CandidateTilings(operation, machine.chip).at(0);
    usual.block.depth = std::max(usual.block.depth, 2 * kBrickDepth);
    SetTiling(usual, machine.chip, operation);
    bytes = std::ssize(packer.Pack(layer, channels.begin, operation).bytes);
  }
}

Tactic Costs::Choose(size_t layer, int64_t rows, bool is_staged, int64_t slice_depth) {
  Tactic tactic{{}, is_staged, slice_depth};
  const auto [entry, is_new] = tilings_.try_emplace({layer, rows, tactic});
  if (is_new) {
    Chain chain = Sample(layer, rows, tactic);
    int64_t least = INT64_MAX;
    for (const Tiling& tiling : CandidateTilings(chain.head, machine_.chip)) {
      if (!SetTiling(tiling, machine_.chip, chain.head)) continue;
      // Between blocks that are as fast, one that leaves the ports free is better for a DMA.
      const Cost cost = CostOf(chain, machine_);
      int64_t price = 16 * cost.cycles + cost.external_cycles + cost.sram_cycles / 4;
      if (!packer_.KeepsOrder(network_.layers[layer], tiling)) price += INT64_MAX / 2;
      if (price > least) continue;
      least = price;
      entry->second = tiling;
    }
    if (least == INT64_MAX)
      throw Error(network_.layers[layer].node->Describe() + ": no block fits in the NPU's memory.");
    packer_.NoteBlock(network_.layers[layer], entry->second);
  }
  tactic.tiling = entry->second;
  return tactic;
}

Cost Costs::Of(size_t layer, int64_t rows, const Tactic& tactic) {
  const auto [entry, is_new] = costs_.try_emplace({layer, rows, tactic});
  if (is_new) {
    Chain chain = Sample(layer, rows, tactic);
    SetTiling(tactic.tiling, machine_.chip, chain.head);
    entry->second = CostOf(chain, machine_);
  }
  return entry->second;
}

int64_t Costs::WeightBytes(size_t layer, int64_t depth) const {
  return RoundUp(weight_bytes_[layer] * depth / network_.layers[layer].ofm.shape.depth, 16);
}

int64_t Costs::FlashBytes() const {
  constexpr int64_t kFirstLayerBytes = 160;
  constexpr int64_t kLayerBytes = 100;
  int64_t bytes = kFirstLayerBytes;
  std::set<const ir::Value*> stored;
  for (size_t k = 0; k < weight_bytes_.size(); ++k) {
    const Layer& layer = network_.layers[k];
    bytes += kLayerBytes;
    if (layer.has_weights() && stored.insert(layer.node->inputs[1]).second)
      bytes += weight_bytes_[k];
  }
  return bytes;
}

Chain Costs::Sample(size_t layer, int64_t rows, const Tactic& tactic) const {
  const int64_t top = (network_.layers[layer].ofm.shape.height - rows) / 2;
  Chain chain = ChainFor(network_, {layer, {top, top + rows}, {0, tactic.slice_depth}}, addresses_);
  KernelOperation& operation = chain.head;
  operation.weight_region = tactic.is_staged ? machine_.private_region() : kConstantRegion;
  operation.weights[0].bytes = WeightBytes(layer, tactic.slice_depth);
  // A U85 has a reader for its records, which is slower than that for weights.
  if (machine_.chip.is_u85() && geometry::HasWeights(operation)) {
    operation.record_region = operation.weight_region;
    operation.records[0].bytes =
        std::min(RoundUp(tactic.slice_depth, kBrickDepth) * geometry::kRecordBytes,
                 operation.weights[0].bytes);
    operation.weights[0].bytes -= operation.records[0].bytes;
  }
  // The real one is known only beside the operation before.
  operation.block_dependency = 1;
  return chain;
}

}  // namespace regraft::backends::ethos_u
