#include "backends/ethos_u/compiler/prefetch.h"

#include <algorithm>

#include "backends/memory/rounding.h"

namespace regraft::backends::ethos_u {
namespace {

constexpr int64_t kLoadAlignment = 16;
constexpr int64_t kFar = INT64_MAX / 2;

// What is left of the gaps beside the taken bytes, and still has room for `bytes`.
std::vector<Interval> Narrowed(std::vector<Interval> gaps, const std::vector<Interval>& taken,
                               int64_t bytes) {
  for (const Interval& used : taken) {
    for (size_t k = 0; k < gaps.size(); ++k) {
      const Interval gap = gaps[k];
      if (!gap.Meets(used)) continue;
      gaps[k].end = used.begin;
      gaps.push_back({RoundUp(used.end, kLoadAlignment), gap.end});
    }
    std::erase_if(gaps, [&](const Interval& gap) { return gap.size() < bytes; });
  }
  return gaps;
}

bool Continues(const Dma& next, const Dma& dma) {
  return next.destination_region == dma.destination_region &&
         dma.destination_region != kShramRegion && next.source == dma.source + dma.bytes &&
         next.destination == dma.destination + dma.bytes;
}

}  // namespace

void MoveToEarlierGaps(std::vector<Span>& buffers, Weights weights, const std::vector<Span>& taken,
                       size_t start, int64_t limit) {
  size_t end = start;
  for (const Span& buffer : buffers) end = std::max(end, buffer.last + 1);
  std::vector<std::vector<Interval>> ticks(end);
  const auto take = [&](const Span& span) {
    for (size_t tick = std::max(span.first, start); tick < std::min(span.last + 1, end); ++tick)
      ticks[tick].push_back({span.begin, span.end});
  };
  std::ranges::for_each(taken, take);
  int64_t ring_end = 0;
  // Buffers are given up in order, so one that follows the last leaves no hole. Failing that, the
  // large gaps are spared.
  const auto rank = [&](const Interval& gap) {
    return std::pair(gap.begin != ring_end, gap.size());
  };
  for (Span& buffer : buffers) {
    const int64_t bytes = buffer.end - buffer.begin;
    std::vector<Interval> gaps = {{0, kFar}};
    for (size_t tick = buffer.first; tick <= buffer.last; ++tick) {
      if (weights == Weights::kReserved)
        std::erase(ticks[tick], Interval{buffer.begin, buffer.end});
      gaps = Narrowed(std::move(gaps), ticks[tick], bytes);
    }
    limit = std::max(limit, std::ranges::min(gaps).begin + bytes);
    gaps = Narrowed(std::move(gaps), {{limit, kFar}}, bytes);
    for (; buffer.first > start; --buffer.first) {
      std::vector<Interval> earlier = Narrowed(gaps, ticks[buffer.first - 1], bytes);
      if (earlier.empty()) break;
      gaps = std::move(earlier);
    }
    buffer.begin = std::ranges::min(gaps, {}, rank).begin;
    ring_end = buffer.end = buffer.begin + bytes;
    take(buffer);
    start = std::max(start, buffer.first);
  }
}

std::vector<Load> Positioned(const std::vector<Load>& loads, const std::vector<Cost>& tasks,
                             const Machine& machine) {
  // All amounts are cycles of a DMA that has the ports to itself. This is how much of one can run
  // beside the tasks before each position.
  std::vector<int64_t> spare = {0};
  for (const Cost& task : tasks) spare.push_back(spare.back() + SpareCycles(task, machine));
  std::vector<Load> positioned;
  // For each task: how much must have been loaded before it can start.
  std::vector<int64_t> needed(tasks.size());
  int64_t issued = 0;
  int64_t done = 0;
  auto next = loads.begin();
  for (size_t position = 0; position < tasks.size(); ++position) {
    const int64_t meanwhile = position == 0 ? 0 : spare[position] - spare[position - 1];
    for (; next != loads.end(); ++next) {
      const bool is_due = next->user == position;
      if (!is_due && (next->free_from >= position || issued >= done + meanwhile)) break;
      const Cost alone = EstimateDma(next->dma, machine.chip, machine.mode);
      Load* before = positioned.empty() ? nullptr : &positioned.back();
      if (before != nullptr && before->position == position && Continues(next->dma, before->dma) &&
          issued + alone.cycles <= done + meanwhile + spare[before->user] - spare[position]) {
        issued -= EstimateDma(before->dma, machine.chip, machine.mode).cycles;
        before->dma.bytes += next->dma.bytes;
        issued += EstimateDma(before->dma, machine.chip, machine.mode).cycles;
      } else {
        positioned.emplace_back(*next).position = position;
        issued += alone.cycles;
      }
      needed[positioned.back().user] = issued;
    }
    done = std::max(std::min(done + meanwhile, issued), needed[position]);
  }
  return positioned;
}

}  // namespace regraft::backends::ethos_u
