#include "backends/ethos_u/compiler/cascade.h"

#include <algorithm>

#include "backends/memory/rounding.h"
#include "backends/strips/chain.h"

namespace regraft::backends::ethos_u {
namespace {

// Which of these layers makes the input, counted from the first.
std::optional<size_t> ProducerOf(const Network& network, const View& input, size_t first,
                                 size_t last) {
  const std::vector<size_t>& writers = network.stores[input.store].writers;
  if (writers.size() != 1 || writers[0] < first || writers[0] >= last) return std::nullopt;
  return writers[0] - first;
}

// Tensor k is the result of member k. A layer makes as many rows at once as its readers advance by.
std::vector<strips::Member> MembersOf(const Network& network, size_t first, size_t last,
                                      int64_t last_rows) {
  std::vector<strips::Member> members(last - first + 1);
  members.back().rows_at_once = last_rows;
  for (size_t k = members.size(); k-- > 0;) {
    const Layer& layer = network.layers[first + k];
    strips::Member& member = members[k];
    member.rows = layer.ofm.shape.height;
    member.granule = layer.RowGranule();
    member.rows_at_once = std::min(RoundUp(member.rows_at_once, member.granule), member.rows);
    member.is_lazy = first + k < last;
    const int64_t advance = member.rows_at_once * layer.operation.window.stride_y /
                            (layer.operation.upscale == Upscale::kNone ? 1 : 2);
    for (const View* input : layer.Inputs()) {
      const std::optional<size_t> producer = ProducerOf(network, *input, first, last);
      if (!producer) continue;
      members[*producer].rows_at_once = std::max(members[*producer].rows_at_once, advance);
      member.reads.push_back(
          {*producer, [&layer, input](Interval rows) { return layer.RowsNeeded(*input, rows); }});
    }
  }
  return members;
}

}  // namespace

bool MayCascade(const Network& network, size_t first, size_t last) {
  // The layers before the update of a state may still read it.
  if (first < last && network.stores[network.layers[last].ofm.store].is_given) return false;
  for (size_t k = first; k < last; ++k) {
    const size_t index = network.layers[k].ofm.store;
    const Store& store = network.stores[index];
    const auto has_its_rows = [&](const View* view) {
      return view->store != index || view->HasRowsOf(store);
    };
    const auto reads_rows = [&](size_t reader) {
      // No stream of Vela's has a resize that reads a ring.
      return reader > k && reader <= last &&
             network.layers[reader].operation.command != Command::kResize &&
             std::ranges::all_of(network.layers[reader].Inputs(), has_its_rows);
    };
    if (store.is_kept || store.writers.size() != 1 || store.readers.empty() ||
        !has_its_rows(&network.layers[k].ofm) || !std::ranges::all_of(store.readers, reads_rows)) {
      return false;
    }
  }
  return true;
}

Cascade CascadeOf(const Network& network, size_t first, size_t last, int64_t rows, bool is_upward) {
  const std::vector<strips::Member> members = MembersOf(network, first, last, rows);
  std::vector<strips::Tensor> between;
  for (size_t k = 0; first + k < last; ++k) between.push_back({members[k].rows, k});
  const strips::Interleaving result = strips::Interleave(members, between, is_upward);

  Cascade cascade;
  for (const auto& [member, strip] : result.turns) {
    const size_t layer = first + member;
    cascade.stripes.push_back({layer, strip, {0, network.layers[layer].ofm.shape.depth}});
  }
  for (const strips::Member& member : members) cascade.stripe_rows.push_back(member.rows_at_once);
  for (size_t k = 0; k < between.size(); ++k)
    cascade.ring_rows[network.layers[first + k].ofm.store] = result.live_rows[k].most;
  return cascade;
}

}  // namespace regraft::backends::ethos_u
