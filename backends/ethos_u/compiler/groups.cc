#include "backends/ethos_u/compiler/groups.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

#include "backends/ethos_u/compiler/cascade.h"
#include "backends/memory/rounding.h"

namespace regraft::backends::ethos_u {
namespace {

constexpr size_t kLongestCascade = 12;
constexpr int64_t kMostStripes = 256;
// What the commands usually take. A stripe after another layer's sets most registers again.
constexpr int64_t kStripeCommandBytes = 44;
constexpr int64_t kCascadeCommandBytes = 132;
constexpr int64_t kSliceCommandBytes = 48;
constexpr int64_t kDmaCommandBytes = 36;

std::set<int64_t> StripeHeights(int64_t height) {
  std::set<int64_t> heights;
  for (int64_t count = 2; count < std::min(2 * height, kMostStripes); count += (count + 2) / 3) {
    heights.insert(DivideUp(height, count));
  }
  return heights;
}

class GroupFinder {
 public:
  GroupFinder(const Network& network, Costs& costs)
      : network_(network),
        costs_(costs),
        carried_(network.layers.size() + 1),
        groups_(network.layers.size()) {
    for (const Store& store : network.stores) {
      if (store.constant || (store.writers.empty() && !store.is_given)) continue;
      const size_t after_birth = store.is_given ? 0 : store.writers.front() + 1;
      size_t after_death = store.is_kept ? groups_.size() : after_birth;
      for (const auto* users : {&store.readers, &store.writers}) {
        if (!users->empty()) after_death = std::max(after_death, users->back() + 1);
      }
      carried_[after_birth] += store.bytes();
      carried_[after_death] -= store.bytes();
    }
    std::partial_sum(carried_.begin(), carried_.end(), carried_.begin());
  }

  strips::Options<Group> Find(bool may_stripe) && {
    for (size_t last = 0; last < groups_.size(); ++last) {
      AddWhole(last);
      for (size_t length = 1; may_stripe && length <= std::min(last + 1, kLongestCascade);
           ++length) {
        const size_t first = last + 1 - length;
        if (!MayCascade(network_, first, last)) break;
        for (const int64_t rows : StripeHeights(OutputOf(last).shape.height))
          AddStriped(first, last, rows);
      }
    }
    return std::move(groups_);
  }

 private:
  const View& OutputOf(size_t layer) const { return network_.layers[layer].ofm; }
  int64_t DepthOf(size_t layer) const { return OutputOf(layer).shape.depth; }

  // Of the layer's output, unless an earlier layer has begun to fill the same store.
  int64_t NewBytes(size_t layer) const {
    const Store& store = network_.stores[OutputOf(layer).store];
    return store.writers.front() == layer && !store.is_given ? store.bytes() : 0;
  }

  void AddWhole(size_t layer) {
    const int64_t rows = OutputOf(layer).shape.height;
    const int64_t depth = DepthOf(layer);
    Group group{{layer, layer}, rows, {costs_.Choose(layer, rows, false, depth)}};
    group.peak_bytes = carried_[layer] + (OverwrittenStore(network_, layer) ? 0 : NewBytes(layer));
    const Cost cost = costs_.Of(layer, rows, group.tactics[0]);
    group.cycles = cost.cycles;
    group.tail_cycles = cost.cycles - cost.external_cycles;
    groups_[layer].push_back(group);
    if (!network_.layers[layer].has_weights()) return;
    const int64_t thinnest = SharesWeights(network_.layers[layer]) ? depth : kBrickDepth;
    for (int64_t slice = thinnest; slice < 2 * depth; slice *= 2) {
      groups_[layer].push_back(Sliced(group, std::min(slice, depth)));
    }
  }

  // Two buffers take turns, so that each slice's DMA runs beside the slice before.
  Group Sliced(Group group, int64_t slice_depth) {
    const size_t layer = group.first;
    const int64_t count = DivideUp(DepthOf(layer), slice_depth);
    group.tactics = {costs_.Choose(layer, group.stripe_rows, true, slice_depth)};
    group.head_bytes = costs_.WeightBytes(layer, slice_depth);
    group.head_cycles = costs_.StagingCycles(group.head_bytes);
    group.tail_cycles = costs_.Of(layer, group.stripe_rows, group.tactics[0]).cycles;
    group.cycles = group.head_cycles + group.tail_cycles +
                   std::max(group.head_cycles, group.tail_cycles) * (DepthOf(layer) - slice_depth) /
                       slice_depth;
    group.peak_bytes += group.head_bytes * std::min<int64_t>(count, 2);
    group.command_bytes = count * kDmaCommandBytes + (count - 1) * kSliceCommandBytes;
    return group;
  }

  // What the output saves by taking over the input's rows as they are consumed.
  int64_t SlidingSaves(const Cascade& cascade, size_t first, size_t last) const {
    const std::optional<size_t> consumed = ConsumedStore(network_, first, last);
    if (!consumed || NewBytes(last) == 0) return 0;
    const int64_t input_bytes = network_.stores[*consumed].bytes();
    int64_t first_needed = input_bytes;
    int64_t peak = std::max(input_bytes, NewBytes(last));
    for (const Piece& stripe : std::views::reverse(cascade.stripes)) {
      const Layer& layer = network_.layers[stripe.layer];
      for (const View* input : layer.Inputs()) {
        if (input->store != *consumed) continue;
        first_needed =
            std::min(first_needed, input->Reach(layer.RowsNeeded(*input, stripe.rows)).begin);
      }
      if (stripe.layer == last)
        peak = std::max(peak, input_bytes - first_needed + layer.ofm.Reach(stripe.rows).end);
    }
    return input_bytes + NewBytes(last) - peak;
  }

  // For each layer of a cascade.
  struct Choice {
    Tactic tactic;
    int64_t cycles = 0;
    int64_t tail_cycles = 0;
  };

  Choice ChoiceFor(const Cascade& cascade, size_t first, size_t layer, bool is_staged) {
    Choice choice{
        costs_.Choose(layer, cascade.stripe_rows[layer - first], is_staged, DepthOf(layer))};
    if (is_staged) choice.cycles = costs_.StagingCycles(costs_.WeightBytes(layer, DepthOf(layer)));
    Cost cost;
    int64_t rows = 0;
    for (const Piece& stripe : cascade.stripes) {
      if (stripe.layer != layer) continue;
      if (stripe.rows.size() != rows)
        cost = costs_.Of(layer, rows = stripe.rows.size(), choice.tactic);
      choice.cycles += cost.cycles;
    }
    choice.tail_cycles = cost.cycles - cost.external_cycles;
    return choice;
  }

  void AddStriped(size_t first, size_t last, int64_t rows) {
    const Cascade cascade = CascadeOf(network_, first, last, rows, false);
    const auto added_stripes =
        static_cast<int64_t>(cascade.stripes.size() - cascade.stripe_rows.size());
    Group group{{first, last}, rows};
    group.command_bytes =
        added_stripes * (first == last ? kStripeCommandBytes : kCascadeCommandBytes);
    group.peak_bytes = carried_[first] + NewBytes(last) - SlidingSaves(cascade, first, last);
    for (const auto& [store, ring] : cascade.ring_rows)
      group.peak_bytes += ring * network_.stores[store].row_bytes();

    struct Upgrade {
      size_t layer;
      Choice staged;
      int64_t saved_cycles;
      int64_t bytes;
    };
    std::vector<Upgrade> upgrades;
    for (size_t layer = first; layer <= last; ++layer) {
      const Choice direct = ChoiceFor(cascade, first, layer, false);
      group.tactics.push_back(direct.tactic);
      group.cycles += direct.cycles;
      group.tail_cycles = direct.tail_cycles;
      if (!network_.layers[layer].has_weights()) continue;
      const Choice staged = ChoiceFor(cascade, first, layer, true);
      if (staged.cycles >= direct.cycles) continue;
      upgrades.push_back({layer, staged, direct.cycles - staged.cycles,
                          costs_.WeightBytes(layer, DepthOf(layer))});
    }
    groups_[last].push_back(group);
    // Weights move into SRAM one layer at a time, those that gain most for their size first.
    std::ranges::stable_sort(upgrades, {}, [](const Upgrade& u) {
      return -static_cast<double>(u.saved_cycles) / u.bytes;
    });
    for (const Upgrade& upgrade : upgrades) {
      group.tactics[upgrade.layer - first] = upgrade.staged.tactic;
      group.cycles -= upgrade.saved_cycles;
      group.peak_bytes += upgrade.bytes;
      group.command_bytes += kDmaCommandBytes;
      if (upgrade.layer == last) group.tail_cycles = upgrade.staged.tail_cycles;
      if (upgrade.layer == first) {
        group.head_bytes = upgrade.bytes;
        group.head_cycles = costs_.StagingCycles(upgrade.bytes);
      }
      groups_[last].push_back(group);
    }
  }

  const Network& network_;
  Costs& costs_;
  // For each layer, the bytes that are alive when it begins.
  std::vector<int64_t> carried_;
  strips::Options<Group> groups_;
};

// Whether these layers read it from outside, and nothing needs it after them.
bool IsConsumed(const Store& store, size_t first, size_t last) {
  return !store.constant && !store.is_kept && store.readers.back() <= last &&
         (store.writers.empty() || store.writers.back() < first);
}

}  // namespace

strips::Options<Group> GroupsOf(const Network& network, Costs& costs, bool may_stripe) {
  return GroupFinder(network, costs).Find(may_stripe);
}

std::optional<size_t> ConsumedStore(const Network& network, size_t first, size_t last) {
  std::optional<size_t> largest;
  for (size_t k = first; k <= last; ++k) {
    for (const View* input : network.layers[k].Inputs()) {
      const Store& store = network.stores[input->store];
      const bool is_larger = !largest || store.bytes() > network.stores[*largest].bytes();
      if (is_larger && IsConsumed(store, first, last)) largest = input->store;
    }
  }
  return largest;
}

std::optional<size_t> OverwrittenStore(const Network& network, size_t index) {
  const Layer& layer = network.layers[index];
  const Store& output = network.stores[layer.ofm.store];
  if (output.is_given || !layer.ofm.Covers(output)) return std::nullopt;
  for (const View* input : layer.Inputs()) {
    const Store& store = network.stores[input->store];
    if (layer.ReadsInPlace(*input) && !store.is_fed && IsConsumed(store, index, index) &&
        input->Covers(store) && store.bytes() == output.bytes() && store.layout == output.layout) {
      return input->store;
    }
  }
  return std::nullopt;
}

}  // namespace regraft::backends::ethos_u
