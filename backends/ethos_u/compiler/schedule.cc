#include "backends/ethos_u/compiler/schedule.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "backends/ethos_u/compiler/cascade.h"
#include "backends/strips/usage.h"

namespace regraft::backends::ethos_u {
namespace {

constexpr int64_t kAlignment = 16;

class Scheduler {
 public:
  Scheduler(const Network& network, const Chip& chip, WeightPacker& packer)
      : network_(network),
        chip_(chip),
        packer_(packer),
        anywhere_(network.stores.size()),
        hosts_(network.stores.size()),
        is_high_(network.stores.size(), true) {
    std::iota(hosts_.begin(), hosts_.end(), 0);
    schedule_.store_buffers.resize(network.stores.size());
    schedule_.ring_rows.resize(network.stores.size());
  }

  Schedule Run(const Strategy& strategy) && {
    for (const Group& group : strategy.groups) Add(group, strategy.bytes);
    AddStoreBuffers();
    return std::move(schedule_);
  }

 private:
  // Results go to the two ends of the arena in turn. One at the low end grows from its first row
  // into its input's consumed rows, and one at the high end from its last row.
  bool ChooseEnd(const Group& group, bool is_whole) {
    const Layer& last = network_.layers[group.last];
    const std::optional<size_t> overwritten =
        is_whole ? OverwrittenStore(network_, group.last) : std::nullopt;
    if (overwritten) {
      hosts_[last.ofm.store] = hosts_[*overwritten];
      return is_high_[last.ofm.store] = is_high_[*overwritten];
    }
    const size_t input = ConsumedStore(network_, group.first, group.last)
                             .value_or(network_.layers[group.first].ifm.store);
    return is_high_[last.ofm.store] = is_high_[input] == group.keeps_end;
  }

  void Add(const Group& group, int64_t limit) {
    const bool is_whole = group.first == group.last &&
                          group.stripe_rows == network_.layers[group.last].ofm.shape.height;
    const Cascade cascade =
        CascadeOf(network_, group.first, group.last, group.stripe_rows, ChooseEnd(group, is_whole));
    for (const auto& [store, rows] : cascade.ring_rows) schedule_.ring_rows[store] = rows;
    // For each tactic.
    std::vector<std::optional<size_t>> buffers(group.tactics.size());
    for (const Piece& stripe : cascade.stripes) {
      size_t k = stripe.layer - group.first;
      for (int64_t channel = 0; channel < stripe.channels.end; ++k) {
        const Tactic& tactic = group.tactics[k];
        const Phase& phase = group.phases[is_whole ? k : 0];
        Task task{{stripe.layer, stripe.rows, {channel, channel + tactic.slice_depth}},
                  tactic.tiling};
        channel = task.piece.channels.end;
        if (network_.layers[stripe.layer].has_weights()) task.weights = &WeightsOf(task);
        const bool is_within_cascade = !is_whole && &stripe != cascade.stripes.data();
        if (tactic.is_staged)
          Stage(task, group.keeps_weights ? kept_buffers_[task.weights] : buffers[k],
                is_within_cascade || phase.first_load_bytes <= room_);
        schedule_.tasks.push_back(task);
        room_ = limit - phase.bytes;
      }
    }
  }

  const PackedWeights& WeightsOf(const Task& task) {
    KernelOperation operation = ChainFor(network_, task.piece, anywhere_).head;
    SetTiling(task.tiling, chip_, operation);
    return packer_.Pack(network_.layers[task.piece.layer], task.piece.channels.begin, operation);
  }

  // A DMA runs beside the task before only if its buffer is alive by then.
  void Stage(Task& task, std::optional<size_t>& buffer, bool is_early) {
    const size_t now = schedule_.tasks.size();
    if (!buffer) {
      const int64_t bytes = std::ssize(task.weights->bytes);
      buffer = schedule_.buffers.size();
      schedule_.buffers.push_back(
          {.block = {bytes, kAlignment, {{is_early ? now - 1 : now, now, 0, bytes}}},
           .name = network_.layers[task.piece.layer].node->name,
           .kind = kWeightsKind});
    }
    task.weight_buffer = buffer;
    schedule_.buffers[*buffer].block.spans[0].last = now;
  }

  Interval Whole(size_t index) const {
    const Store& store = network_.stores[index];
    return {0, schedule_.ring_rows[index].value_or(store.shape.height) * store.row_bytes()};
  }

  Interval Reach(const View& view, const Interval& rows) const {
    if (schedule_.ring_rows[view.store]) return Whole(view.store);
    return BytesReached(view, network_.stores[view.store], rows);
  }

  void AddStoreBuffers() {
    std::vector<strips::Usage> usages(hosts_.size());
    for (size_t tick = 0; tick < schedule_.tasks.size(); ++tick) {
      const Piece& piece = schedule_.tasks[tick].piece;
      const Layer& layer = network_.layers[piece.layer];
      usages[hosts_[layer.ofm.store]].Write(tick, Reach(layer.ofm, piece.rows));
      for (const View* input : layer.Inputs())
        usages[hosts_[input->store]].Read(tick,
                                          Reach(*input, layer.RowsNeeded(*input, piece.rows)));
    }
    std::map<size_t, std::vector<size_t>> guests;
    for (size_t store = 0; store < hosts_.size(); ++store) {
      const Store& each = network_.stores[store];
      if (!each.constant && (each.is_given || !each.writers.empty()))
        guests[hosts_[store]].push_back(store);
    }
    for (const auto& [host, stores] : guests) {
      Buffer buffer{.block = {Whole(host).end, kAlignment},
                    .kind = schedule_.ring_rows[host] ? "line buffer" : "tensor"};
      if (const std::vector<size_t>& writers = network_.stores[host].writers; !writers.empty())
        buffer.name = network_.layers[writers.front()].node->outputs[0]->name;
      Interval kept;
      for (const size_t index : stores) {
        const Store& store = network_.stores[index];
        buffer.values.insert(buffer.values.end(), store.values.begin(), store.values.end());
        if (store.is_kept) kept = Whole(host);
        schedule_.store_buffers[index] = schedule_.buffers.size();
      }
      const Interval given = network_.stores[host].is_given ? Whole(host) : Interval{};
      buffer.block.spans =
          usages[host].LiveSpans(given, kept, std::max<size_t>(schedule_.tasks.size(), 1));
      schedule_.buffers.push_back(std::move(buffer));
    }
  }

  const Network& network_;
  const Chip& chip_;
  WeightPacker& packer_;
  // The order of weights does not depend on addresses.
  const std::vector<Address> anywhere_;
  Schedule schedule_;
  // For each store, the one whose memory it has: itself, unless it overwrites another.
  std::vector<size_t> hosts_;
  std::vector<bool> is_high_;
  std::map<const PackedWeights*, std::optional<size_t>> kept_buffers_;
  // What the strategy leaves free beside the latest task.
  int64_t room_ = -1;
};

}  // namespace

Schedule ScheduleOf(const Network& network, const Strategy& strategy, const Chip& chip,
                    WeightPacker& packer) {
  return Scheduler(network, chip, packer).Run(strategy);
}

}  // namespace regraft::backends::ethos_u
