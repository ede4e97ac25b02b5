#include "backends/ethos_u/compiler/fast_weights.h"

#include <algorithm>
#include <map>
#include <vector>

#include "backends/ethos_u/compiler/node_layers.h"

namespace regraft::backends::ethos_u {
namespace {

// The format has 8 bits, which must also hold the zeros that fill its groups.
bool MayBeFast(const Layer& layer) {
  if (!layer.has_weights() || layer.operation.command != Command::kConv) return false;
  const ir::DType dtype = layer.node->inputs[1]->type.dtype;
  const int64_t zero_point = Get<int64_t>(*layer.node, "w_zero_point");
  return zero_point >= dtype.Lowest() && zero_point <= dtype.Highest();
}

// Of a whole layer, whose weights are read in place or else loaded beside it.
int64_t LeastCycles(const Network& network, size_t layer, Costs& costs) {
  const Shape& shape = network.layers[layer].ofm.shape;
  const auto cycles = [&](bool is_staged) {
    return costs.Of(layer, shape.height, costs.Choose(layer, shape.height, is_staged, shape.depth))
        .cycles;
  };
  if (!network.layers[layer].has_weights()) return cycles(false);
  const int64_t loading = StagingCycles(costs.WeightBytes(layer, shape.depth), costs.machine());
  return std::min(cycles(false), std::max(cycles(true), loading));
}

}  // namespace

void ChooseFastWeights(Network& network, const Machine& machine, WeightPacker& packer,
                       double flash_rate) {
  if (!machine.chip.is_u85()) return;
  Network all_fast = network;
  for (Layer& layer : all_fast.layers) layer.operation.has_fast_weights = MayBeFast(layer);
  Costs usual(network, machine, packer);
  Costs fast(all_fast, machine, packer);

  // Layers that share weights must agree, so these go by the first node that uses them.
  struct Trade {
    std::vector<size_t> layers;
    int64_t saved_cycles = 0;
    int64_t added_bytes = 0;
  };
  std::map<size_t, Trade> trades;
  int64_t all_cycles = 0;
  for (size_t k = 0; k < network.layers.size(); ++k) {
    const Layer& layer = all_fast.layers[k];
    const int64_t cycles = LeastCycles(network, k, usual);
    all_cycles += cycles;
    if (!layer.operation.has_fast_weights) continue;
    Trade& trade = trades[layer.node->inputs[1]->uses.front().node->id];
    trade.layers.push_back(k);
    trade.saved_cycles += cycles - LeastCycles(all_fast, k, fast);
    const int64_t depth = layer.ofm.shape.depth;
    trade.added_bytes = fast.WeightBytes(k, depth) - usual.WeightBytes(k, depth);
  }
  // Each trade makes a cycle worth more bytes, so it may make another worth its while.
  int64_t all_bytes = usual.FlashBytes();
  const auto pays = [&](const auto& entry) {
    return static_cast<double>(entry.second.saved_cycles * all_bytes) >
           flash_rate * static_cast<double>(entry.second.added_bytes * all_cycles);
  };
  for (auto next = std::ranges::find_if(trades, pays); next != trades.end();
       next = std::ranges::find_if(trades, pays)) {
    for (const size_t k : next->second.layers) network.layers[k].operation.has_fast_weights = true;
    all_cycles -= next->second.saved_cycles;
    all_bytes += next->second.added_bytes;
    trades.erase(next);
  }
}

}  // namespace regraft::backends::ethos_u
