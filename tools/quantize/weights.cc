#include "tools/quantize/weights.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "tools/quantize/running/sweep.h"

namespace regraft::quantize {
namespace {

void AddWeights(const Filter& filter, const std::vector<float>& matrix,
                const std::vector<float>& bias_changes, Changes& changes) {
  const ir::Tensor weights = filter.AsWeights(matrix, ir::kFloat32);
  for (const Layer& layer : filter.layers) {
    changes.Set(layer.weights, weights);
    if (!layer.bias) continue;
    std::vector<float> biases = layer.biases;
    for (size_t row = 0; row < bias_changes.size(); ++row) biases[row] += bias_changes[row];
    changes.Set(*layer.bias, TensorOf(layer.bias->value().type, biases));
  }
}

// A result must not be finer than its sums. One of 16 bits can spare the steps.
void SetLeastSteps(Scheme& scheme) {
  // Fitting may make the largest weight larger.
  constexpr float kMargin = 1.25F;
  for (Group& group : scheme.groups) group.least_step = 0;
  for (const Filter& filter : scheme.filters) {
    const auto [low, high] = std::ranges::minmax(filter.matrix);
    const float step = kMargin * std::max(-low, high) / static_cast<float>(filter.dtype.Highest());
    for (const Layer& layer : filter.layers) {
      const std::optional<size_t> number = scheme.GroupAfter(layer.output());
      if (!number || scheme.groups[*number].dtype.bits == 8) continue;
      Group& output = scheme.groups[*number];
      const Group& input = *scheme.GroupOf(layer.input.value());
      // A layer with a wider result first shifts its input to that width.
      const float shift = input.dtype.bits < output.dtype.bits ? 128 : 1;
      output.least_step = std::max(output.least_step, step * input.quant().scales[0] / shift);
    }
  }
}

// Takes the inputs of some of a layer's pixels from each sample, and other pixels from the next.
void AddMoments(Filter& filter, const Layer& layer, const Group& input, const Machine& machine,
                std::span<const Sweep::Sample> samples, int64_t most_pixels) {
  const int64_t pixels = std::ssize(layer.windows) / filter.taps;
  const int64_t per_sample =
      std::min(pixels, most_pixels / std::ssize(samples) / std::ssize(filter.layers) + 1);
  const int64_t count = per_sample * std::ssize(samples);
  // For each tap, and then each pixel that is taken.
  std::vector<int32_t> places(filter.taps * count);
  for (int64_t k = 0; k < count; ++k) {
    for (int64_t tap = 0; tap < filter.taps; ++tap)
      places[tap * count + k] = layer.windows[Scattered(k, pixels) * filter.taps + tap];
  }
  std::vector<std::pair<const float*, const float*>> tensors;
  for (const Sweep::Sample& sample : samples) {
    tensors.emplace_back(FloatsOf(machine.Of(sample.exact, layer.input.value())).data(),
                         FloatsOf(machine.Of(sample.rounded, layer.input.value())).data());
  }
  // Making up for the rare values that are clipped would spoil the common ones.
  const Levels levels = Levels::Of(input.dtype, input.quant());
  const float low = levels.lowest * levels.step;
  const float high = levels.highest * levels.step;
  const auto read = [&](int64_t group, int64_t number, std::span<float> exact,
                        std::span<float> rounded) {
    const int64_t plane = (group * filter.shape.depth + number) / filter.taps * layer.input_stride;
    const int32_t* place = &places[number % filter.taps * count];
    int64_t k = 0;
    for (const auto& [floats, integers] : tensors) {
      for (const int64_t end = k + per_sample; k < end; ++k) {
        exact[k] = place[k] < 0 ? 0 : std::clamp(floats[plane + place[k]], low, high);
        rounded[k] = place[k] < 0 ? 0 : integers[plane + place[k]];
      }
    }
  };
  filter.moments.Add(count, read);
}

void AddRounded(const Filter& filter, Changes& changes) {
  const RoundedWeights& rounded = filter.rounded;
  std::vector<float> matrix(rounded.stored.begin(), rounded.stored.end());
  for (int64_t row = 0; row < filter.shape.rows; ++row) {
    for (float& weight : std::span(matrix).subspan(row * filter.shape.depth, filter.shape.depth))
      weight *= rounded.scales[row];
  }
  AddWeights(filter, matrix, rounded.bias_changes, changes);
}

}  // namespace

Changes FloatWeightsOf(const Scheme& scheme) {
  Changes changes;
  for (const Filter& filter : scheme.filters) AddWeights(filter, filter.matrix, {}, changes);
  return changes;
}

Changes FitWeights(Scheme& scheme, const Feed& feed, const Changes& floats, int64_t pixels) {
  SetLeastSteps(scheme);
  Changes model = floats;
  for (const Group& group : scheme.groups) {
    for (const ir::Value* value : group.tensors)
      model.rounded[value] = Levels::Of(group.dtype, group.quant());
  }
  std::map<size_t, std::pair<Filter*, const Layer*>> layers;
  std::unordered_map<const Filter*, size_t> uses;
  for (Filter& filter : scheme.filters) {
    filter.moments = Moments(filter.shape);
    for (const Layer& layer : filter.layers)
      layers[feed.machine.StepOf(*layer.input.node)] = {&filter, &layer};
  }
  // A sample that catches up must meet the same model as those before it, which met shared weights
  // as floats.
  Changes swept = model;
  Sweep sweep(feed, floats, swept);
  int64_t done = 0;
  for (const auto& [step, use] : layers) {
    if (feed.progress) feed.progress("Fitting the weights", done++, std::ssize(layers));
    const auto& [filter, layer] = use;
    AddMoments(*filter, *layer, *scheme.GroupOf(layer->input.value()), feed.machine,
               sweep.RunUpTo(step), pixels);
    if (++uses[filter] < filter->layers.size()) continue;
    filter->rounded = RoundedAs(filter->dtype, *filter, scheme);
    AddRounded(*filter, model);
    swept.constants[layer->input.node] = model.constants.at(layer->input.node);
  }
  return model;
}

RoundedWeights RoundedAs(ir::DType dtype, const Filter& filter, const Scheme& scheme) {
  // A bias must leave most of an int32 to the sum.
  constexpr float kMostBiasSteps = 1 << 28;
  constexpr float kAlmostOne = 0.99F;
  WeightLimits limits{dtype.bits, std::vector<float>(filter.shape.rows), true};
  limits.has_one_scale = std::ranges::count(filter.one_scale, dtype) > 0;
  for (const Layer& layer : filter.layers) {
    limits.has_bias &= layer.bias.has_value();
    const float step = scheme.GroupOf(layer.input.value())->quant().scales[0];
    // An 8-bit result cannot spare steps for coarse sums. A weight that is clipped for that would
    // carry it over half its range with one step of the input.
    const std::optional<size_t> output = scheme.GroupAfter(layer.output());
    if (output && scheme.groups[*output].dtype.bits == 8 && dtype.bits == 8) {
      const float most = kAlmostOne * scheme.groups[*output].quant().scales[0] / step;
      limits.most_scale = std::min(limits.most_scale, most);
    }
    for (size_t row = 0; row < layer.biases.size(); ++row) {
      float& least = limits.least_scales[row];
      least = std::max(least, std::abs(layer.biases[row]) / step / kMostBiasSteps);
    }
  }
  return RoundWeights(filter.matrix, filter.shape, filter.moments, limits);
}

void AddErrors(const Filter& filter, const RoundedWeights& rounded, Changes& changes) {
  std::vector<float> matrix(filter.matrix.size());
  std::ranges::transform(filter.matrix, rounded.errors, matrix.begin(), std::plus());
  AddWeights(filter, matrix, rounded.bias_errors, changes);
}

}  // namespace regraft::quantize
