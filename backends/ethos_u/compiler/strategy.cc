#include "backends/ethos_u/compiler/strategy.h"

#include <algorithm>

namespace regraft::backends::ethos_u {
namespace {

// The cheapest way found to run all layers up to the end of a group.
struct Path {
  const Group* group = nullptr;
  const Path* before = nullptr;
  int64_t hidden_cycles = 0;
  int64_t price = 0;
};

// Commands come from flash too, and must be stored there.
int64_t PriceOf(const Group& group) { return group.cycles + group.command_bytes; }

Path Extend(const std::vector<Path>& paths, const Group& group, int64_t limit) {
  Path best{.price = INT64_MAX};
  for (const Path& before : paths) {
    const bool has_room =
        before.group != nullptr && before.group->bytes + group.head_bytes <= limit;
    const int64_t hidden = has_room ? std::min(group.head_cycles, before.group->tail_cycles) : 0;
    const int64_t price = before.price + PriceOf(group) - hidden;
    if (price < best.price) best = {&group, &before, hidden, price};
  }
  return best;
}

}  // namespace

int64_t LeastBytes(const std::vector<std::vector<Group>>& groups) {
  std::vector<int64_t> least = {0};
  for (const std::vector<Group>& ending_here : groups) {
    int64_t bytes = INT64_MAX;
    for (const Group& group : ending_here)
      bytes = std::min(bytes, std::max(least[group.first], group.bytes));
    least.push_back(bytes);
  }
  return least.back();
}

Strategy FastestWithin(const std::vector<std::vector<Group>>& groups, int64_t limit) {
  // By the count of layers that they run.
  std::vector<std::vector<Path>> paths(groups.size() + 1);
  paths[0].emplace_back();
  for (size_t last = 0; last < groups.size(); ++last) {
    std::vector<Path>& found = paths[last + 1];
    for (const Group& group : groups[last]) {
      if (group.bytes <= limit && !paths[group.first].empty())
        found.push_back(Extend(paths[group.first], group, limit));
    }
    // A dearer path can win only by hiding a DMA, so the cheapest few are enough.
    constexpr size_t kPathsKept = 16;
    std::ranges::stable_sort(found, {}, &Path::price);
    found.resize(std::min(found.size(), kPathsKept));
  }

  Strategy strategy;
  for (const Path* path = &paths.back().at(0); path->group != nullptr; path = path->before) {
    Group& group = strategy.groups.emplace_back(*path->group);
    group.prefetches = path->hidden_cycles > 0;
    const int64_t while_fetching =
        group.prefetches ? path->before->group->bytes + group.head_bytes : 0;
    strategy.bytes = std::max({strategy.bytes, group.bytes, while_fetching});
    strategy.cycles += group.cycles - path->hidden_cycles;
    strategy.command_bytes += group.command_bytes;
  }
  std::ranges::reverse(strategy.groups);
  return strategy;
}

}  // namespace regraft::backends::ethos_u
