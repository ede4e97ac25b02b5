#include "backends/memory/packing.h"

#include <algorithm>
#include <bitset>
#include <limits>
#include <numeric>
#include <optional>
#include <tuple>

#include "backends/memory/rounding.h"

namespace regraft::backends {
namespace {

// The search recurses once for each block.
constexpr size_t kMostBlocksToSearch = 2048;
constexpr int64_t kPlacementsPerSearch = 10000;
// A placement counts once more for this many conflicts, since it takes that much longer.
constexpr int64_t kConflictsPerPlacement = 64;
constexpr int kSearches = 9;

// A block's offset, less that of the `other`, must be at most `below` or at least `above`.
struct Conflict {
  size_t other = 0;
  int64_t below = std::numeric_limits<int64_t>::max();
  int64_t above = std::numeric_limits<int64_t>::min();
};

Conflict ConflictOf(const Block& block, const Block& other) {
  Conflict conflict;
  auto own = block.spans.begin();
  auto theirs = other.spans.begin();
  while (own != block.spans.end() && theirs != other.spans.end()) {
    const bool is_empty = own->begin == own->end || theirs->begin == theirs->end;
    if (!is_empty && own->first <= theirs->last && theirs->first <= own->last) {
      conflict.below = std::min(conflict.below, theirs->begin - own->end);
      conflict.above = std::max(conflict.above, theirs->end - own->begin);
    }
    ++(own->last < theirs->last ? own : theirs);
  }
  return conflict;
}

class Packer {
 public:
  Packer(const std::vector<Block>& blocks, const std::vector<Separation>& separations)
      : blocks_(blocks), conflicts_(blocks.size()) {
    std::vector<size_t> alive;
    for (const size_t index : OrderBy(Birth)) {
      if (blocks[index].spans.empty()) continue;
      std::erase_if(alive,
                    [&](size_t k) { return blocks[k].spans.back().last < Birth(blocks[index]); });
      for (const size_t other : alive) {
        const Conflict found = ConflictOf(blocks[index], blocks[other]);
        Forbid(index, other, found.below, found.above);
      }
      alive.push_back(index);
    }
    for (const auto& [first, second, may_coincide] : separations) {
      const int64_t level = second.offset - first.offset;
      const int64_t above = level + second.bytes;
      Forbid(first.block, second.block, level - first.bytes, may_coincide ? level : above);
      if (may_coincide) Forbid(first.block, second.block, level, above);
    }
  }

  Packing Run() {
    const auto is_brief = [](const Block& b) {
      return b.spans.empty() || b.spans.back().last == Birth(b);
    };
    Packing best = std::ranges::min(
        {FirstFit(OrderBy([](const Block& b) { return -b.bytes; })),
         FirstFit(OrderBy([&](const Block& b) { return std::pair(is_brief(b), -b.bytes); })),
         FirstFit(OrderBy([&](const Block& b) { return std::pair(is_brief(b), Birth(b)); }))},
        {}, &Packing::bytes);
    if (blocks_.size() > kMostBlocksToSearch) {
      // A block that grows upward belongs just below the one that is used up meanwhile, which is
      // older.
      const auto youngest_first = [](const Block& b) {
        const bool grows = !b.spans.empty() && b.spans[0].end < b.bytes;
        return std::pair(grows ? -1 - static_cast<int64_t>(Birth(b)) : 0, -b.bytes);
      };
      return std::ranges::min({best, FirstFit(OrderBy(youngest_first))}, {}, &Packing::bytes);
    }

    int64_t least = std::ranges::max(LiveBytes(blocks_));
    for (int turn = 0; turn < kSearches && least < best.bytes; ++turn) {
      const int64_t limit = turn == 0 ? least : std::midpoint(least, best.bytes - 1);
      if (std::optional<Packing> found = SearchWithin(limit)) {
        best = *std::move(found);
      } else {
        least = limit + 1;
      }
    }
    return best;
  }

 private:
  using Culprits = std::bitset<kMostBlocksToSearch>;

  static constexpr int64_t kUnplaced = -1;

  static size_t Birth(const Block& block) { return block.spans.empty() ? 0 : block.spans[0].first; }

  void Forbid(size_t index, size_t other, int64_t below, int64_t above) {
    if (below >= above) return;
    conflicts_[index].push_back({other, below, above});
    conflicts_[other].push_back({index, -above, -below});
  }

  template <typename Key>
  std::vector<size_t> OrderBy(const Key& key) const {
    std::vector<size_t> order(blocks_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t index) { return key(blocks_[index]); });
    return order;
  }

  // The lowest and the highest offset of each gap that the placed blocks leave, from the bottom up.
  std::vector<int64_t> Candidates(size_t index, int64_t limit) const {
    const Block& block = blocks_[index];
    const int64_t highest = limit - block.bytes - block.overread;
    std::vector<std::pair<int64_t, int64_t>> taken = {{highest, limit + 1}};
    for (const Conflict& conflict : conflicts_[index]) {
      const int64_t theirs = offsets_[conflict.other];
      if (theirs != kUnplaced) taken.emplace_back(theirs + conflict.below, theirs + conflict.above);
    }
    std::ranges::sort(taken);
    std::vector<int64_t> candidates;
    int64_t low = 0;
    for (const auto& [below, above] : taken) {
      if (low > highest) break;
      if (low <= below) {
        candidates.push_back(low);
        if (below - low >= block.alignment) candidates.push_back(below - below % block.alignment);
      }
      if (above > low) low = RoundUp(above, block.alignment);
    }
    return candidates;
  }

  Packing Result() const {
    Packing packing{offsets_};
    for (size_t k = 0; k < blocks_.size(); ++k) {
      packing.bytes = std::max(packing.bytes, offsets_[k] + blocks_[k].bytes + blocks_[k].overread);
    }
    return packing;
  }

  Packing FirstFit(const std::vector<size_t>& order) {
    constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max() / 2;
    offsets_.assign(blocks_.size(), kUnplaced);
    for (const size_t index : order) offsets_[index] = Candidates(index, kNoLimit).front();
    return Result();
  }

  // Large blocks decide a packing, so small ones wait, for longer in each attempt.
  std::optional<Packing> SearchWithin(int64_t limit) {
    for (const int64_t share : {8, 64, 3}) {
      const std::vector<size_t> order = OrderBy(
          [&](const Block& b) { return std::tuple(b.bytes < limit / share, Birth(b), -b.bytes); });
      offsets_.assign(blocks_.size(), kUnplaced);
      placements_left_ = kPlacementsPerSearch;
      if (!Place(order, 0, limit)) return Result();
    }
    return std::nullopt;
  }

  // Places the blocks from order[next] on. If it cannot, it returns the earlier blocks that are in
  // the way, so that the search jumps straight back to the latest of them.
  std::optional<Culprits> Place(const std::vector<size_t>& order, size_t next, int64_t limit) {
    if (next == order.size()) return std::nullopt;
    const size_t index = order[next];
    std::vector<int64_t> candidates = Candidates(index, limit);
    // The two ends of the arena leave the most room between them.
    if (candidates.size() > 2)
      std::rotate(candidates.begin() + 1, candidates.end() - 1, candidates.end());
    Culprits culprits;
    for (const int64_t offset : candidates) {
      placements_left_ -= 1 + std::ssize(conflicts_[index]) / kConflictsPerPlacement;
      if (placements_left_ < 0) return Culprits();
      offsets_[index] = offset;
      std::optional<Culprits> further = Place(order, next + 1, limit);
      if (!further) return std::nullopt;
      offsets_[index] = kUnplaced;
      if (!further->test(index)) return further;
      culprits |= further->reset(index);
    }
    for (const Conflict& conflict : conflicts_[index]) {
      if (offsets_[conflict.other] != kUnplaced) culprits.set(conflict.other);
    }
    return culprits;
  }

  const std::vector<Block>& blocks_;
  std::vector<std::vector<Conflict>> conflicts_;
  std::vector<int64_t> offsets_;
  int64_t placements_left_ = 0;
};

}  // namespace

std::vector<int64_t> LiveBytes(const std::vector<Block>& blocks) {
  std::vector<int64_t> alive(1);
  for (const Block& block : blocks) {
    for (const Span& span : block.spans) {
      alive.resize(std::max(alive.size(), span.last + 2));
      alive[span.first] += span.end - span.begin;
      alive[span.last + 1] -= span.end - span.begin;
    }
  }
  std::partial_sum(alive.begin(), alive.end(), alive.begin());
  return alive;
}

Packing Pack(const std::vector<Block>& blocks, const std::vector<Separation>& separations) {
  return Packer(blocks, separations).Run();
}

}  // namespace regraft::backends
