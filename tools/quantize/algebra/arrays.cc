#include "tools/quantize/algebra/arrays.h"

#include <Eigen/Core>

namespace regraft::quantize {
namespace {

Eigen::Map<const Eigen::ArrayXf> ArrayOf(std::span<const float> values) {
  return {values.data(), std::ssize(values)};
}

Eigen::Map<Eigen::ArrayXf> ArrayOf(std::span<float> values) {
  return {values.data(), std::ssize(values)};
}

}  // namespace

bool TakeIn(std::span<const float> values, std::span<float> low, std::span<float> high) {
  ArrayOf(low) = ArrayOf(low).min(ArrayOf(values));
  ArrayOf(high) = ArrayOf(high).max(ArrayOf(values));
  return !std::isnan(ArrayOf(values).abs().sum());
}

Levels Levels::Of(ir::DType dtype, const ir::Quantization& quant) {
  const int64_t zero = quant.zero_points.at(0);
  return {quant.scales.at(0), static_cast<float>(dtype.Lowest() - zero),
          static_cast<float>(dtype.Highest() - zero)};
}

void RoundTo(const Levels& levels, std::span<const float> values, std::span<float> rounded) {
  ArrayOf(rounded) =
      (ArrayOf(values) / levels.step).max(levels.lowest).min(levels.highest).rint() * levels.step;
}

ir::Tensor RoundedTo(const Levels& levels, const ir::Tensor& tensor) {
  std::string bytes = tensor.bytes();
  RoundTo(levels, FloatsOf(tensor),
          {reinterpret_cast<float*>(bytes.data()), static_cast<size_t>(tensor.size())});
  return {tensor.type(), std::move(bytes)};
}

std::vector<ir::Tensor> RoundedWithoutBias(const Levels& levels,
                                           const std::vector<ir::Tensor>& samples) {
  const auto count = static_cast<float>(samples.size());
  if (samples.size() == 1) return {RoundedTo(levels, samples[0])};
  const auto clipped = [&](Eigen::Index k) {
    return ArrayOf(FloatsOf(samples[k]))
        .max(levels.lowest * levels.step)
        .min(levels.highest * levels.step);
  };
  Eigen::ArrayXXf errors(samples[0].size(), std::ssize(samples));
  for (Eigen::Index k = 0; k < errors.cols(); ++k) {
    RoundTo(levels, FloatsOf(samples[k]), std::span(errors.col(k).data(), errors.rows()));
    errors.col(k) -= clipped(k);
  }
  const Eigen::ArrayXf shared = errors.rowwise().mean();
  // The mean has taken a part of each sample's own error too.
  const float restored = std::sqrt(count / (count - 1));
  std::vector<ir::Tensor> rounded;
  std::vector<float> elements(errors.rows());
  for (Eigen::Index k = 0; k < errors.cols(); ++k) {
    ArrayOf(std::span(elements)) = clipped(k) + (errors.col(k) - shared) * restored;
    rounded.push_back(TensorOf(samples[k].type(), elements));
  }
  return rounded;
}

}  // namespace regraft::quantize
