#include "backends/ethos_u/compiler/cascade.h"

#include <algorithm>

#include "backends/memory/rounding.h"
#include "backends/strips/chain.h"
#include "backends/strips/usage.h"

namespace regraft::backends::ethos_u {
namespace {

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
      const Store& store = network.stores[input->store];
      for (const size_t writer : store.writers) {
        if (writer < first || writer >= first + k) continue;
        const View& part = network.layers[writer].ofm;
        const RowMap read = input->RowsIn(store).value();
        const RowMap written = part.RowsIn(store).value();
        int64_t& at_once = members[writer - first].rows_at_once;
        at_once = std::max(at_once, DivideUp(advance * read.step, written.step));
        member.reads.push_back(
            {writer - first, [&layer, input, &part, read, written](Interval rows) {
               return written.InView(read.InStore(layer.RowsNeeded(*input, rows)),
                                     part.shape.height);
             }});
      }
    }
  }
  return members;
}

// The most rows of a store that these stripes keep alive, from the first of them to the last.
int64_t RingRows(const Network& network, size_t index, const std::vector<Piece>& stripes) {
  const Store& store = network.stores[index];
  strips::Usage usage;
  for (size_t tick = 0; tick < stripes.size(); ++tick) {
    const Piece& stripe = stripes[tick];
    const Layer& layer = network.layers[stripe.layer];
    if (layer.ofm.store == index) usage.Write(tick, layer.ofm.RowsIn(store)->InStore(stripe.rows));
    if (!std::ranges::binary_search(store.readers, stripe.layer)) continue;
    for (const View* input : layer.Inputs()) {
      if (input->store == index)
        usage.Read(tick, input->RowsIn(store)->InStore(layer.RowsNeeded(*input, stripe.rows)));
    }
  }
  int64_t most = 1;
  for (const Span& span : usage.LiveSpans({}, {}, stripes.size()))
    most = std::max(most, span.end - span.begin);
  return most;
}

}  // namespace

bool MayCascade(const Network& network, size_t first, size_t last) {
  // The layers before the update of a state may still read it.
  if (first < last && network.stores[network.layers[last].ofm.store].is_given) return false;
  for (size_t k = first; k < last; ++k) {
    const size_t index = network.layers[k].ofm.store;
    const Store& store = network.stores[index];
    const auto has_rows = [&](const View* view) {
      return view->store != index || view->RowsIn(store);
    };
    const auto reads_rows = [&](size_t reader) {
      // No stream of Vela's has a resize that reads a ring.
      return reader >= first && reader <= last &&
             network.layers[reader].operation.command != Command::kResize &&
             std::ranges::all_of(network.layers[reader].Inputs(), has_rows);
    };
    if (store.is_kept || store.is_given || store.writers.front() < first ||
        store.writers.back() >= last || store.readers.empty() || store.readers.back() <= k ||
        !has_rows(&network.layers[k].ofm) || !std::ranges::all_of(store.readers, reads_rows)) {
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
  for (size_t k = first; k < last; ++k) {
    const size_t store = network.layers[k].ofm.store;
    if (!cascade.ring_rows.contains(store))
      cascade.ring_rows[store] = RingRows(network, store, cascade.stripes);
  }
  return cascade;
}

}  // namespace regraft::backends::ethos_u
