#include "tools/testing/variants.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "tools/testing/dice.h"
#include "tools/testing/number_variants.h"

namespace regraft::testing {
namespace {

using Call = Example::Call;
using Leaf = Example::Leaf;
using Operand = Example::Operand;

// A larger attribute stands for "no limit", and is not stepped.
constexpr int64_t kLargestStepped = 1 << 20;

class Varier : Dice {
 public:
  Varier(Example example, Random& random) : Dice(random), example_(std::move(example)) {}

  Example ChangeRankOrAttribute() && {
    if (example_.leaves.empty() || example_.calls.empty()) return std::move(example_);
    Toss() ? ChangeRank() : ChangeAttribute();
    return std::move(example_);
  }

  Example Run(const rules::Library& library, const rules::Rule& rule) && {
    library_ = &library;
    rule_ = &rule;
    if (example_.leaves.empty() || example_.calls.empty()) return std::move(example_);
    // Those that find most are listed more than once.
    constexpr std::array kChanges = {
        &Varier::ChangeSize,      &Varier::ChangeSize,      &Varier::ChangeOneShape,
        &Varier::ChangeOneShape,  &Varier::EqualizeSizes,   &Varier::ChangeAttribute,
        &Varier::ChangeAttribute, &Varier::ChangeAttribute, &Varier::ChangeAttribute,
        &Varier::ChangeValues,    &Varier::ChangeValues,    &Varier::ChangeValues,
        &Varier::ChangeQuant,     &Varier::ChangeQuant,     &Varier::ChangeDType,
        &Varier::ChangeOperands,  &Varier::ChangeOperands,  &Varier::ToggleConstant,
        &Varier::ChangeRank,      &Varier::Broadcast,       &Varier::ChangeDType,
        &Varier::ShareValue,      &Varier::Mirror,          &Varier::ReplaceDType,
        &Varier::ReplaceDType};
    // A test seldom shows more than one of a pattern's operators, or all of its optional operands.
    if (Toss()) ChangeOperator();
    if (Below(4) == 0) AddOperand();
    for (int64_t left = 1 + Below(3); left > 0; --left) (this->*Pick(kChanges))();
    example_.Resample(random());
    return std::move(example_);
  }

 private:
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

  // Adds or drops the last axis of all the tensors that have as many as one of them.
  void ChangeRank() {
    example_.Close();
    const size_t rank = Pick(example_.leaves).shape.size();
    const bool grows = rank == 0 || Toss();
    for (Leaf& leaf : example_.leaves) {
      if (leaf.shape.size() != rank) continue;
      std::vector<int64_t> sizes = leaf.data.type().Sizes();
      sizes.resize(grows ? rank + 1 : rank - 1, 2);
      leaf.Resize(sizes);
    }
  }

  // Makes one tensor narrower or wider than those that it meets.
  void Broadcast() {
    example_.Close();
    Leaf& leaf = Pick(example_.leaves);
    std::vector<int64_t> sizes = leaf.data.type().Sizes();
    if (!sizes.empty() && Toss()) {
      Pick(sizes) = 1;
    } else {
      sizes.insert(sizes.begin(), 1 + Below(2), 1);
      sizes[0] = 2;
    }
    leaf.Resize(sizes);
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
      for (int64_t left = 1 + Below(2); left > 0; --left) std::swap(one, Pick(values));
    } else if (Below(4) == 0) {
      std::ranges::fill(values, Other(one));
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
    ChangeAttributeOf(*call, k);
  }

  void ChangeAttributeOf(Call& call, size_t k) {
    ir::Attribute& attribute = call.attributes[k];
    const bool is_stated = !std::holds_alternative<std::monostate>(attribute);
    const ir::Attribute old = call.AttributeAt(k);
    const std::vector<std::string>& words = call.op->attribute_rules[k].values;
    using enum ir::AttributeType;
    const ir::AttributeType type = call.op->attributes[k].type;
    if (is_stated && call.op->attributes[k].has_default && Below(5) == 0) {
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
    } else if (type == kDType && rule_ != nullptr) {
      attribute = AnyDType(*rule_, random());
    }
  }

  // Walks an axis the other way: a step changes its sign, and a position counts from the other end.
  // Files often give the largest integer for an end.
  void Mirror() {
    const auto is_step = [](const ir::Signature::AttributeSlot& slot) {
      return absl::StrContains(slot.name, "step") || absl::StrContains(slot.name, "stride");
    };
    Call& call = Pick(example_.calls);
    if (std::ranges::none_of(call.op->attributes, is_step)) {
      ChangeAttribute();
      return;
    }
    const int64_t place = Below(12);
    for (size_t k = 0; k < call.attributes.size(); ++k) {
      const ir::Signature::AttributeSlot& slot = call.op->attributes[k];
      const auto* list = std::get_if<std::vector<int64_t>>(&call.AttributeAt(k));
      if (list == nullptr || list->empty() || (slot.has_default && !is_step(slot))) continue;
      std::vector<int64_t> mirrored = *list;
      int64_t& entry = mirrored[place % mirrored.size()];
      if (is_step(slot)) {
        entry = -entry;
      } else {
        entry = ~(entry > 0 && Below(4) == 0 ? std::numeric_limits<int64_t>::max() : entry);
      }
      call.attributes[k] = mirrored;
    }
  }

  void ChangeValues() { VaryValues(example_, rule_->tolerance == 0, random()); }
  void ChangeQuant() { VaryQuantization(example_, random()); }
  void ReplaceDType() { testing::ReplaceDType(example_, AnyDType(*rule_, random()), random()); }
  void ChangeDType() { VaryDType(example_, random()); }

  // Swaps two operands, makes one tensor serve as both, or drops an optional one.
  void ChangeOperands() {
    Call& call = Pick(example_.calls);
    if (call.operands.empty()) return;
    const size_t k = Below(call.operands.size());
    std::optional<Operand>& operand = call.operands[k];
    if (call.op->InputAt(k).is_optional && Toss()) {
      operand.reset();
    } else if (Toss()) {
      std::swap(operand, Pick(call.operands));
    } else if (operand && !operand->output) {
      operand->index = Below(example_.leaves.size());
    }
  }

  // An absent operand becomes a constant: one number, or one for each entry of a result's axis.
  void AddOperand() {
    std::vector<std::pair<Call*, size_t>> slots;
    for (Call& call : example_.calls) {
      for (size_t k = 0; k < call.operands.size(); ++k) {
        if (!call.operands[k]) slots.emplace_back(&call, k);
      }
    }
    if (slots.empty()) return;
    const auto [call, k] = Pick(slots);
    Leaf leaf = Pick(example_.leaves);
    leaf.name = absl::StrCat(leaf.name, "_", example_.leaves.size());
    leaf.is_const = true;
    leaf.is_listed = false;
    const std::vector<int64_t> sizes = call->first_type.Sizes();
    leaf.Resize(sizes.empty() || Below(3) == 0 ? std::vector<int64_t>()
                                               : std::vector{std::abs(Pick(sizes))});
    call->operands[k] = Operand{example_.leaves.size()};
    example_.leaves.push_back(leaf);
  }

  // To another that the pattern allows in the same place.
  void ChangeOperator() {
    std::vector<std::pair<Call*, const rules::Operator*>> choices;
    for (const rules::Pattern::Node& node : rule_->pattern.nodes) {
      for (Call& call : example_.calls) {
        if (node.operators.size() < 2 || std::ranges::count(node.operators, call.op) == 0) continue;
        for (const rules::Operator* op : node.operators) choices.emplace_back(&call, op);
      }
    }
    if (choices.empty()) return;
    const auto [chosen, op] = Pick(choices);
    Call& call = *chosen;
    const Call old = call;
    call.op = op;
    call.attributes.assign(call.op->attributes.size(), {});
    call.first_attributes = call.attributes;
    for (size_t k = 0; k < call.attributes.size(); ++k) {
      const int same = IndexOfName(old.op->attributes, call.op->attributes[k].name);
      if (same < 0 || old.op->attributes[same].type != call.op->attributes[k].type) continue;
      call.attributes[k] = old.attributes[same];
      call.first_attributes[k] = old.first_attributes[same];
    }
    if (!call.attributes.empty() && Toss()) ChangeAttributeOf(call, Below(call.attributes.size()));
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
    const auto op = std::ranges::find_if(library_->operators(), passes_on);
    if (op != library_->operators().end() && Toss()) {
      example_.calls.push_back({.op = &*op, .operands = {value}});
      value = Operand{example_.calls.size() - 1, 0};
    }
    example_.outputs.push_back(*value);
  }

  Example example_;
  // Null when an operator's test is varied.
  const rules::Library* library_ = nullptr;
  const rules::Rule* rule_ = nullptr;
};

}  // namespace

Example Vary(const Example& example, const rules::Library& library, const rules::Rule& rule,
             Random& random) {
  return Varier(example, random).Run(library, rule);
}

Example VaryRankOrAttribute(const Example& example, Random& random) {
  return Varier(example, random).ChangeRankOrAttribute();
}

}  // namespace regraft::testing
