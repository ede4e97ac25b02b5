#include "backends/ethos_u/compiler/sequences.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "backends/ethos_u/compiler/weights.h"
#include "backends/strips/usage.h"

namespace regraft::backends::ethos_u {
namespace {

// A shorter wait is that of a parallel branch, whose order is as good one way as the other.
constexpr int64_t kLongWait = 8;

Interval AllRowsOf(const View& view) { return {0, view.shape.height}; }

bool MakesMoreThanItReads(const Layer& layer, const Network& network) {
  int64_t read = 0;
  for (const View* input : layer.Inputs()) {
    if (!network.stores[input->store].constant) read += input->Reach(AllRowsOf(*input)).size();
  }
  const Store& result = network.stores[layer.ofm.store];
  return !result.is_kept && layer.ofm.Covers(result) && result.bytes() > read;
}

}  // namespace

void DelayEarlyLayers(Network& network) {
  std::vector<Layer>& layers = network.layers;
  for (auto layer = layers.end(); layer != layers.begin();) {
    if (!MakesMoreThanItReads(*--layer, network)) continue;
    const auto is_result = [&](const View* input) { return input->store == layer->ofm.store; };
    const auto reader = std::find_if(layer + 1, layers.end(), [&](const Layer& later) {
      return std::ranges::any_of(later.Inputs(), is_result);
    });
    if (reader - layer > kLongWait) std::rotate(layer, layer + 1, reader);
  }
}

std::vector<int64_t> IdleBytes(const Network& network) {
  const size_t count = network.layers.size();
  std::vector<int64_t> idle(count + 1);
  if (RepeatedWeights(network, true).empty()) return idle;
  std::vector<strips::Usage> usages(network.stores.size());
  const auto reach = [&](const View& view) {
    return BytesReached(view, network.stores[view.store], AllRowsOf(view));
  };
  for (size_t k = 0; k < count; ++k) {
    const Layer& layer = network.layers[k];
    usages[layer.ofm.store].Write(k, reach(layer.ofm));
    for (const View* input : layer.Inputs()) usages[input->store].Read(k, reach(*input));
  }
  for (size_t k = 0; k < usages.size(); ++k) {
    const Store& store = network.stores[k];
    if (store.constant) continue;
    const Interval whole = {0, store.bytes()};
    for (const auto& [first, last, begin, end] : usages[k].LiveSpans(
             store.is_given ? whole : Interval{}, store.is_kept ? whole : Interval{}, count)) {
      idle[first] += store.bytes() - (end - begin);
      idle[last + 1] -= store.bytes() - (end - begin);
    }
  }
  std::partial_sum(idle.begin(), idle.end(), idle.begin());
  return idle;
}

WeightUsers RepeatedWeights(const Network& network, bool takes_all) {
  std::map<std::vector<const ir::Value*>, std::vector<size_t>> by_constants;
  size_t most = 0;
  for (size_t k = 0; k < network.layers.size(); ++k) {
    if (!SharesWeights(network.layers[k])) continue;
    const auto& inputs = network.layers[k].node->inputs;
    std::vector<size_t>& users = by_constants[{inputs.begin() + 1, inputs.end()}];
    users.push_back(k);
    most = std::max(most, users.size());
  }
  WeightUsers repeated;
  for (auto& [constants, users] : by_constants) {
    if (users.size() > 1 && (takes_all || 2 * users.size() > most))
      repeated.push_back(std::move(users));
  }
  std::ranges::sort(repeated);
  return repeated;
}

}  // namespace regraft::backends::ethos_u
