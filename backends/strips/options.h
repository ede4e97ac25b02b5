// A back end lists its options for running one node, or a few neighbours as a chain. A cover is a
// sequence of options that runs every node once. This finds the best cover at the back end's
// prices.

#ifndef REGRAFT_BACKENDS_STRIPS_OPTIONS_H_
#define REGRAFT_BACKENDS_STRIPS_OPTIONS_H_

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <vector>

namespace regraft::backends::strips {

struct Option {
  // The positions of its nodes.
  size_t first = 0;
  size_t last = 0;
  // An estimate of all that is alive while it runs.
  int64_t peak_bytes = 0;

  bool operator==(const Option&) const = default;
};

// A list for each node: of the options that start with it, or else of those that end with it.
template <std::derived_from<Option> T>
using Options = std::vector<std::vector<T>>;

// The cheapest cover with no peak above `limit`, which must be at least LeastPeak(). Among equals,
// earlier options win.
//
// `extend(price, option)` gives the price after an option from the price before it. A price may
// hold more than a number, so that a dearer way to a node can still win: a way is dropped only if
// another's price is `<=` its own, and `<` decides at the end.
template <typename Price = double, typename T, typename Extend>
std::vector<T> CheapestCover(const Options<T>& options, int64_t limit, const Extend& extend) {
  struct Way {
    Price price = {};
    const T* option = nullptr;
    const Way* before = nullptr;
  };
  // By the number of nodes that they run.
  std::vector<std::vector<Way>> ways(options.size() + 1);
  ways[0].emplace_back();
  for (const std::vector<T>& list : options) {
    for (const T& option : list) {
      if (option.peak_bytes > limit) continue;
      std::vector<Way>& found = ways[option.last + 1];
      for (const Way& before : ways[option.first]) {
        const Price price = extend(before.price, option);
        if (std::ranges::any_of(found, [&](const Way& way) { return way.price <= price; }))
          continue;
        std::erase_if(found, [&](const Way& way) { return price <= way.price; });
        found.push_back({price, &option, &before});
      }
    }
  }
  const Way* way = &ways.back().at(0);
  for (const Way& other : ways.back()) {
    if (other.price < way->price) way = &other;
  }
  std::vector<T> cover;
  for (; way->option != nullptr; way = way->before) cover.push_back(*way->option);
  std::ranges::reverse(cover);
  return cover;
}

// The lowest limit that some cover meets.
template <typename T>
int64_t LeastPeak(const Options<T>& options) {
  std::vector<int64_t> least(options.size() + 1, INT64_MAX);
  least[0] = 0;
  for (const std::vector<T>& list : options) {
    for (const Option& option : list) {
      int64_t& after = least[option.last + 1];
      after = std::min(after, std::max(least[option.first], option.peak_bytes));
    }
  }
  return least.back();
}

}  // namespace regraft::backends::strips

#endif  // REGRAFT_BACKENDS_STRIPS_OPTIONS_H_
