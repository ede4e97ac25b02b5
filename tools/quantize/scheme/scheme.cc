#include "tools/quantize/scheme/scheme.h"

#include <algorithm>
#include <cmath>

namespace regraft::quantize {
namespace {

ir::QuantPtr ForEachChannel(const Filter& filter, std::vector<float> scales, int axis) {
  if (std::ranges::count(filter.one_scale, filter.dtype) > 0) scales.resize(1);
  const size_t count = scales.size();
  return std::make_shared<const ir::Quantization>(
      ir::Quantization{std::move(scales), std::vector<int64_t>(count),
                       count == 1 ? ir::Quantization::kPerTensor : axis});
}

}  // namespace

// A clipped output could tie with the class that should win.
bool Group::MayClip() const {
  const auto is_output = [](const ir::Value* value) { return !value->notes().ports.empty(); };
  return fixed.empty() && constants.empty() && range.high - range.low > 1e-20F &&
         std::ranges::none_of(tensors, is_output);
}

ir::Quantization Group::QuantFor(ir::DType type) const {
  if (const auto required = fixed.find(type.bits); required != fixed.end())
    return *required->second;
  return QuantCovering(type.bits == 8 ? narrow_range : wide_range, type);
}

ir::Quantization Group::quant() const {
  ir::Quantization quant = QuantFor(dtype);
  if (!fixed.contains(dtype.bits)) quant.scales[0] = std::max(quant.scales[0], least_step);
  return quant;
}

std::optional<size_t> Scheme::GroupAfter(const ir::Value& value) const {
  const ir::Value* next = &value;
  while (!group_numbers.contains(next) && next->uses.size() == 1)
    next = next->uses[0].node->outputs[0];
  return group_numbers.contains(next) ? group_numbers.at(next) : std::optional<size_t>();
}

std::vector<int32_t> Filter::Places() const {
  const std::vector<int64_t> sizes = weights().type.Sizes();
  std::vector<int> axes = {output_axis, input_axis};
  for (int axis = 0; axis < std::ssize(sizes); ++axis) {
    if (axis != output_axis && axis != input_axis) axes.push_back(axis);
  }
  std::vector<int32_t> places = {0};
  for (const int axis : axes) {
    int64_t stride = 1;
    for (size_t later = axis + 1; later < sizes.size(); ++later) stride *= sizes[later];
    std::vector<int32_t> longer;
    longer.reserve(places.size() * sizes[axis]);
    for (const int32_t place : places) {
      for (int64_t k = 0; k < sizes[axis]; ++k)
        longer.push_back(static_cast<int32_t>(place + k * stride));
    }
    places = std::move(longer);
  }
  return places;
}

ir::Quantization QuantCovering(Range range, ir::DType dtype) {
  // A finer step would make the sums of a layer overflow with any bias.
  constexpr double kLeastStep = 1e-12;
  if (range.low == range.high) range = {0, 1};
  const auto lowest = static_cast<double>(dtype.Lowest());
  const auto highest = static_cast<double>(dtype.Highest());
  if (dtype.bits > 8) {
    const double step = std::max(-range.low, range.high) / highest;
    return {{static_cast<float>(std::clamp(step, kLeastStep, 1e29))}, {0}};
  }
  // Zero takes the level on either side of its place that lets the finer steps reach both ends.
  const double steps = highest - lowest;
  const auto step_with = [&](double below) {
    return std::max(range.low < 0 ? -range.low / below : 0,
                    range.high > 0 ? range.high / (steps - below) : 0);
  };
  const double place = steps * range.low / (double{range.low} - range.high);
  const double below = std::ranges::min({std::floor(place), std::ceil(place)}, {}, step_with);
  return {{static_cast<float>(std::clamp(step_with(below), kLeastStep, 1e29))},
          {static_cast<int64_t>(lowest + below)}};
}

Range RangeOf(const ir::Tensor& tensor) {
  Range range;
  for (const float value : FloatsOf(tensor)) {
    if (std::isfinite(value)) range = {std::min(range.low, value), std::max(range.high, value)};
  }
  return range;
}

ir::Tensor Quantized(const ir::Tensor& tensor, ir::DType dtype, const ir::Quantization& quant) {
  const Levels levels = Levels::Of(dtype, quant);
  std::vector<int64_t> stored;
  for (const float value : FloatsOf(tensor)) {
    stored.push_back(std::lrint(std::clamp(value / levels.step, levels.lowest, levels.highest)) +
                     quant.zero_points[0]);
  }
  return ir::Tensor::FromIntegers(
      {dtype, tensor.type().shape, std::make_shared<const ir::Quantization>(quant)}, stored);
}

ir::Tensor QuantizedWeights(const Filter& filter) {
  return filter.AsWeights(filter.rounded.stored, filter.dtype,
                          ForEachChannel(filter, filter.rounded.scales, filter.output_axis));
}

ir::Tensor QuantizedBias(const Filter& filter, const Layer& layer, float scale, ir::DType dtype) {
  std::vector<float> scales;
  std::vector<int64_t> stored;
  for (int64_t row = 0; row < filter.shape.rows; ++row) {
    scales.push_back(scale * filter.rounded.scales[row]);
    const double real = double{layer.biases[row]} + filter.rounded.bias_changes[row];
    stored.push_back(
        std::clamp<int64_t>(std::llrint(real / scales.back()), dtype.Lowest(), dtype.Highest()));
  }
  const SharedList<ir::Dim>& shape = layer.bias.value().value().type.shape;
  const auto axis = std::ranges::find(shape, filter.shape.rows, &ir::Dim::size) - shape.begin();
  return ir::Tensor::FromIntegers(
      {dtype, shape, ForEachChannel(filter, std::move(scales), static_cast<int>(axis))}, stored);
}

}  // namespace regraft::quantize
