#include "tools/draft/draft.h"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/base/text.h"
#include "engine/lang/builtins.h"
#include "engine/rules/names.h"
#include "tools/draft/spelling.h"

namespace regraft::draft {
namespace {

using formats::UndefinedNode;
using Field = UndefinedNode::Field;
using Nodes = std::vector<const UndefinedNode*>;
using Texts = std::vector<std::string>;

std::string TypeName(ir::AttributeType type) {
  return rules::kAttributeTypeNames.at(static_cast<size_t>(type) - 1);
}

// Null if the node has no such input, or its type is not known.
const ir::TensorType* InputType(const UndefinedNode& node, size_t k) {
  const bool is_known = k < node.inputs.size() && node.inputs[k] && node.inputs[k]->type.is_known;
  return is_known ? &node.inputs[k]->type : nullptr;
}

// The import takes an input's open first dimension as 1, and leaves those of the outputs open.
bool HaveSameSize(const ir::TensorType& x, const ir::TensorType& y, size_t axis) {
  if (axis >= std::min(x.shape.size(), y.shape.size())) return false;
  const ir::Dim& given = x.shape[axis];
  const bool is_batch =
      axis == 0 && !y.shape[0].is_fixed() && (!given.is_fixed() || given.size == 1);
  return is_batch || given == y.shape[axis];
}

class Drafter {
 public:
  Drafter(std::string name, Nodes nodes, bool shares_type)
      : name_(std::move(name)), nodes_(std::move(nodes)), shares_type_(shares_type) {
    for (const UndefinedNode* node : nodes_) {
      for (const std::string& remark : node->remarks) remarks_.insert(remark);
      for (const Field& field : node->fields) AddField(field);
    }
    const auto most = [&](auto operands) {
      size_t count = 0;
      for (const UndefinedNode* node : nodes_) count = std::max(count, (node->*operands).size());
      return count;
    };
    inputs_ = NewNames("x", most(&UndefinedNode::inputs), first().input_names);
    outputs_ =
        NewNames("y", std::max<size_t>(most(&UndefinedNode::outputs), 1), first().output_names);
    index_ = NewNames("i", 1, {})[0];
  }

  std::string Text() const {
    std::string text = Comment(absl::StrCat(
        "A draft of ", Quoted(first().type), ", from a model that has it ",
        nodes_.size() == 1 ? "once" : Counted(std::ssize(nodes_), "time"),
        ". Finish the parts that are marked TODO. docs/reference/rule-files.md has every key, and "
        "`regraft show --page functions` what the code can call."));
    for (const std::string& remark : remarks_) text += Comment("TODO: " + remark);
    return absl::StrCat(text, "format: 1\nop: ", name_, "\ndoc: TODO, say what it computes.\n",
                        Inputs(), Attributes(), Outputs(), Compute(), Mapping(), Test());
  }

 private:
  const UndefinedNode& first() const { return *nodes_[0]; }

  void AddField(const Field& field) {
    using enum ir::AttributeType;
    if (rules::AttributeNameFor(field.name) != field.name) {
      remarks_.insert(absl::StrCat("No attribute can have the name ", Quoted(field.name),
                                   ", so rename it in the model."));
      return;
    }
    if (taken_.insert(field.name).second) fields_.push_back(field);
    ir::AttributeType& type = fields_[IndexOfName(fields_, field.name)].type;
    // A writer may store a float that is whole as an integer.
    if (field.type == kFloat || field.type == kFloats || field.type == kStrings) type = field.type;
  }

  Texts NewNames(const std::string& usual, size_t count, const Texts& stated) {
    Texts names;
    for (size_t k = 0; k < count; ++k) {
      std::string name = k < stated.size() ? absl::AsciiStrToLower(stated[k])
                         : count == 1      ? usual
                                           : absl::StrCat(usual, k);
      name = rules::AttributeNameFor(name);
      while (!taken_.insert(name).second) name += "_";
      names.push_back(name);
    }
    return names;
  }

  template <typename Test>
  bool HoldsOfAll(const Test& test) const {
    return std::ranges::all_of(nodes_, [&](const UndefinedNode* node) { return test(*node); });
  }

  std::string Inputs() const {
    std::string text = inputs_.empty() ? "" : "inputs:\n";
    for (size_t k = 0; k < inputs_.size(); ++k) {
      std::set<std::string> kinds;
      bool is_optional = false;
      for (const UndefinedNode* node : nodes_) {
        const ir::TensorType* type = InputType(*node, k);
        if (k >= node->inputs.size() || !node->inputs[k]) {
          is_optional = true;
        } else if (type == nullptr) {
          kinds.insert("any");
        } else {
          kinds.insert(type->quant || type->dtype.is_float() ? "float" : type->dtype.ToString());
        }
      }
      const bool is_any = kinds.empty() || kinds.contains("any");
      absl::StrAppend(&text, "  ", YamlText(inputs_[k]), ": ", is_optional ? "optional " : "",
                      is_any ? "any" : absl::StrJoin(kinds, " | "), "\n");
    }
    return text;
  }

  std::string Attributes() const {
    if (fields_.empty()) return "";
    std::string text =
        Comment(
            "TODO: Use each of these, or refuse in `where` the values that you do not handle.") +
        "attrs:\n";
    for (const Field& field : fields_) {
      const bool is_always_given = HoldsOfAll(
          [&](const UndefinedNode& node) { return IndexOfName(node.fields, field.name) >= 0; });
      std::string definition = TypeName(field.type);
      if (!is_always_given) {
        text += Comment("TODO: Some nodes leave this out. Give the default that they mean.", "  ");
      }
      if (!is_always_given || !field.default_value.is_none()) {
        definition = absl::StrCat("{type: ", definition,
                                  ", default: ", AttributeValue(field.default_value), "}");
      }
      absl::StrAppend(&text, "  ", YamlText(field.name), ": ", definition, "\n");
    }
    return text;
  }

  // The first input that is related to the output like this in every node that has the output.
  template <typename Related>
  std::optional<std::string> InputWhere(size_t output, const Related& are_related) const {
    for (size_t k = 0; k < inputs_.size(); ++k) {
      const auto fits = [&](const UndefinedNode& node) {
        if (InputType(node, k) == nullptr) return false;
        return !HasType(node, output) || are_related(*InputType(node, k), node.outputs[output]);
      };
      if (HoldsOfAll(fits)) return inputs_[k];
    }
    return std::nullopt;
  }

  static bool HasType(const UndefinedNode& node, size_t output) {
    return output < node.outputs.size() && node.outputs[output].is_known;
  }

  // What the nodes all give for a part of an output's type. Nothing if they differ.
  template <typename Spell>
  std::optional<std::string> CommonPart(size_t output, const Spell& spell) const {
    std::set<std::string> parts;
    for (const UndefinedNode* node : nodes_) {
      if (HasType(*node, output)) parts.insert(spell(node->outputs[output]));
    }
    const bool is_common = parts.size() == 1 && !parts.contains("");
    return is_common ? std::optional(*parts.begin()) : std::nullopt;
  }

  std::optional<std::string> SizeOf(size_t output, size_t axis) const {
    const auto has_same = [&](const ir::TensorType& x, const ir::TensorType& y) {
      return HaveSameSize(x, y, axis);
    };
    if (const auto input = InputWhere(output, has_same))
      return absl::StrCat(*input, ".shape[", axis, "]");
    return CommonPart(output, [&](const ir::TensorType& y) {
      return y.shape[axis].is_fixed() ? y.shape[axis].ToString() : "";
    });
  }

  std::optional<std::string> ShapeOf(size_t output) const {
    const auto has_same = [](const ir::TensorType& x, const ir::TensorType& y) {
      const auto axes = std::views::iota(size_t{0}, std::max(x.shape.size(), y.shape.size()));
      return std::ranges::all_of(axes, [&](size_t axis) { return HaveSameSize(x, y, axis); });
    };
    const auto rank =
        CommonPart(output, [](const auto& y) { return absl::StrCat(y.shape.size()); });
    const auto has_no_type = [&](const UndefinedNode& node) { return !HasType(node, output); };
    if (HoldsOfAll(has_no_type)) return std::nullopt;
    if (const auto input = InputWhere(output, has_same)) return *input + ".shape";
    if (!rank) return std::nullopt;
    Texts sizes;
    for (size_t axis = 0; axis < std::stoul(*rank); ++axis) {
      const std::optional<std::string> size = SizeOf(output, axis);
      if (!size) return std::nullopt;
      sizes.push_back(*size);
    }
    return "[" + absl::StrJoin(sizes, ", ") + "]";
  }

  std::optional<std::string> DTypeOf(size_t output) const {
    const auto has_same = [](const auto& x, const auto& y) { return x.dtype == y.dtype; };
    if (const auto input = InputWhere(output, has_same)) return *input + ".dtype";
    return CommonPart(output, [](const ir::TensorType& y) { return y.dtype.ToString(); });
  }

  std::string Outputs() const {
    std::string text = "outputs:\n";
    std::string guards;
    for (size_t k = 0; k < outputs_.size(); ++k) {
      const std::optional<std::string> dtype = DTypeOf(k);
      const std::optional<std::string> shape = ShapeOf(k);
      const bool is_optional =
          k > 0 && !HoldsOfAll([&](const UndefinedNode& node) { return k < node.outputs.size(); });
      text += Comment(dtype && shape ? "TODO: This fits the model. Check that it holds of any node."
                                     : "TODO: The model does not settle this type. Write it, and "
                                       "remove its guard below.",
                      "  ");
      absl::StrAppend(
          &text, "  ", YamlText(outputs_[k]), ": {dtype: ", dtype.value_or("float32"),
          ", shape: ", YamlText(shape.value_or(inputs_.empty() ? "[]" : inputs_[0] + ".shape")),
          is_optional ? ", optional: true" : "", "}\n");
      if (dtype && shape) continue;
      absl::StrAppend(&guards, "  - require: false\n    because: ", name_,
                      " is a draft, and the type of `", outputs_[k], "` is not written yet.\n");
    }
    return text + (guards.empty() ? "" : "where:\n" + guards);
  }

  std::string Compute() const {
    const bool is_quantized = !HoldsOfAll([](const UndefinedNode& node) {
      return std::ranges::none_of(node.outputs, [](const auto& y) { return y.quant != nullptr; });
    });
    std::string text = Comment(
        "TODO: Replace the `require` by what the operator means. `" + index_ +
        "...` runs over all the axes of an output, and `sum<float32>(k < n) { term }` adds terms.");
    if (is_quantized) {
      text += Comment(
          "This code sees the real values of quantised tensors, and its results are rounded to the "
          "nearest step. To give a runtime's exact integers, add a `quantized_compute`.");
    }
    absl::StrAppend(&text, "compute: |\n  require false, \"", name_,
                    " is a draft, and its `compute` is not written yet.\"\n");
    for (const std::string& output : outputs_)
      absl::StrAppend(&text, "  # ", output, "[", index_, "...] = ...\n");
    return text;
  }

  std::string Mapping() const {
    const UndefinedNode& node = first();
    if (node.format == UndefinedNode::Format::kOnnx) {
      const auto [low, high] = std::ranges::minmax(nodes_, {}, &UndefinedNode::opset);
      // Other opsets stay with the operators that have them now.
      return absl::StrCat("onnx: {type: ", YamlText(node.type),
                          node.domain.empty() ? "" : ", domain: " + YamlText(node.domain),
                          ", since: ", low->opset,
                          shares_type_ ? absl::StrCat(", until: ", high->opset) : "", "}\n");
    }
    std::string options;
    for (const Field& field : fields_) {
      if (field.option_type.empty()) continue;
      absl::StrAppend(&options, "    ", field.name, ": ", field.option_type, "\n");
    }
    const bool is_custom = node.format == UndefinedNode::Format::kTfliteCustom;
    return absl::StrCat("tflite:\n  ",
                        node.code ? absl::StrCat("code: ", *node.code)
                                  : (is_custom ? "custom: " : "op: ") + YamlText(node.type),
                        "\n", options.empty() ? "" : "  options:\n", options);
  }

  // Of the smallest node, whose results are the easiest to work out.
  std::string Test() const {
    const auto size = [](const UndefinedNode* node) {
      double total = 0;
      for (const auto& input : node->inputs) {
        if (!input) continue;
        total += input->type.is_known ? static_cast<double>(FixedType(input->type).ElementCount())
                                      : std::numeric_limits<float>::max();
      }
      return total;
    };
    const UndefinedNode& node = *std::ranges::min(nodes_, {}, size);
    std::string text = Comment(
        "TODO: Fill in `expect` from the operator's specification or its own runtime, and not from "
        "regraft. Smaller shapes than the model's make that easier. The elements of a quantised "
        "tensor are its stored integers.");
    const bool has_inputs = std::ranges::any_of(node.inputs, [](const auto& x) { return !!x; });
    text += has_inputs ? "tests:\n  - given:\n" : "tests:\n  - given: {}\n";
    for (size_t k = 0; k < node.inputs.size(); ++k) {
      if (!node.inputs[k]) continue;
      absl::StrAppend(&text, "      ", YamlText(inputs_[k]), ": ",
                      YamlText(GivenSpelling(*node.inputs[k])), "\n");
    }
    Texts attributes;
    for (const Field& field : node.fields) {
      if (field.value.is_none() || IndexOfName(fields_, field.name) < 0) continue;
      attributes.push_back(YamlText(field.name) + ": " + AttributeValue(field.value));
    }
    if (!attributes.empty()) text += "    attrs: {" + absl::StrJoin(attributes, ", ") + "}\n";
    text += "    expect:\n";
    for (size_t k = 0; k < std::max<size_t>(node.outputs.size(), 1); ++k) {
      absl::StrAppend(&text, "      ", YamlText(outputs_[k]), ": ",
                      HasType(node, k) ? YamlText(TypeSpelling(node.outputs[k]) + " = []") : "[]",
                      "\n");
    }
    return text;
  }

  std::string name_;
  Nodes nodes_;
  // Whether some operator has the model's name for this one, in other opsets.
  bool shares_type_;
  std::set<std::string> remarks_;
  std::set<std::string> taken_;
  std::vector<Field> fields_;
  Texts inputs_;
  Texts outputs_;
  std::string index_;
};

// `taken` is in lower case, since some file systems do not tell cases apart.
std::string NewOperatorName(const std::string& type, const rules::Library& library,
                            std::set<std::string>& taken) {
  constexpr size_t kLongest = 64;
  std::string word = rules::AttributeNameFor(type.substr(0, kLongest));
  if (!absl::ascii_isalpha(word[0]) || YamlText(word) != word) word.insert(0, "Op");
  for (int tries = 0;; ++tries) {
    std::string name = tries == 0   ? word
                       : tries == 1 ? "my." + word
                                    : absl::StrCat("my.", word, "_", tries);
    const bool is_defined = library.FindOperator(name, {}) != nullptr ||
                            library.FindFunction(name, {}) != nullptr ||
                            lang::FindBuiltin(name) != nullptr;
    if (!is_defined && taken.insert(absl::AsciiStrToLower(name)).second) return name;
  }
}

}  // namespace

std::vector<Draft> DraftOperators(const std::vector<UndefinedNode>& nodes,
                                  const rules::Library& library) {
  std::map<std::tuple<std::string, std::string, UndefinedNode::Format>, Nodes> groups;
  for (const UndefinedNode& node : nodes)
    groups[{node.type, node.domain, node.format}].push_back(&node);
  std::vector<Draft> drafts;
  std::set<std::string> taken;
  for (const auto& [key, group] : groups) {
    const std::string& type = group[0]->type;
    const auto has_type = [&, &group = group](const rules::Operator* op) {
      return std::ranges::any_of(op->onnx, [&](const rules::Mapping& mapping) {
        return mapping.type == type && mapping.domain == group[0]->domain;
      });
    };
    const bool shares_type = std::ranges::any_of(library.OperatorsSpelt(type), has_type);
    const std::string name = NewOperatorName(type, library, taken);
    drafts.push_back({name, type, Drafter(name, group, shares_type).Text()});
  }
  return drafts;
}

}  // namespace regraft::draft
