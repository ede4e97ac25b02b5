#include "tools/quantize/algebra/rounding.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <memory>
#include <numeric>

#include "engine/base/parallel.h"

namespace regraft::quantize {
namespace {

using Eigen::Index;
using Eigen::Map;
using Eigen::MatrixXf;
using Eigen::VectorXf;

// Below this share of the largest scale, a row's errors do not count. Kernels are quicker when
// scales are close.
constexpr float kLeastScaleShare = 1.0F / 1024;

// Most of an input's error is noise, which a fit to few samples would learn.
constexpr float kDoubtOfGains = 16;
constexpr float kDoubtOfDrift = 64;

// What is known of one block of inputs, with the inputs in the order in which they are rounded,
// from the last to the first.
class Covariance {
 public:
  Covariance(const Moments::Block& block, bool is_centred) : order_(block.size) {
    const Index size = block.size;
    const auto count = static_cast<float>(std::max(block.count, 1.0));
    mean_ = Map<const VectorXf>(block.inputs.data(), size) / count;
    mean_error_ = Map<const VectorXf>(block.errors.data(), size) / count;
    const Map<const MatrixXf> lower(block.input_products.data(), size, size);
    const Map<const MatrixXf> with_errors(block.error_products.data(), size, size);
    const float centring = is_centred ? 1 : 0;
    const auto own = [&](Index i, Index j) {
      return lower(std::max(i, j), std::min(i, j)) / count - centring * mean_[i] * mean_[j];
    };

    // The inputs that vary most go first, since the most others are then left to make up for them.
    std::ranges::generate(order_, [next = Index{0}]() mutable { return next++; });
    std::ranges::stable_sort(order_, {}, [&](Index k) { return own(k, k); });
    MatrixXf covariance(size, size);
    drift_.resize(size, size);
    for (Index j = 0; j < size; ++j) {
      for (Index i = 0; i < size; ++i) {
        covariance(i, j) = own(order_[i], order_[j]);
        drift_(i, j) = with_errors(order_[i], order_[j]) / count -
                       centring * mean_[order_[i]] * mean_error_[order_[j]];
      }
    }
    variances_ = covariance.diagonal().cwiseMax(0);
    // The sums have overflowed if this fails, and the weights are then rounded one by one.
    const float doubt = static_cast<float>(size) / count;
    if (!Factor(covariance, doubt, factors_) ||
        !Factor(covariance, kDoubtOfDrift * doubt, drift_factors_)) {
      factors_.compute(MatrixXf::Identity(size, size));
      drift_factors_ = factors_;
      drift_.setZero();
    }
    gains_ =
        drift_.diagonal().array() / (variances_.array() * (1 + kDoubtOfGains / count) + Floor());
    drift_ -= covariance * gains_.asDiagonal();
  }

  Index size() const { return std::ssize(order_); }
  // Where the input at this place in the order is in the block.
  Index operator[](Index place) const { return order_[place]; }
  float variance(Index place) const { return variances_[place]; }
  VectorXf mean() const { return mean_(order_); }
  VectorXf mean_error() const { return mean_error_(order_); }

  // The weights that best give, from the rounded inputs, what these give from the exact ones. Each
  // has a column for each row of the layer.
  MatrixXf Refitted(const MatrixXf& weights) const {
    const MatrixXf drift = drift_ * weights;
    return weights - gains_.asDiagonal() * weights - drift_factors_.solve(drift);
  }

  // How much of the error of each later weight the one at this place takes on.
  VectorXf Feedback(Index place) const {
    const MatrixXf& lower = factors_.matrixLLT();
    return lower.col(place).tail(size() - 1 - place) / lower(place, place);
  }

 private:
  float Floor() const {
    return 0.01F * variances_.mean() + 1e-6F * mean_.cwiseAbs2().mean() + 1e-30F;
  }

  // Few samples show relations that are not there, so each variance is raised.
  bool Factor(const MatrixXf& covariance, float doubt, Eigen::LLT<MatrixXf>& factors) const {
    float floor = Floor();
    while (std::isfinite(floor)) {
      MatrixXf damped = covariance;
      damped.diagonal().array() += doubt * variances_.array() + floor;
      if (factors.compute(damped).info() == Eigen::Success) return true;
      floor *= 10;
    }
    return false;
  }

  std::vector<Index> order_;
  VectorXf mean_;
  VectorXf mean_error_;
  VectorXf variances_;
  // How each input's error follows that input, and what is left of how it follows all of them.
  VectorXf gains_;
  MatrixXf drift_;
  Eigen::LLT<MatrixXf> factors_;
  Eigen::LLT<MatrixXf> drift_factors_;
};

float Steps(float weight, float scale, int bits) {
  const auto highest = static_cast<float>((1 << (bits - 1)) - 1);
  // TFLite leaves out -128, so that kernels can add two products in 16 bits.
  return std::rint(std::clamp(weight / scale, bits < 8 ? -highest - 1 : -highest, highest));
}

// The weights that meet one block of inputs. Their rows are counted within the block's group.
class Part {
 public:
  Part(std::span<const float> weights, const MatrixShape& shape, const Moments::Block& block,
       const WeightLimits& limits)
      : covariance_(block, limits.has_bias),
        rows_(shape.rows / shape.groups),
        depth_(shape.depth),
        start_(block.group * rows_ * depth_ + block.first),
        bits_(limits.bits),
        weights_(block.size, rows_) {
    for (Index row = 0; row < rows_; ++row) {
      for (Index k = 0; k < block.size; ++k) weights_(k, row) = weights[PlaceOf(row, k)];
    }
    wanted_ = covariance_.Refitted(weights_);
  }

  float PeakOf(Index row) const { return wanted_.col(row).cwiseAbs().maxCoeff(); }

  float ErrorWith(Index row, float scale) const {
    float total = 0;
    for (Index k = 0; k < covariance_.size(); ++k) {
      const float error = wanted_(k, row) - Steps(wanted_(k, row), scale, bits_) * scale;
      total += covariance_.variance(k) * error * error;
    }
    return total;
  }

  // Each weight is rounded after it has taken on its part of the errors so far. It sets only this
  // part's `stored` and `errors`.
  void Round(std::span<const float> scales, RoundedWeights& result) {
    const MatrixXf wanted = wanted_.transpose();
    MatrixXf steps(rows_, covariance_.size());
    MatrixXf errors(rows_, covariance_.size());
    for (Index k = covariance_.size() - 1; k >= 0; --k) {
      const VectorXf feedback = covariance_.Feedback(k);
      const VectorXf aims = wanted.col(k) + errors.rightCols(feedback.size()) * feedback;
      for (Index row = 0; row < rows_; ++row) {
        steps(row, k) = Steps(aims[row], scales[row], bits_);
        errors(row, k) = wanted(row, k) - steps(row, k) * scales[row];
      }
    }
    bias_errors_ = errors * covariance_.mean();
    bias_changes_ = bias_errors_ + (weights_ - wanted_).transpose() * covariance_.mean() -
                    weights_.transpose() * covariance_.mean_error();
    for (Index row = 0; row < rows_; ++row) {
      for (Index k = 0; k < covariance_.size(); ++k) {
        result.stored[PlaceOf(row, k)] = static_cast<int8_t>(steps(row, k));
        result.errors[PlaceOf(row, k)] = -errors(row, k);
      }
    }
  }

  void AddToBiases(Index first_row, RoundedWeights& result) const {
    Map<VectorXf>(&result.bias_changes[first_row], rows_) += bias_changes_;
    Map<VectorXf>(&result.bias_errors[first_row], rows_) += bias_errors_;
  }

 private:
  Index PlaceOf(Index row, Index k) const { return start_ + row * depth_ + covariance_[k]; }

  Covariance covariance_;
  Index rows_;
  Index depth_;
  Index start_;
  int bits_;
  // These have a column for each row of the layer.
  MatrixXf weights_;
  MatrixXf wanted_;
  VectorXf bias_changes_;
  VectorXf bias_errors_;
};

using Parts = std::span<const std::unique_ptr<Part>>;

// With few bits, it pays to clip the largest weights.
float ScaleOf(Parts parts, Index row, float least, const WeightLimits& limits) {
  constexpr int kTries = 24;
  float peak = 0;
  for (const auto& part : parts) peak = std::max(peak, part->PeakOf(row));
  const float widest =
      std::min(peak / static_cast<float>((1 << (limits.bits - 1)) - 1), limits.most_scale);
  float best = std::max(widest, least);
  float least_error = std::numeric_limits<float>::infinity();
  for (int k = 0; limits.bits < 8 && k < kTries; ++k) {
    const float scale = std::max(widest * (1 - 0.025F * static_cast<float>(k)), least);
    float error = 0;
    for (const auto& part : parts) error += part->ErrorWith(row, scale);
    if (error < least_error) std::tie(least_error, best) = std::pair(error, scale);
  }
  return best;
}

}  // namespace

Moments::Moments(const MatrixShape& shape) {
  constexpr int64_t kLargestBlock = 160;
  const int64_t blocks = (shape.depth + kLargestBlock - 1) / kLargestBlock;
  for (int64_t group = 0; group < shape.groups; ++group) {
    for (int64_t k = 0; k < blocks; ++k) {
      const int64_t first = k * shape.depth / blocks;
      const int64_t size = (k + 1) * shape.depth / blocks - first;
      const std::vector<float> line(size);
      const std::vector<float> square(size * size);
      blocks_.push_back({group, first, size, 0, line, line, square, square});
    }
  }
}

void Moments::Add(int64_t count, const Reader& read) {
  InParallel(blocks_.size(), [&](size_t number) {
    Block& block = blocks_[number];
    const Index size = block.size;
    MatrixXf exact(count, size);
    MatrixXf inputs(count, size);
    for (Index k = 0; k < size; ++k) {
      read(block.group, block.first + k, std::span(exact.col(k).data(), count),
           std::span(inputs.col(k).data(), count));
    }
    const MatrixXf errors = inputs - exact;
    block.count += static_cast<double>(count);
    Map<VectorXf>(block.inputs.data(), size) += inputs.colwise().sum();
    Map<VectorXf>(block.errors.data(), size) += errors.colwise().sum();
    Map<MatrixXf>(block.input_products.data(), size, size)
        .selfadjointView<Eigen::Lower>()
        .rankUpdate(inputs.transpose());
    Map<MatrixXf>(block.error_products.data(), size, size).noalias() += inputs.transpose() * errors;
  });
}

RoundedWeights RoundWeights(std::span<const float> weights, const MatrixShape& shape,
                            const Moments& moments, const WeightLimits& limits) {
  const std::vector<Moments::Block>& blocks = moments.blocks();
  std::vector<std::unique_ptr<Part>> parts(blocks.size());
  InParallel(parts.size(), [&](size_t k) {
    parts[k] = std::make_unique<Part>(weights, shape, blocks[k], limits);
  });

  const std::vector<float> zeros(shape.rows);
  RoundedWeights result{std::vector<int8_t>(weights.size()), zeros, zeros,
                        std::vector<float>(weights.size()), zeros};
  const float peak = Map<const VectorXf>(weights.data(), std::ssize(weights)).cwiseAbs().maxCoeff();
  const float least = std::min((peak > 0 ? peak : 1) / 127, limits.most_scale) * kLeastScaleShare;
  const size_t rows = shape.rows / shape.groups;
  const size_t in_group = parts.size() / shape.groups;
  const auto scales_of = [&](size_t group) {
    return std::span(result.scales).subspan(group * rows, rows);
  };
  InParallel(shape.rows, [&](size_t row) {
    result.scales[row] =
        ScaleOf(Parts(parts).subspan(row / rows * in_group, in_group),
                static_cast<Index>(row % rows), std::max(least, limits.least_scales[row]), limits);
  });
  for (int64_t group = 0; limits.has_one_scale && group < shape.groups; ++group)
    std::ranges::fill(scales_of(group), std::ranges::max(scales_of(group)));

  InParallel(parts.size(), [&](size_t k) { parts[k]->Round(scales_of(k / in_group), result); });
  for (size_t k = 0; limits.has_bias && k < parts.size(); ++k)
    parts[k]->AddToBiases(static_cast<Index>(k / in_group * rows), result);
  return result;
}

}  // namespace regraft::quantize
