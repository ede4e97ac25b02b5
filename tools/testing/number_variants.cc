#include "tools/testing/number_variants.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/match.h"
#include "tools/testing/dice.h"
#include "tools/testing/edges.h"

namespace regraft::testing {
namespace {

using Call = Example::Call;
using Leaf = Example::Leaf;

class NumberVarier : Dice {
 public:
  NumberVarier(Example& example, Random& random) : Dice(random), example_(example) {}

  void ChangeValues(bool is_exact) {
    Leaf& leaf = Pick(example_.leaves);
    // A rule that reorders arithmetic may also move the point at which it overflows.
    const auto [low, high] = Extremes(example_, leaf, is_exact && Toss());
    const ir::QuantPtr& quant = leaf.data.type().quant;
    const double zero = quant && !quant->zero_points.empty() ? quant->zero_points[0] : 0;
    const bool is_float = leaf.data.dtype().is_float();
    std::vector<double> elements = leaf.Elements();
    const int64_t style = Below(8);
    for (double& element : elements) {
      const std::array<double, 8> choices = {zero,
                                             zero + 1,
                                             -element,
                                             -std::abs(element),
                                             OneOf({low, high}),
                                             OneOf({low, high, zero, element}),
                                             is_float ? element * 1e-4 : element + 1,
                                             (Below(17) - 8) * (is_float ? 0.5 : 1)};
      element = std::clamp(choices[style], low, high);
      if (leaf.data.dtype() == ir::kBipolar) element = element < 0 ? -1 : 1;
    }
    leaf.Fill(elements);
    leaf.is_listed = true;
  }

  void ChangeQuant() {
    Leaf& leaf = Pick(example_.leaves);
    Call& call = Pick(example_.calls);
    ir::TensorType type = leaf.data.type();
    if (call.first_type.quant && !call.op->view && (!type.quant || Below(3) == 0)) {
      call.quant = OtherQuant(call.first_type, false);
    } else if (type.quant) {
      type.quant = OtherQuant(type, ir::TensorType{type.dtype, leaf.shape}.is_fixed());
      leaf.data = leaf.data.WithType(type);
    }
  }

  // float32 becomes float64, int32 or quantised int8 throughout. Not float16, which no tolerance
  // that was stated for float32 allows for.
  void ChangeDType() {
    if (HasQuant(example_) && Toss()) {
      ChangeStorage(Pick(example_.leaves));
      return;
    }
    const ir::DType dtype = OneOf({ir::kFloat64, ir::kInt32, ir::kInt8});
    const bool quantizes = dtype == ir::kInt8;
    constexpr float kScale = 1.0F / 16;
    for (Leaf& leaf : example_.leaves) {
      if (leaf.data.dtype() != ir::kFloat32 || (leaf.bounds && !dtype.is_float())) continue;
      std::vector<double> elements = leaf.Elements();
      for (double& element : elements) {
        if (dtype.is_float()) continue;
        const double rounded = std::round(quantizes ? element / kScale : element);
        element = std::isnan(rounded) ? 0 : std::clamp(rounded, -128.0, 127.0);
      }
      leaf.data = ir::Tensor::FromReals(
          {dtype, leaf.data.type().shape, quantizes ? PerTensor(kScale, 0) : nullptr}, elements);
    }
    for (Call& call : example_.calls) {
      if (!quantizes || call.first_type.dtype != ir::kFloat32 || call.op->view) continue;
      call.quant = PerTensor(kScale * OneOf({1.0F, 1.0F, 3.0F, 7.0F}), 0);
    }
  }

 private:
  ir::QuantPtr OtherQuant(const ir::TensorType& type, bool may_be_per_axis) {
    ir::Quantization quant = *type.quant;
    const int64_t style = Below(5);
    // Wider types are symmetric in every format.
    if (style < 2 && type.dtype.bits <= 8 && type.dtype != ir::kBipolar) {
      const int64_t low = type.dtype.Lowest();
      const int64_t high = type.dtype.Highest();
      std::ranges::fill(quant.zero_points, OneOf({low, high, low + Below(high - low + 1)}));
      return std::make_shared<const ir::Quantization>(quant);
    }
    if (style == 2 && may_be_per_axis && !type.shape.empty() && type.ElementCount() > 0) {
      quant.axis = static_cast<int>(Below(type.shape.size()));
      quant.scales.resize(type.shape[quant.axis].size, type.quant->scales[0]);
      quant.zero_points.resize(quant.scales.size(), type.quant->zero_points[0]);
      if (quant.scales.size() == 1) quant.axis = ir::Quantization::kPerTensor;
    }
    for (float& scale : quant.scales) scale *= OneOf({0.25F, 0.5F, 0.73F, 1.37F, 2.0F, 4.0F});
    return std::make_shared<const ir::Quantization>(quant);
  }

  static ir::QuantPtr PerTensor(float scale, int64_t zero_point) {
    return std::make_shared<const ir::Quantization>(ir::Quantization{{scale}, {zero_point}});
  }

  // From int8 to uint8 with the same real values, or to int16.
  void ChangeStorage(Leaf& leaf) {
    ir::TensorType type = leaf.data.type();
    if (type.dtype != ir::kInt8 || !type.quant || leaf.bounds) return;
    type.dtype = OneOf({ir::kUInt8, ir::kInt16});
    const int64_t offset = type.dtype == ir::kUInt8 ? 128 : 0;
    ir::Quantization quant = *type.quant;
    for (int64_t& zero_point : quant.zero_points) zero_point = offset > 0 ? zero_point + offset : 0;
    type.quant = std::make_shared<const ir::Quantization>(quant);
    std::vector<double> elements = leaf.Elements();
    for (double& element : elements) element += static_cast<double>(offset);
    leaf.data = ir::Tensor::FromReals(type, elements);
  }

  Example& example_;
};

}  // namespace

void VaryValues(Example& example, bool is_exact, Random& random) {
  NumberVarier(example, random).ChangeValues(is_exact);
}

void VaryQuantization(Example& example, Random& random) {
  NumberVarier(example, random).ChangeQuant();
}

void VaryDType(Example& example, Random& random) { NumberVarier(example, random).ChangeDType(); }

ir::DType AnyDType(const rules::Rule& rule, Random& random) {
  Dice dice(random);
  if (dice.Below(8) == 0 && absl::StrContains(CodeOf(rule), "float16")) return ir::kFloat16;
  return dice.OneOf({ir::kFloat32, ir::kFloat32, ir::kFloat64, ir::kInt8, ir::kInt8, ir::kUInt8,
                     ir::kInt16, ir::kUInt16, ir::kInt32, ir::kUInt32, ir::kInt64});
}

void ReplaceDType(Example& example, ir::DType dtype, Random& random) {
  Dice dice(random);
  const ir::DType old = dice.Pick(example.leaves).data.dtype();
  for (Leaf& leaf : example.leaves) {
    if (leaf.data.dtype() != old || leaf.data.type().quant) continue;
    const auto held = [&](double number) {
      if (dtype.is_float()) return number;
      constexpr int64_t kMost = int64_t{1} << 52;
      return std::clamp<double>(std::isnan(number) ? 0 : std::round(number),
                                std::max(dtype.Lowest(), -kMost), std::min(dtype.Highest(), kMost));
    };
    if (leaf.bounds) {
      auto& [low, high] = *leaf.bounds;
      if (dtype.is_float() != old.is_float() || held(low) != low || held(high) != high) continue;
    }
    std::vector<double> elements = leaf.Elements();
    std::ranges::transform(elements, elements.begin(), held);
    leaf.data = ir::Tensor::FromReals({dtype, leaf.data.type().shape}, elements);
  }
  for (Call& call : example.calls) {
    for (ir::Attribute& attribute : call.attributes) {
      if (attribute == ir::Attribute(old)) attribute = dtype;
    }
  }
}

}  // namespace regraft::testing
