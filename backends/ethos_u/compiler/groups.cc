#include "backends/ethos_u/compiler/groups.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <string_view>

#include "backends/ethos_u/compiler/cascade.h"
#include "backends/memory/rounding.h"

namespace regraft::backends::ethos_u {
namespace {

constexpr size_t kLongestCascade = 12;
constexpr int64_t kMostStripes = 256;
// A table of this size takes the place of all others.
constexpr int64_t kAllTableBytes = 2048;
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
  GroupFinder(const Network& network, Costs& costs, const WeightUsers& kept)
      : network_(network),
        costs_(costs),
        carried_(CarriedBytes(network)),
        idle_(IdleBytes(network)),
        groups_(network.layers.size()) {
    for (const std::vector<size_t>& users : kept) {
      const int64_t bytes = costs.WeightBytes(users.front(), DepthOf(users.front()));
      for (size_t k = users.front() + 1; k <= users.back(); ++k) carried_[k] += bytes;
      for (const size_t user : users) loads_kept_weights_[user] = user == users.front();
    }
    const int64_t together = TablesPerLoad(costs.machine());
    std::set<std::string_view> tables;
    for (const Layer& layer : network.layers) {
      const bool is_new = !layer.table.empty() && tables.insert(layer.table).second;
      if (std::ssize(layer.table) == kAllTableBytes) tables = {layer.table};
      table_cycles_.push_back(
          is_new ? StagingCycles(std::ssize(layer.table) * together, costs.machine()) / together
                 : 0);
    }
  }

  strips::Options<Group> Find(bool may_stripe) && {
    for (size_t last = 0; last < groups_.size(); ++last) {
      AddWhole(last);
      for (size_t length = 1; may_stripe && length <= std::min(last + 1, kLongestCascade);
           ++length) {
        const size_t first = last + 1 - length;
        if (loads_kept_weights_.contains(first)) break;
        if (!MayCascade(network_, first, last)) continue;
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

  // Which slices of a layer have their weights brought to SRAM. The others read them in place,
  // which leaves the DMA time for the next.
  enum class Staging : uint8_t { kNone, kAll, kEveryOther, kLoaded };

  void AddWhole(size_t index) {
    const Layer& layer = network_.layers[index];
    const int64_t depth = DepthOf(index);
    if (loads_kept_weights_.contains(index)) {
      AddSliced(index, depth, loads_kept_weights_.at(index) ? Staging::kAll : Staging::kLoaded);
      groups_[index].back().keeps_weights = true;
      return;
    }
    AddSliced(index, depth, Staging::kNone);
    if (!layer.has_weights()) return;
    AddSliced(index, depth, Staging::kAll);
    if (SharesWeights(layer)) return;
    std::set<int64_t> slices;
    const int64_t unit = SliceUnit(layer);
    for (int64_t slice = unit; slice < depth; slice *= 2)
      slices.insert(RoundUp(DivideUp(depth, DivideUp(depth, slice)), unit));
    for (const int64_t slice : slices) {
      AddSliced(index, slice, Staging::kAll);
      AddSliced(index, slice, Staging::kEveryOther);
    }
  }

  int64_t SliceUnit(const Layer& layer) const {
    const bool is_free = !costs_.machine().chip.is_u85() &&
                         layer.operation.command == Command::kConv &&
                         network_.stores[layer.ofm.store].layout == Layout::kNhwc;
    return is_free && layer.ofm.shape.depth <= 4 * kBrickDepth ? kBrickDepth / 2 : kBrickDepth;
  }

  void AddLoad(int64_t bytes, Phase& phase) const {
    if (phase.load_bytes == 0) phase.first_load_bytes = bytes;
    phase.bytes += bytes;
    phase.load_bytes += bytes;
    phase.load_cycles += StagingCycles(bytes, costs_.machine());
  }

  void AddSliced(size_t layer, int64_t slice_depth, Staging staging) {
    const int64_t rows = OutputOf(layer).shape.height;
    // Idle bytes are scattered, so weights cannot count on them.
    const int64_t idle =
        staging == Staging::kNone || loads_kept_weights_.contains(layer) ? idle_[layer] : 0;
    const int64_t maps =
        carried_[layer] - idle + (OverwrittenStore(network_, layer) ? 0 : NewBytes(layer));
    Group group{{layer, layer}, rows};
    for (int64_t channel = 0; channel < DepthOf(layer); channel += slice_depth) {
      const int64_t depth = std::min(slice_depth, DepthOf(layer) - channel);
      const bool is_staged = staging == Staging::kAll ||
                             (staging == Staging::kEveryOther && group.tactics.size() % 2 == 1);
      const Tactic& tactic = group.tactics.emplace_back(
          costs_.Choose(layer, rows, is_staged || staging == Staging::kLoaded, depth));
      const Cost cost = costs_.Of(layer, rows, tactic);
      Phase& phase =
          group.phases.emplace_back(Phase{cost.cycles, SpareCycles(cost, costs_.machine()), maps});
      if (channel == 0) phase.load_cycles = table_cycles_[layer];
      if (is_staged) AddLoad(costs_.WeightBytes(layer, depth), phase);
      group.peak_bytes = std::max(group.peak_bytes, phase.bytes);
      group.command_bytes +=
          (is_staged ? kDmaCommandBytes : 0) + (channel > 0 ? kSliceCommandBytes : 0);
    }
    groups_[layer].push_back(std::move(group));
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

  // For each layer of a cascade, with all its stripes.
  struct Choice {
    Tactic tactic;
    int64_t cycles = 0;
    int64_t spare_cycles = 0;
  };

  Choice ChoiceFor(const Cascade& cascade, size_t first, size_t layer, bool is_staged) {
    Choice choice{
        costs_.Choose(layer, cascade.stripe_rows[layer - first], is_staged, DepthOf(layer))};
    Cost cost;
    int64_t spare_cycles = 0;
    int64_t rows = 0;
    for (const Piece& stripe : cascade.stripes) {
      if (stripe.layer != layer) continue;
      if (stripe.rows.size() != rows) {
        cost = costs_.Of(layer, rows = stripe.rows.size(), choice.tactic);
        spare_cycles = SpareCycles(cost, costs_.machine());
      }
      choice.cycles += cost.cycles;
      choice.spare_cycles += spare_cycles;
    }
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

    Phase& phase = group.phases.emplace_back(Phase{.bytes = group.peak_bytes});
    struct Upgrade {
      size_t layer;
      Choice direct;
      Choice staged;
      int64_t bytes;
    };
    std::vector<Upgrade> upgrades;
    for (size_t layer = first; layer <= last; ++layer) {
      const Choice direct = ChoiceFor(cascade, first, layer, false);
      group.tactics.push_back(direct.tactic);
      phase.load_cycles += table_cycles_[layer];
      phase.cycles += direct.cycles;
      phase.spare_cycles += direct.spare_cycles;
      if (!network_.layers[layer].has_weights()) continue;
      const Choice staged = ChoiceFor(cascade, first, layer, true);
      if (staged.cycles < direct.cycles)
        upgrades.push_back({layer, direct, staged, costs_.WeightBytes(layer, DepthOf(layer))});
    }
    groups_[last].push_back(group);
    // Weights move into SRAM one layer at a time, those that gain most for their size first.
    std::ranges::stable_sort(upgrades, {}, [](const Upgrade& u) {
      return static_cast<double>(u.staged.cycles - u.direct.cycles) / u.bytes;
    });
    for (const auto& [layer, direct, staged, bytes] : upgrades) {
      group.tactics[layer - first] = staged.tactic;
      phase.cycles += staged.cycles - direct.cycles;
      phase.spare_cycles += staged.spare_cycles - direct.spare_cycles;
      AddLoad(bytes, phase);
      group.peak_bytes = phase.bytes;
      group.command_bytes += kDmaCommandBytes;
      groups_[last].push_back(group);
    }
  }

  const Network& network_;
  Costs& costs_;
  std::vector<int64_t> carried_;
  std::vector<int64_t> idle_;
  // For each layer whose weights are kept: whether it is the first.
  std::map<size_t, bool> loads_kept_weights_;
  // For each layer, its share of the time to load the tables.
  std::vector<int64_t> table_cycles_;
  strips::Options<Group> groups_;
};

// Whether these layers read it from outside, and nothing needs it after them.
bool IsConsumed(const Store& store, size_t first, size_t last) {
  return !store.constant && !store.is_kept && store.readers.back() <= last &&
         (store.writers.empty() || store.writers.back() < first);
}

}  // namespace

std::vector<int64_t> CarriedBytes(const Network& network) {
  std::vector<int64_t> carried(network.layers.size() + 1);
  for (const Store& store : network.stores) {
    if (store.constant || (store.writers.empty() && !store.is_given)) continue;
    const size_t after_birth = store.is_given ? 0 : store.writers.front() + 1;
    size_t after_death = store.is_kept ? network.layers.size() : after_birth;
    for (const auto* users : {&store.readers, &store.writers}) {
      if (!users->empty()) after_death = std::max(after_death, users->back() + 1);
    }
    carried[after_birth] += store.bytes();
    carried[after_death] -= store.bytes();
  }
  std::partial_sum(carried.begin(), carried.end(), carried.begin());
  return carried;
}

strips::Options<Group> GroupsOf(const Network& network, Costs& costs, bool may_stripe,
                                const WeightUsers& kept) {
  return GroupFinder(network, costs, kept).Find(may_stripe);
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
