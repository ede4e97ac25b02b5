#include "backends/ethos_u/compiler/forms.h"

#include <algorithm>
#include <unordered_map>

#include "backends/ethos_u/compiler/groups.h"
#include "backends/memory/node_order.h"

namespace regraft::backends::ethos_u {
namespace {

// A tensor below this share of the largest seldom decides the arena's size.
constexpr int64_t kSmallShare = 4;

bool AreAlike(const Network& a, const Network& b) {
  return std::ranges::equal(a.layers, b.layers, [](const Layer& one, const Layer& other) {
    return one.node == other.node && one.is_sideways == other.is_sideways;
  });
}

int64_t LargestBytes(const Run& run) {
  int64_t largest = 0;
  for (const ir::Value* input : run.inputs) largest = std::max(largest, input->type.ByteCount());
  for (const ir::Node* node : run.nodes)
    largest = std::max(largest, node->outputs[0]->type.ByteCount());
  return largest;
}

int64_t MostCarried(const Network& network) { return std::ranges::max(CarriedBytes(network)); }

}  // namespace

std::vector<std::vector<Network>> FormsOf(const ir::Graph& graph, std::vector<Run> runs,
                                          const Chip& chip, bool may_stripe) {
  std::unordered_map<const ir::Node*, size_t> positions;
  for (const ir::Node* node : LeanOrder(graph)) positions.emplace(node, positions.size());
  std::vector<std::vector<Network>> forms(may_stripe ? 3 : 2);
  for (Run& run : runs) {
    const Network& plain = forms[0].emplace_back(NetworkOf(run, chip));
    Network& lean = forms[1].emplace_back(plain);
    Run other = run;
    std::ranges::sort(other.nodes, {}, [&](const ir::Node* node) { return positions.at(node); });
    if (Network network = NetworkOf(other, chip); MostCarried(network) < MostCarried(plain)) {
      lean = std::move(network);
      run = std::move(other);
    }
    run.large_bytes = LargestBytes(run) / kSmallShare;
    if (may_stripe) forms[2].push_back(NetworkOf(run, chip));
  }
  const auto repeats = std::ranges::unique(
      forms, [](const auto& a, const auto& b) { return std::ranges::equal(a, b, AreAlike); });
  forms.erase(repeats.begin(), repeats.end());
  return forms;
}

}  // namespace regraft::backends::ethos_u
