#include "tools/testing/variants.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"

namespace regraft::testing {
namespace {

using Call = Example::Call;
using Leaf = Example::Leaf;
using Operand = Example::Operand;

// A larger attribute stands for "no limit", and is not stepped.
constexpr int64_t kLargestStepped = 1 << 20;

class Varier {
 public:
  Varier(Example example, const rules::Library& library, const rules::Rule& rule, Random& random)
      : example_(std::move(example)), library_(library), rule_(rule), random_(random) {}

  Example Run() && {
    if (example_.leaves.empty() || example_.calls.empty()) return std::move(example_);
    // Those that find most are listed more than once.
    constexpr std::array kChanges = {
        &Varier::ChangeSize,      &Varier::ChangeSize,      &Varier::ChangeOneShape,
        &Varier::ChangeOneShape,  &Varier::EqualizeSizes,   &Varier::ChangeAttribute,
        &Varier::ChangeAttribute, &Varier::ChangeAttribute, &Varier::ChangeAttribute,
        &Varier::ChangeValues,    &Varier::ChangeValues,    &Varier::ChangeValues,
        &Varier::ChangeQuant,     &Varier::ChangeQuant,     &Varier::ChangeDType,
        &Varier::ChangeOperands,  &Varier::ChangeOperands,  &Varier::ChangeOperator,
        &Varier::ToggleConstant,  &Varier::ShareValue};
    for (int64_t left = 1 + Below(3); left > 0; --left) (this->*Pick(kChanges))();
    for (Leaf& leaf : example_.leaves) {
      if (!leaf.is_listed) leaf.data = Sample({false, leaf.data.type(), {}, leaf.bounds}, random_);
    }
    return std::move(example_);
  }

 private:
  int64_t Below(size_t count) { return static_cast<int64_t>(random_() % count); }
  bool Toss() { return Below(2) == 0; }
  template <typename Items>
  auto Pick(Items& items) -> decltype(items[0]) {
    return items[Below(items.size())];
  }
  template <typename T>
  T OneOf(std::initializer_list<T> items) {
    return items.begin()[Below(items.size())];
  }
  int64_t OtherSize(int64_t size) {
    return std::max<int64_t>(1, OneOf<int64_t>({1, 2, 3, 4, 5, size - 1, size + 1}));
  }

  void ChangeSize() {
    const std::vector<int64_t> sizes = example_.Sizes();
    if (sizes.empty()) return;
    const int64_t size = Pick(sizes);
    example_.ReplaceSize(size, OtherSize(size));
  }

  // Where sizes are equal, a mixed-up axis gets past every check of shapes.
  void EqualizeSizes() {
    const int64_t common = 2 + Below(2);
    for (const int64_t size : example_.Sizes()) {
      if (size > 1) example_.ReplaceSize(size, common);
    }
  }

  void ChangeOneShape() {
    example_.Close();
    Leaf& leaf = Pick(example_.leaves);
    std::vector<int64_t> sizes = leaf.data.type().Sizes();
    const std::vector<int64_t> known = example_.Sizes();
    const int64_t size = known.empty() || Toss() ? OtherSize(1) : Pick(known);
    const int64_t axis = sizes.empty() ? 0 : Below(sizes.size());
    switch (sizes.empty() ? 0 : Below(6)) {
      case 0:
        sizes.insert(Toss() ? sizes.begin() : sizes.end(), size);
        break;
      case 1:
        sizes.erase(sizes.begin() + axis);
        break;
      case 2:
        std::swap(sizes[axis], Pick(sizes));
        break;
      default:
        sizes[axis] = size;
    }
    leaf.Resize(sizes);
  }

  int64_t Other(int64_t value) {
    const int64_t near = std::clamp(value, -kLargestStepped, kLargestStepped) == value ? value : 1;
    return OneOf<int64_t>({near + 1, near + 1, near - 1, 0, 1, 2, -1});
  }
  float Other(float value) {
    const float near = std::isfinite(value) ? value : 1.5F;
    return OneOf<float>({0, 1, 0.5F, -0.75F, 3, -near, 2 * near});
  }
  template <typename T>
  std::vector<T> Other(std::vector<T> values) {
    if (values.empty()) return values;
    T& one = Pick(values);
    if (Below(3) == 0) {
      std::swap(one, Pick(values));
    } else {
      one = Other(one);
    }
    return values;
  }
  template <typename T>
  ir::Attribute OtherThan(const ir::Attribute& attribute, const T& fallback) {
    const T* value = std::get_if<T>(&attribute);
    return Other(value != nullptr ? *value : fallback);
  }

  void ChangeAttribute() {
    std::vector<std::pair<Call*, size_t>> slots;
    for (Call& call : example_.calls) {
      for (size_t k = 0; k < call.attributes.size(); ++k) slots.emplace_back(&call, k);
    }
    if (slots.empty()) return;
    const auto [call, k] = Pick(slots);
    ir::Attribute& attribute = call->attributes[k];
    const bool is_stated = !std::holds_alternative<std::monostate>(attribute);
    const ir::Attribute old = is_stated ? attribute : call->first_attributes[k];
    const std::vector<std::string>& words = call->op->attribute_rules[k].values;
    using enum ir::AttributeType;
    const ir::AttributeType type = call->op->attributes[k].type;
    if (is_stated && call->op->attributes[k].has_default && Below(5) == 0) {
      attribute = {};
    } else if (type == kBool) {
      attribute = old != ir::Attribute(true);
    } else if (type == kInt) {
      attribute = OtherThan<int64_t>(old, 0);
    } else if (type == kFloat) {
      attribute = OtherThan<float>(old, 1);
    } else if (type == kInts) {
      attribute = OtherThan<std::vector<int64_t>>(old, {0});
    } else if (type == kFloats) {
      attribute = OtherThan<std::vector<float>>(old, {1});
    } else if (type == kString && !words.empty()) {
      attribute = Pick(words);
    } else if (type == kDType) {
      attribute = OneOf({ir::kFloat32, ir::kInt32, ir::kInt8, ir::kUInt8});
    }
  }

  bool HasQuant() const {
    const auto leaf_has = [](const Leaf& leaf) { return leaf.data.type().quant != nullptr; };
    const auto call_has = [](const Call& call) { return call.first_type.quant != nullptr; };
    return std::ranges::any_of(example_.leaves, leaf_has) ||
           std::ranges::any_of(example_.calls, call_has);
  }

  // The least and the greatest value to try. No guard can see a run-time input, so there the
  // test's bounds stand for what the rule assumes.
  std::pair<double, double> Extremes(const Leaf& leaf) {
    if (leaf.bounds && !leaf.is_const) return *leaf.bounds;
    const ir::DType dtype = leaf.data.dtype();
    if (dtype.is_float()) {
      // A rule that reorders arithmetic may also move the point at which it overflows.
      const double most = rule_.tolerance == 0 && dtype.bits > 16 && Toss() ? 1e30 : 1e4;
      return {-most, most};
    }
    // Beside narrow tensors a wide one is a bias, which must leave its accumulator room.
    const auto is_narrow = [](const Leaf& other) { return other.data.dtype().bits <= 16; };
    const bool is_bias = HasQuant() || std::ranges::any_of(example_.leaves, is_narrow);
    const int64_t most = int64_t{1} << (is_bias ? 16 : 52);
    return {std::max(dtype.Lowest(), -most), std::min(dtype.Highest(), most)};
  }

  void ChangeValues() {
    Leaf& leaf = Pick(example_.leaves);
    const auto [low, high] = Extremes(leaf);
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
    }
    for (float& scale : quant.scales) scale *= OneOf({0.25F, 0.5F, 0.73F, 1.37F, 2.0F, 4.0F});
    return std::make_shared<const ir::Quantization>(quant);
  }

  void ChangeQuant() {
    if (!HasQuant()) {
      ChangeValues();
      return;
    }
    Leaf& leaf = Pick(example_.leaves);
    Call& call = Pick(example_.calls);
    ir::TensorType type = leaf.data.type();
    if (call.first_type.quant && !call.op->view && (!type.quant || Below(3) == 0)) {
      call.quant = OtherQuant(call.first_type, false);
    } else if (type.quant) {
      type.quant = OtherQuant(type, leaf.is_const);
      leaf.data = leaf.data.WithType(type);
    }
  }

  static ir::QuantPtr PerTensor(float scale, int64_t zero_point) {
    return std::make_shared<const ir::Quantization>(ir::Quantization{{scale}, {zero_point}});
  }

  // float32 becomes float64, int32 or quantised int8 throughout. Not float16, which no tolerance
  // that was stated for float32 allows for.
  void ChangeDType() {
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
      call.quant = PerTensor(kScale * OneOf({1.0F, 3.0F}), 0);
    }
  }

  // Swaps two operands, makes one tensor serve as both, or drops or adds an optional one.
  void ChangeOperands() {
    Call& call = Pick(example_.calls);
    if (call.operands.empty()) return;
    const size_t k = Below(call.operands.size());
    std::optional<Operand>& operand = call.operands[k];
    if (!operand) {
      operand = NewConstant();
    } else if (call.op->InputAt(k).is_optional && Toss()) {
      operand.reset();
    } else if (Toss()) {
      std::swap(operand, Pick(call.operands));
    } else if (!operand->output) {
      operand->index = Below(example_.leaves.size());
    }
  }

  Operand NewConstant() {
    const std::vector<int64_t> sizes = example_.Sizes();
    Leaf leaf = Pick(example_.leaves);
    leaf.name = absl::StrCat(leaf.name, "_", example_.leaves.size());
    leaf.is_const = true;
    leaf.is_listed = false;
    leaf.Resize(sizes.empty() || Below(3) == 0 ? std::vector<int64_t>() : std::vector{Pick(sizes)});
    example_.leaves.push_back(leaf);
    return {example_.leaves.size() - 1};
  }

  // To another that the pattern allows in the same place.
  void ChangeOperator() {
    Call& call = Pick(example_.calls);
    std::vector<const rules::Operator*> others;
    for (const rules::Pattern::Node& node : rule_.pattern.nodes) {
      if (node.operators.size() < 2 || std::ranges::count(node.operators, call.op) == 0) continue;
      others.insert(others.end(), node.operators.begin(), node.operators.end());
    }
    if (others.empty()) return;
    const Call old = call;
    call.op = Pick(others);
    call.attributes.assign(call.op->attributes.size(), {});
    call.first_attributes = call.attributes;
    for (size_t k = 0; k < call.attributes.size(); ++k) {
      const int same = IndexOfName(old.op->attributes, call.op->attributes[k].name);
      if (same < 0 || old.op->attributes[same].type != call.op->attributes[k].type) continue;
      call.attributes[k] = old.attributes[same];
      call.first_attributes[k] = old.first_attributes[same];
    }
  }

  void ToggleConstant() {
    example_.Close();
    Leaf& leaf = Pick(example_.leaves);
    leaf.is_const = !leaf.is_const;
  }

  // An inner value or a constant becomes an output, or gets a second consumer that passes it on.
  void ShareValue() {
    const Call& user = Pick(example_.calls);
    if (user.operands.empty()) return;
    std::optional<Operand> value = Pick(user.operands);
    if (!value) return;
    const auto passes_on = [](const rules::Operator& op) {
      return op.view && op.inputs.size() == 1 && op.attributes.empty();
    };
    const auto op = std::ranges::find_if(library_.operators(), passes_on);
    if (op != library_.operators().end() && Toss()) {
      example_.calls.push_back({.op = &*op, .operands = {value}});
      value = Operand{example_.calls.size() - 1, 0};
    }
    example_.outputs.push_back(*value);
  }

  Example example_;
  const rules::Library& library_;
  const rules::Rule& rule_;
  Random& random_;
};

}  // namespace

Example Vary(const Example& example, const rules::Library& library, const rules::Rule& rule,
             Random& random) {
  return Varier(example, library, rule, random).Run();
}

}  // namespace regraft::testing
