#include "backends/ethos_u/compiler/u85_chains.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

#include "backends/ethos_u/compiler/costs.h"
#include "backends/ethos_u/stream/chain_checks.h"

namespace regraft::backends::ethos_u {
namespace {

// Each operation of a chain must set its registers again. The planner counts a byte as a cycle.
constexpr int64_t kFollowerCommandBytes = 72;
constexpr int64_t kLeastChainedBytes = 1024;

int64_t BytesIn(const View& view) { return geometry::Volume(view.shape) * view.dtype.bytes(); }

bool ReadsNoMoreThanItWrites(const Layer& layer) {
  return std::ranges::all_of(
      layer.Inputs(), [&](const View* input) { return BytesIn(*input) <= BytesIn(layer.ofm); });
}

// A pool that only scales or activates each element.
bool IsScaledCopy(const Layer& layer) {
  return geometry::IsPool(layer.operation, PoolMode::kSum) && !layer.is_gather &&
         layer.ifm.shape == layer.ofm.shape && geometry::IsPointwise(layer.operation);
}

// Only an elementwise operation can follow another, and adding 0 does what a copy does.
void TurnIntoSum(Layer& copy) {
  KernelOperation& operation = copy.operation;
  operation.command = Command::kElementwise;
  operation.operand_scaling = OperandScaling::kEach;
  operation.is_ifm2_scalar = true;
  operation.ifm2.element_bytes = copy.ifm.dtype.bytes();
  operation.ifm2.is_signed = copy.ifm.dtype.is_signed();
}

// Any shape will do for elementwise operations that repeat no operand.
bool GiveShape(Layer& layer, const Shape& shape) {
  if (layer.operation.command != Command::kElementwise) return false;
  std::vector<std::reference_wrapper<View>> views = {layer.ifm, layer.ofm};
  if (layer.ifm2) views.emplace_back(*layer.ifm2);
  for (Follower& follower : layer.followers) {
    if (follower.ifm2) views.emplace_back(*follower.ifm2);
  }
  const auto can_change = [&](const View& view) {
    return view.shape == layer.ofm.shape && view.Reshaped(shape);
  };
  if (!std::ranges::all_of(views, can_change)) return false;
  for (View& view : views) view = *view.Reshaped(shape);
  return true;
}

// The two functions below take a `next` whose IFM is what `head` makes.
std::optional<Layer> WithRearrangement(Layer head, const Layer& next) {
  const KernelOperation& copy = next.operation;
  const std::array<int, 3> axes = geometry::StoredAxes(copy.transposition);
  const bool is_elementwise = head.operation.command == Command::kElementwise;
  // Weights are fetched in slices of the channels that are stored.
  const bool is_possible =
      is_elementwise ? copy.reversal == Reversal::kNone &&
                           std::ranges::find(axes, 0) < std::ranges::find(axes, 1)
                     : !head.has_weights() || (axes[2] == 2 && copy.reversal != Reversal::kDepth);
  // The joined layer cannot be cut into stripes, so a larger input would cost memory.
  if (!is_possible || !head.followers.empty() || !ReadsNoMoreThanItWrites(head))
    return std::nullopt;
  if (head.ofm != next.ifm && !GiveShape(head, next.ifm.shape)) return std::nullopt;
  head.operation.transposition = copy.transposition;
  head.operation.reversal = copy.reversal;
  head.ofm = next.ofm;
  return head;
}

std::optional<Layer> WithFollower(Layer head, Layer next) {
  const bool fits = head.followers.size() + 2 <= kLongestChain &&
                    head.Inputs().size() + next.Inputs().size() <= kMostChainInputs + 1;
  if (!fits || (!head.table.empty() && !next.table.empty())) return std::nullopt;
  if (IsScaledCopy(next)) TurnIntoSum(next);
  if (next.operation.command != Command::kElementwise || next.operation.ifm_broadcast.any())
    return std::nullopt;
  if (head.ofm != next.ifm && !GiveShape(next, head.ofm.shape) && !GiveShape(head, next.ifm.shape))
    return std::nullopt;
  KernelOperation& last = head.followers.empty() ? head.operation : head.followers.back().operation;
  for (FeatureMap* map : {&last.ofm, &next.operation.ifm}) {
    map->storage = Storage::kChained;
    map->region = static_cast<int>(head.followers.size());
    map->element_bytes = head.ofm.dtype.bytes();
    map->is_signed = head.ofm.dtype.is_signed();
  }
  head.followers.push_back({next.node, next.operation, next.ifm2});
  head.ofm = next.ofm;
  head.table += next.table;
  return head;
}

std::optional<Layer> Joined(const Layer& head, Layer next) {
  if (head.is_gather || head.operation.command == Command::kResize ||
      geometry::Rearranges(head.operation))
    return std::nullopt;
  if (next.ifm.store != head.ofm.store) {
    if (next.operation.command != Command::kElementwise || next.operation.ifm2_broadcast.any())
      return std::nullopt;
    std::swap(next.ifm, *next.ifm2);
    std::swap(next.operation.ifm, next.operation.ifm2);
    next.operation.swaps_operands = !next.operation.swaps_operands;
  }
  if (geometry::Volume(next.ifm.shape) != geometry::Volume(head.ofm.shape) ||
      next.ifm.Reshaped(head.ofm.shape) != head.ofm)
    return std::nullopt;
  return geometry::Rearranges(next.operation) ? WithRearrangement(head, next)
                                              : WithFollower(head, std::move(next));
}

class Joiner {
 public:
  Joiner(const Network& network, const Chip& chip)
      : machine_{chip, MemoryMode::kSramOnly},
        trial_{network.stores},
        addresses_(network.stores.size()),
        uses_(network.stores.size()),
        last_writers_(network.stores.size()) {
    for (const Layer& layer : network.layers) {
      ++uses_[layer.ofm.store];
      for (const View* input : layer.Inputs()) ++uses_[input->store];
    }
  }

  void Add(Layer layer) {
    // The update of a state must wait for all that read it.
    if (trial_.stores[layer.ofm.store].is_given) return Put(layers_.size(), std::move(layer));
    std::vector<size_t> writers;
    for (const View* input : layer.Inputs()) {
      if (last_writers_[input->store]) writers.push_back(*last_writers_[input->store]);
    }
    std::ranges::sort(writers, std::greater());
    for (const size_t writer : writers) {
      const Layer& head = *layers_[writer];
      // A head that must wait for the other operand keeps its inputs alive for longer.
      const bool waits = writer != writers.front();
      if (!IsPrivate(head.ofm.store) || (waits && !ReadsNoMoreThanItWrites(head))) continue;
      std::optional<Layer> joined = Joined(head, layer);
      if (!joined || !Pays(head, layer, *joined)) continue;
      layers_[writer].reset();
      return Put(waits ? layers_.size() : writer, std::move(*joined));
    }
    Put(layers_.size(), std::move(layer));
  }

  std::vector<Layer> Finish() && {
    std::vector<Layer> layers;
    for (std::optional<Layer>& layer : layers_) {
      if (layer) layers.push_back(std::move(*layer));
    }
    return layers;
  }

 private:
  // Whether one layer writes it, and one reads it.
  bool IsPrivate(size_t store) const {
    return uses_[store] == 2 && trial_.stores[store].values.empty();
  }

  // Elementwise operations take their turns at one output stage, and can work in place. So a chain
  // of them gains only where the memory is the limit, or the result between them is wider.
  bool Pays(const Layer& head, const Layer& next, const Layer& joined) {
    if (geometry::Rearranges(joined.operation)) return true;
    if (head.followers.empty() && !geometry::IsPointwise(head.operation)) return true;
    if (BytesIn(head.ofm) < kLeastChainedBytes) return false;
    const auto is_smaller = [&](const View* input) { return BytesIn(*input) < BytesIn(head.ofm); };
    return !geometry::IsPointwise(head.operation) ||
           std::ranges::all_of(head.Inputs(), is_smaller) ||
           Cycles(head) + Cycles(next) > Cycles(joined) + kFollowerCommandBytes;
  }

  // With its largest block, and all of its maps in SRAM.
  int64_t Cycles(const Layer& layer) {
    trial_.layers = {layer};
    const Shape& shape = layer.ofm.shape;
    Chain chain = ChainFor(trial_, {0, {0, shape.height}, {0, shape.depth}}, addresses_);
    const std::vector<Tiling> tilings = CandidateTilings(chain.head, machine_.chip);
    for (const Tiling& tiling : std::views::reverse(tilings)) {
      if (SetTiling(tiling, machine_.chip, chain.head)) break;
    }
    chain.head.block_dependency = machine_.chip.largest_block_dependency();
    return CostOf(chain, machine_).cycles;
  }

  void Put(size_t place, Layer layer) {
    std::optional<size_t>& last_writer = last_writers_[layer.ofm.store];
    last_writer = std::max(last_writer.value_or(0), place);
    if (place == layers_.size()) layers_.emplace_back();
    layers_[place] = std::move(layer);
  }

  const Machine machine_;
  Network trial_;
  const std::vector<Address> addresses_;
  std::vector<int> uses_;
  std::vector<std::optional<size_t>> last_writers_;
  // In order. A layer that has moved leaves a gap.
  std::vector<std::optional<Layer>> layers_;
};

}  // namespace

void JoinLayers(Network& network, const Chip& chip) {
  Joiner joiner(network, chip);
  for (Layer& layer : network.layers) joiner.Add(std::move(layer));
  network.layers = std::move(joiner).Finish();
}

}  // namespace regraft::backends::ethos_u
