#include "tools/quantize/ranges.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"
#include "engine/base/parallel.h"

namespace regraft::quantize {
namespace {

class Histogram {
 public:
  explicit Histogram(Range range) : range_(range), width_((range.high - range.low) / kBins) {}

  void Add(const Observed& observed, Range limits) {
    Count(observed.picks, limits, observed.samples_per_pick, picks_);
    for (const int half : {0, 1}) {
      Count(observed.lows.at(half), {limits.low, std::min(limits.high, 0.0F)}, 1, extremes_);
      Count(observed.highs.at(half), {std::max(limits.low, 0.0F), limits.high}, 1, extremes_);
    }
  }

  // Each end in turn moves inwards to where the error is least.
  Range BestRange() const {
    constexpr int kTries = 96;
    Range best = range_;
    double least = ErrorOf(best) * kWorthClipping;
    for (int round = 0; round < 2; ++round) {
      for (float Range::* end : {&Range::high, &Range::low}) {
        Range tried = best;
        for (int k = 0; k < kTries && range_.*end != 0; ++k) {
          tried.*end = range_.*end * std::pow(0.97F, static_cast<float>(k));
          const double error = ErrorOf(tried);
          if (error < least) std::tie(least, best) = std::pair(error, tried);
        }
      }
    }
    return best;
  }

 private:
  static constexpr int kBins = 512;
  // Errors of clipping all point one way, and come together, so later sums do not average them out.
  static constexpr double kClippingWeight = 8;
  // The whole range may be exact, as it is for the bytes of an image. So a small gain is left.
  static constexpr double kWorthClipping = 0.95;

  // Zeros are left out, since they are always exact.
  void Count(std::span<const float> values, Range limits, double weight,
             std::vector<double>& counts) const {
    const float low = std::clamp(limits.low, range_.low, range_.high);
    const float high = std::clamp(limits.high, low, range_.high);
    const float factor = 1 / width_;
    for (const float value : values) {
      const float held = std::clamp(value, low, high);
      if (value != 0) counts[static_cast<size_t>((held - range_.low) * factor)] += weight;
    }
  }

  // The picks may miss rare values, and the extremes count common ones too seldom.
  double ErrorOf(Range covered) const {
    const double step = (double{covered.high} - covered.low) / 255;
    double rounding = 0;
    double of_picks = 0;
    double of_extremes = 0;
    for (int bin = 0; bin <= kBins; ++bin) {
      const double value = range_.low + std::min<double>(bin + 0.5, kBins) * width_;
      const double beyond = std::max({value - covered.high, covered.low - value, 0.0});
      rounding += picks_[bin] * step * step / 12;
      of_picks += picks_[bin] * beyond * beyond;
      of_extremes += extremes_[bin] * beyond * beyond;
    }
    return rounding + kClippingWeight * std::max(of_picks, of_extremes);
  }

  Range range_;
  float width_;
  // The last bin has the greatest value.
  std::vector<double> picks_ = std::vector<double>(kBins + 1);
  std::vector<double> extremes_ = picks_;
};

// Keeps what is needed of one tensor, from each sample in turn.
class Watch {
 public:
  Watch(const ir::Value& value, int64_t samples, Observed& observed)
      : value_(value),
        observed_(observed),
        samples_(samples),
        size_(value.type.ElementCount()),
        turns_(samples / std::clamp<int64_t>(kPicks / size_, 1, samples)) {
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    observed.lows.fill(std::vector(size_, kInfinity));
    observed.highs.fill(std::vector(size_, -kInfinity));
    observed.picks.resize(samples / turns_ * size_);
    observed.samples_per_pick = static_cast<double>(turns_);
  }

  void Add(const Machine& machine, const Machine::Values& run) {
    const std::span<const float> values = FloatsOf(machine.Of(run, value_));
    const int64_t sample = taken_++;
    const int64_t half = 2 * sample / samples_;
    if (!TakeIn(values, observed_.lows.at(half), observed_.highs.at(half))) {
      throw Error(absl::StrCat(value_.producer->Describe(),
                               " gives a NaN on the calibration data, and no integer stands for "
                               "that. Prepare the samples as the model's training did."));
    }
    const int64_t start = sample / turns_ * size_;
    if (start == std::ssize(observed_.picks)) return;
    for (int64_t first = sample % turns_ * kRun; first < size_; first += turns_ * kRun) {
      std::ranges::copy(values.subspan(first, std::min(kRun, size_ - first)),
                        observed_.picks.begin() + start + first);
    }
  }

  void NoteExtremes() const {
    std::vector<float> low = observed_.lows[0];
    std::vector<float> high = observed_.highs[0];
    TakeIn(observed_.lows[1], low, high);
    TakeIn(observed_.highs[1], low, high);
    value_.EditNotes().seen = std::make_shared<const ir::Extremes>(
        ir::Extremes{TensorOf(value_.type, low), TensorOf(value_.type, high)});
  }

 private:
  // A small tensor gives about so many picks.
  static constexpr int64_t kPicks = 1 << 15;
  // So many neighbours come from one sample. It is prime, so that no channel always has the same.
  static constexpr int64_t kRun = 13;

  const ir::Value& value_;
  Observed& observed_;
  int64_t samples_;
  int64_t size_;
  // So many samples take turns to fill one tensor of picks.
  int64_t turns_;
  int64_t taken_ = 0;
};

}  // namespace

Observations Observe(const ir::Graph& graph, const Feed& feed) {
  Observations observations;
  std::vector<Watch> watches;
  const auto watch = [&](const ir::Value* value) {
    const ir::TensorType& type = value->type;
    if (type.dtype == ir::kFloat32 && type.is_fixed() && type.ElementCount() > 0)
      watches.emplace_back(*value, feed.size, observations[value]);
  };
  for (const ir::Port& input : graph.inputs()) watch(input.value);
  for (const ir::Node* node : graph.Nodes()) {
    for (const ir::Value* output : node->outputs) {
      if (output->use_count() > 0) watch(output);
    }
  }
  feed.Run("Finding the ranges", {}, watches.size(), [&](size_t k, Feed::Runs runs) {
    for (const Machine::Values& run : runs) watches[k].Add(feed.machine, run);
  });
  for (const Watch& each : watches) each.NoteExtremes();
  return observations;
}

void ChooseRanges(Scheme& scheme, const Observations& observations) {
  InParallel(scheme.groups.size(), [&](size_t k) {
    Group& group = scheme.groups[k];
    if (!group.MayClip()) return;
    Histogram histogram(group.range);
    for (const auto& [value, limits] : group.sources) histogram.Add(observations.at(value), limits);
    group.narrow_range = histogram.BestRange();
  });
}

}  // namespace regraft::quantize
