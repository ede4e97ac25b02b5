#include "tools/quantize/running/sweep.h"

#include <algorithm>

#include "engine/base/parallel.h"

namespace regraft::quantize {
namespace {

// The samples may take as much memory as so many runs that keep all their tensors.
constexpr int64_t kWholeRuns = 8;
constexpr int64_t kLeastBytes = 32 << 20;

}  // namespace

Sweep::Sweep(const Feed& feed, const Changes& exact, const Changes& rounded)
    : feed_(feed), exact_(exact), rounded_(rounded) {}

std::span<const Sweep::Sample> Sweep::RunUpTo(size_t step) {
  const Machine& machine = feed_.machine;
  const int64_t most_bytes = std::max(kLeastBytes, kWholeRuns * machine.bytes());
  const size_t held = samples_.size();
  samples_.resize(
      std::clamp<int64_t>(most_bytes / (2 * machine.MostBytesFrom(step)), 1, feed_.size));
  InParallel(samples_.size(), [&](size_t k) {
    Sample& sample = samples_[k];
    if (k >= held) {
      const std::vector<ir::Tensor> inputs =
          feed_.sample(Scattered(static_cast<int64_t>(k), feed_.size));
      sample = {machine.Start(inputs, exact_), machine.Start(inputs, rounded_)};
    }
    const size_t first = k < held ? step_ : 0;
    machine.Advance(sample.exact, first, step, exact_);
    machine.Advance(sample.rounded, first, step, rounded_);
  });
  step_ = step;
  return samples_;
}

}  // namespace regraft::quantize
