#include "tools/quantize/calibration.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <ranges>

#include "engine/base/parallel.h"
#include "tools/quantize/equalization.h"
#include "tools/quantize/loss.h"
#include "tools/quantize/ranges.h"
#include "tools/quantize/weights.h"

namespace regraft::quantize {
namespace {

// The ranges are of all samples. These steps gain little from more than so many.
constexpr int64_t kFittingSamples = 256;
constexpr int64_t kRankingSamples = 24;
// A model that needs 16 bits gains from more pixels, and others do not.
constexpr int64_t kFittingPixels = 4096;
constexpr int64_t kMoreFittingPixels = 12288;

// It leaves out the `least_step`, whose noise is that of the layer's input.
void AddRounding(const Group& group, ir::DType dtype, Changes& changes) {
  const Levels levels = Levels::Of(dtype, group.QuantFor(dtype));
  for (const ir::Value* value : group.tensors) changes.rounded[value] = levels;
}

std::vector<Group*> GroupsAround(const ir::Node& node, Scheme& scheme) {
  std::vector<Group*> groups;
  for (const ir::Value* input : node.inputs) {
    if (scheme.group_numbers.contains(input))
      groups.push_back(&scheme.groups[scheme.group_numbers.at(input)]);
  }
  for (const ir::Value* output : node.outputs) {
    if (const auto number = scheme.GroupAfter(*output)) groups.push_back(&scheme.groups[*number]);
  }
  return groups;
}

void SuitWideTensors(Filter& filter, const Scheme& scheme) {
  const auto is_wide = [&](const ir::Value& value) {
    const std::optional<size_t> number = scheme.GroupAfter(value);
    return number && scheme.groups[*number].dtype.bits > 8;
  };
  for (const Layer& layer : filter.layers) {
    if (is_wide(layer.input.value()) || is_wide(layer.output())) filter.dtypes = filter.wide_dtypes;
  }
  if (std::ranges::count(filter.dtypes, filter.dtype) == 0) filter.dtype = filter.dtypes[0];
}

// The numbers below `count` that are `wanted`, by rising `key`.
std::vector<size_t> Ranked(size_t count, const std::function<bool(size_t)>& wanted,
                           const std::function<double(size_t)>& key) {
  std::vector<size_t> numbers;
  for (size_t k = 0; k < count; ++k) {
    if (wanted(k)) numbers.push_back(k);
  }
  std::ranges::stable_sort(numbers, {}, key);
  return numbers;
}

}  // namespace

Calibration::Calibration(ir::Graph& graph, const RuleSet& rules, Feed feed)
    : feed_(std::move(feed)) {
  Observations observations = Observe(graph, feed_);
  scheme_ = Plan(graph, rules);
  Equalize(graph, observations, scheme_);
  ChooseRanges(scheme_, std::exchange(observations, {}));
  floats_ = FloatWeightsOf(scheme_);
  Fit();
}

void Calibration::Fit() {
  for (Filter& filter : scheme_.filters) SuitWideTensors(filter, scheme_);
  rounded_ = FitWeights(scheme_, feed_.Some(kFittingSamples), floats_,
                        group_losses_.empty() ? kFittingPixels : kMoreFittingPixels);
}

std::vector<double> Calibration::Simulate(const std::string& step,
                                          const std::vector<Changes>& models,
                                          int64_t samples) const {
  const Machine& machine = feed_.machine;
  std::vector<Loss> losses(models.size());
  feed_.Some(samples).Run(step, floats_, models.size(), [&](size_t k, Feed::Runs runs) {
    // The layers after a tensor make up for the error that all samples share.
    std::vector<Changes> trials(runs.size(), {.constants = models[k].constants});
    for (const auto& [value, levels] : models[k].rounded) {
      std::vector<ir::Tensor> tensors;
      for (const Machine::Values& run : runs) tensors.push_back(machine.Of(run, *value));
      tensors = RoundedWithoutBias(levels, tensors);
      for (size_t n = 0; n < runs.size(); ++n) trials[n].replaced.emplace(value, tensors[n]);
    }
    for (size_t n = 0; n < runs.size(); ++n) {
      losses[k].Add(machine.OutputsOf(machine.RunAgain(runs[n], trials[n])),
                    machine.OutputsOf(runs[n]));
    }
  });
  std::vector<double> ratios(losses.size());
  std::ranges::transform(losses, ratios.begin(), &Loss::ratio);
  return ratios;
}

Sensitivities Calibration::Measure(int64_t samples) const {
  std::vector<Changes> models;
  for (const Group& group : scheme_.groups) AddRounding(group, group.dtype, models.emplace_back());
  for (const Filter& filter : scheme_.filters)
    AddErrors(filter, filter.rounded, models.emplace_back());
  const std::vector<double> ratios = Simulate("Weighing the layers", models, samples);
  const auto middle = ratios.begin() + std::ssize(scheme_.groups);
  return {{ratios.begin(), middle}, {middle, ratios.end()}};
}

std::vector<double> Calibration::Tighten(std::vector<size_t> numbers, Range Group::* range,
                                         double aim) {
  // Noise that is so many decibels below the aim does not matter.
  constexpr double kHarmless = 17;
  // Other samples may lose more by it than these few.
  constexpr double kWorthClipping = 0.8;
  constexpr float kTightening = 2.0F / 3;
  // A step may be lucky for a constant channel, so one that is worse does not end the search.
  const int most_failures = range == &Group::wide_range ? 2 : 1;
  std::vector<Group>& groups = scheme_.groups;
  std::vector<Group> tried = groups;
  std::vector<double> least(groups.size(), std::numeric_limits<double>::infinity());
  std::vector<int> failures(groups.size());
  while (!numbers.empty()) {
    std::vector<Changes> models;
    for (const size_t k : numbers) {
      const std::vector<ir::DType>& dtypes = tried[k].dtypes;
      AddRounding(tried[k], range == &Group::wide_range ? dtypes.back() : dtypes[0],
                  models.emplace_back());
    }
    const std::vector<double> losses = Simulate("Ranking the tensors", models, kRankingSamples);
    for (size_t n = 0; n < numbers.size(); ++n) {
      const size_t k = numbers[n];
      Range& covered = tried[k].*range;
      const bool is_better = losses[n] < kWorthClipping * least[k];
      failures[k] = is_better ? 0 : failures[k] + 1;
      if (is_better) std::tie(least[k], groups[k].*range) = std::pair(losses[n], covered);
      const float end = kTightening * std::max(-covered.low, covered.high);
      covered = {std::max(covered.low, -end), std::min(covered.high, end)};
    }
    std::erase_if(numbers, [&](size_t k) {
      return failures[k] == most_failures || !groups[k].MayClip() ||
             Decibels(least[k]) > aim + kHarmless;
    });
  }
  return least;
}

void Calibration::Rank(double aim) {
  const size_t count = scheme_.groups.size();
  std::vector<size_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  group_losses_ = Tighten(all, &Group::narrow_range, aim);
  // Even 16 bits may be too coarse for a tensor that alone misses the aim.
  std::erase_if(all, [&](size_t k) { return Decibels(group_losses_[k]) > aim; });
  Tighten(all, &Group::wide_range, aim);
}

double Calibration::Simulated(const Feed& judge) const {
  const Machine& machine = feed_.machine;
  return Decibels(judge
                      .LossOf([&](const std::vector<ir::Tensor>& inputs) {
                        return machine.OutputsOf(machine.Run(inputs, rounded_));
                      })
                      .ratio());
}

bool Calibration::Widen(double aim, const Feed& judge) {
  // So near to the aim, one tensor fewer would hardly reach it.
  constexpr double kNear = 0.25;
  if (Simulated(judge) >= aim) return false;
  const bool is_first = group_losses_.empty();
  if (is_first) Rank(aim);
  const Scheme before = scheme_;
  const std::vector<Group>& groups = before.groups;
  const std::vector<size_t> candidates = Ranked(
      groups.size(), [&](size_t k) { return groups[k].dtype != groups[k].dtypes.back(); },
      [&](size_t k) { return -group_losses_[k] / static_cast<double>(groups[k].tensors.size()); });
  if (candidates.empty() && !is_first) return false;
  // For each count that is widened: the sum of the losses of the rest.
  std::vector<double> left(candidates.size() + 1);
  for (size_t k = candidates.size(); k-- > 0;) left[k] = left[k + 1] + group_losses_[candidates[k]];

  // Each try fits all the weights again. Losses nearly add up, so a few tries find the count.
  size_t fewest = is_first ? 0 : 1;
  size_t most = candidates.size();
  std::optional<std::pair<Scheme, Changes>> enough;
  double wanted = aim;
  for (int tries = 1; fewest <= most; ++tries) {
    const auto is_enough = [&](double loss) { return Decibels(loss) >= wanted; };
    size_t count =
        std::clamp<size_t>(std::ranges::find_if(left, is_enough) - left.begin(), fewest, most);
    scheme_ = before;
    for (const size_t k : std::span(candidates).first(count))
      scheme_.groups[k].dtype = groups[k].dtypes.back();
    Fit();
    const double spare = Simulated(judge) - aim;
    wanted = Decibels(left[count]) - spare * tries;
    if (spare < 0) {
      fewest = count + 1;
      continue;
    }
    enough.emplace(scheme_, rounded_);
    if (spare < kNear || count == 0) break;
    most = count - 1;
  }
  if (enough) std::tie(scheme_, rounded_) = *std::move(enough);
  return true;
}

bool Calibration::Narrow(int64_t bytes) {
  std::vector<Filter>& filters = scheme_.filters;
  if (narrow_losses_.empty()) {
    std::vector<Changes> models(filters.size());
    InParallel(filters.size(), [&](size_t k) {
      if (filters[k].dtypes.size() == 1) return;
      AddErrors(filters[k], RoundedAs(filters[k].dtypes.back(), filters[k], scheme_), models[k]);
    });
    narrow_losses_ = Simulate("Ranking the weights", models, kRankingSamples);
  }
  const auto saving = [&](size_t k) {
    return std::ssize(filters[k].matrix) * (filters[k].dtype.bits - filters[k].dtypes.back().bits) /
           8;
  };
  std::vector<size_t> chosen = Ranked(
      filters.size(), [&](size_t k) { return saving(k) > 0; },
      [&](size_t k) { return narrow_losses_[k] / static_cast<double>(saving(k)); });
  size_t count = 0;
  for (; count < chosen.size() && bytes > 0; ++count) bytes -= saving(chosen[count]);
  chosen.resize(count);
  // A large one at the end may have made earlier ones needless.
  std::ranges::stable_sort(chosen, std::greater(), [&](size_t k) { return narrow_losses_[k]; });
  for (const size_t k : chosen) {
    if (bytes + saving(k) <= 0) {
      bytes += saving(k);
      continue;
    }
    filters[k].dtype = filters[k].dtypes.back();
  }
  if (!chosen.empty()) Fit();
  return !chosen.empty();
}

bool Calibration::Mend(const std::vector<const ir::Node*>& nodes) {
  bool has_changed = false;
  const auto restore = [&](auto& part) {
    has_changed |= std::exchange(part.dtype, part.dtypes[0]) != part.dtypes[0];
    part.dtypes.resize(1);
  };
  for (const ir::Node* node : nodes) {
    const std::vector<Group*> groups = GroupsAround(*node, scheme_);
    const auto is_wide = [](const Group* group) { return group->dtype != group->dtypes[0]; };
    const auto can_widen = [](const Group* group) { return group->dtype != group->dtypes.back(); };
    if (std::ranges::any_of(groups, is_wide) && std::ranges::any_of(groups, can_widen)) {
      for (Group* group : groups) group->dtype = group->dtypes.back();
      has_changed = true;
      continue;
    }
    for (Group* group : groups) restore(*group);
    for (Filter& filter : scheme_.filters) {
      const auto is_own = [&](const Layer& layer) { return layer.input.node == node; };
      if (std::ranges::none_of(filter.layers, is_own)) continue;
      restore(filter);
      filter.wide_dtypes.resize(1);
    }
  }
  if (has_changed) Fit();
  return has_changed;
}

}  // namespace regraft::quantize
