#include "tools/testing/example.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/base/text.h"
#include "engine/semantics/inference.h"

namespace regraft::testing {
namespace {

using Operand = Example::Operand;

// `stem`, with as many underscores as keep it apart from the leaves' names.
std::string FreshName(const Example& example, std::string stem) {
  while (IndexOfName(example.leaves, stem) >= 0) stem += "_";
  return stem;
}

ir::QuantPtr Resized(const ir::QuantPtr& quant, const std::vector<int64_t>& sizes) {
  if (!quant || quant->axis == ir::Quantization::kPerTensor || quant->scales.empty()) return quant;
  // As everywhere, a single scale has no axis.
  const bool has_axis = quant->axis < std::ssize(sizes) && sizes[quant->axis] != 1;
  ir::Quantization resized{.axis = has_axis ? quant->axis : ir::Quantization::kPerTensor};
  for (int64_t k = 0; k < (has_axis ? sizes[quant->axis] : 1); ++k) {
    resized.scales.push_back(quant->scales[k % quant->scales.size()]);
    resized.zero_points.push_back(quant->zero_points[k % quant->scales.size()]);
  }
  return std::make_shared<const ir::Quantization>(resized);
}

// The element of a tensor of shape `from` that goes to `offset` in one of shape `to`.
int64_t SourceOffset(int64_t offset, const std::vector<int64_t>& from,
                     const std::vector<int64_t>& to) {
  int64_t source = 0;
  int64_t stride = 1;
  for (size_t axis = to.size(); axis > 0; --axis) {
    source += offset % to[axis - 1] % from[axis - 1] * stride;
    offset /= to[axis - 1];
    stride *= from[axis - 1];
  }
  return source;
}

class ExampleReader {
 public:
  Example Read(const rules::TestCase& test) && {
    const TestGraph built = BuildTestGraph(test);
    auto port = built.given.begin();
    auto input = built.inputs.begin();
    for (const rules::Given& given : test.given) {
      for (const rules::TensorSpec& spec : given.tensors) {
        // Equal constants are one value, but each may come to differ.
        known_.try_emplace(port->value, Operand{example_.leaves.size()});
        example_.leaves.push_back({port->name, spec.is_const ? *port->value->constant : *input++,
                                   spec.is_const, spec.type.shape, spec.data.has_value(),
                                   spec.bounds});
        ++port;
      }
    }
    for (const ir::Node* node : built.graph.Nodes()) AddCall(*node);
    for (const ir::Port& output : built.graph.outputs())
      example_.outputs.push_back(OperandOf(*output.value));
    return std::move(example_);
  }

 private:
  Operand OperandOf(const ir::Value& value) {
    const auto [entry, is_new] = known_.try_emplace(&value, Operand{example_.leaves.size()});
    if (is_new) {
      example_.leaves.push_back({FreshName(example_, absl::StrCat("c", example_.leaves.size())),
                                 value.constant.value(), true, value.type.shape});
    }
    return entry->second;
  }

  void AddCall(const ir::Node& node) {
    Example::Call call{.op = &rules::OperatorOf(node),
                       .attributes = node.attributes,
                       .first_attributes = node.attributes,
                       .first_type = node.outputs.at(0)->type};
    for (const ir::Value* input : node.inputs)
      call.operands.push_back(input == nullptr ? std::nullopt : std::optional(OperandOf(*input)));
    for (size_t k = 0; k < node.attributes.size(); ++k) {
      if (node.op->attributes[k].has_default && (node.changed_attributes >> k & 1) == 0)
        call.attributes[k] = {};
    }
    ir::Node copy = node;
    if (!ir::SameQuantization(semantics::Infer(copy)[0].quant, call.first_type.quant))
      call.quant = call.first_type.quant;
    for (size_t k = 0; k < node.outputs.size(); ++k)
      known_[node.outputs[k]] = {example_.calls.size(), k};
    example_.calls.push_back(std::move(call));
  }

  Example example_;
  std::map<const ir::Value*, Operand> known_;
};

// Which leaves and calls the outputs depend on.
struct Usage {
  std::set<size_t> leaves;
  std::set<size_t> calls;

  explicit Usage(const Example& example) {
    for (const Operand& output : example.outputs) Add(example, output);
  }

  void Add(const Example& example, const Operand& operand) {
    if (!(operand.output ? calls : leaves).insert(operand.index).second || !operand.output) return;
    for (const std::optional<Operand>& input : example.calls[operand.index].operands) {
      if (input) Add(example, *input);
    }
  }
};

std::string QuantText(const ir::QuantPtr& quant) {
  if (!quant) return "none";
  if (quant->axis == ir::Quantization::kPerTensor) return quant->ToString();
  return absl::StrCat("q(", ir::AttributeText(quant->scales), ", ",
                      ir::AttributeText(quant->zero_points), ", ", quant->axis, ")");
}

std::string ElementsText(const ir::Tensor& tensor) {
  std::vector<std::string> elements(tensor.size());
  for (int64_t k = 0; k < tensor.size(); ++k) elements[k] = tensor.ElementText(k);
  if (elements.size() > 4 && std::ranges::count(elements, elements[0]) == tensor.size())
    return absl::StrCat("repeat(", elements[0], ", ", elements.size(), ")");
  return absl::StrCat("[", absl::StrJoin(elements, ", "), "]");
}

std::string LeafText(const Example::Leaf& leaf) {
  const ir::TensorType type{leaf.data.dtype(), leaf.shape};
  const ir::QuantPtr& quant = leaf.data.type().quant;
  return absl::StrCat(leaf.is_const ? "const " : "", type.ToString(),
                      quant ? " " + QuantText(quant) : "",
                      type.is_fixed() ? " = " + ElementsText(leaf.data) : "");
}

std::string AttributeCode(const ir::Attribute& attribute) {
  const auto* tensor = std::get_if<ir::Tensor>(&attribute);
  if (tensor == nullptr) return ir::AttributeText(attribute);
  return absl::StrCat("reshape(tensor<", tensor->dtype().ToString(), ">(", ElementsText(*tensor),
                      "), ", ir::AttributeText(tensor->type().Sizes()), ")");
}

std::string ResultName(const Example& example, size_t call) {
  return FreshName(example, absl::StrCat("t", call + 1));
}

std::string OperandText(const Example& example, const std::optional<Operand>& operand) {
  if (!operand) return "none";
  if (!operand->output) return example.leaves[operand->index].name;
  std::string name = ResultName(example, operand->index);
  if (example.calls[operand->index].op->gives_one_tensor()) return name;
  return absl::StrCat(name, "[", *operand->output, "]");
}

std::string CallText(const Example& example, const Example::Call& call) {
  std::vector<std::string> arguments;
  arguments.reserve(call.operands.size());
  for (const auto& operand : call.operands) arguments.push_back(OperandText(example, operand));
  while (!arguments.empty() && arguments.back() == "none") arguments.pop_back();
  for (size_t k = 0; k < call.attributes.size(); ++k) {
    if (std::holds_alternative<std::monostate>(call.attributes[k])) continue;
    arguments.push_back(call.op->attributes[k].name + "=" + AttributeCode(call.attributes[k]));
  }
  if (call.quant) arguments.push_back("quant=" + QuantText(*call.quant));
  return absl::StrCat(call.op->name, "(", absl::StrJoin(arguments, ", "), ")");
}

}  // namespace

void Example::Leaf::Resize(const std::vector<int64_t>& sizes) {
  const std::vector<int64_t> old_sizes = data.type().Sizes();
  const auto type = ir::TensorType::Fixed(data.dtype(), sizes, Resized(data.type().quant, sizes));
  const int64_t width = data.dtype().bytes();
  type.Validate();
  std::string bytes(type.ByteCount(), '\0');
  for (int64_t k = 0; k < type.ElementCount() && data.size() > 0; ++k) {
    const int64_t source =
        sizes.size() == old_sizes.size() ? SourceOffset(k, old_sizes, sizes) : k % data.size();
    bytes.replace(k * width, width, data.bytes(), source * width, width);
  }
  data = {type, bytes};
  shape = type.shape;
}

void Example::Leaf::Fill(const std::vector<double>& elements) {
  data = ir::Tensor::FromReals(data.type(), elements);
}

std::vector<double> Example::Leaf::Elements() const {
  std::vector<double> elements(data.size());
  for (int64_t k = 0; k < data.size(); ++k) elements[k] = data.NumberAt(k);
  return elements;
}

Example Example::Of(const rules::TestCase& test) { return ExampleReader().Read(test); }

TestGraph Example::Build() const {
  const Usage used(*this);
  TestGraph built;
  std::vector<ir::Value*> values(leaves.size());
  for (const size_t k : used.leaves) {
    const Leaf& leaf = leaves[k];
    const ir::TensorType type{leaf.data.dtype(), leaf.shape, leaf.data.type().quant};
    values[k] = leaf.is_const ? built.graph.AddConstant(leaf.name, leaf.data)
                              : built.graph.AddInput(leaf.name, type);
    if (!leaf.is_const) built.inputs.push_back(leaf.data);
  }
  std::vector<ir::Node*> nodes(calls.size());
  const auto value_of = [&](const std::optional<Operand>& operand) -> ir::Value* {
    if (!operand) return nullptr;
    if (!operand->output) return values[operand->index];
    const std::vector<ir::Value*>& results = nodes[operand->index]->outputs;
    if (*operand->output >= results.size()) throw Refusal("There is no such output.");
    return results[*operand->output];
  };
  for (const size_t k : used.calls) {
    ir::Node node{.op = calls[k].op, .attributes = calls[k].attributes};
    for (const auto& operand : calls[k].operands) node.inputs.push_back(value_of(operand));
    std::vector<ir::TensorType> types = semantics::Infer(node);
    if (calls[k].quant && !types.empty()) {
      types[0].quant = *calls[k].quant;
      types[0].Validate();
    }
    nodes[k] = built.graph.AddNode(std::move(node), std::move(types));
  }
  for (const Operand& output : outputs)
    built.graph.AddOutput(absl::StrCat("out", built.graph.outputs().size()), value_of(output));
  NumberNodes(built.graph);
  return built;
}

void Example::Close() {
  for (Leaf& leaf : leaves) leaf.shape = leaf.data.type().shape;
}

std::vector<int64_t> Example::Sizes() const {
  std::set<int64_t> sizes;
  for (const Leaf& leaf : leaves) {
    for (const ir::Dim& dim : leaf.data.type().shape) sizes.insert(dim.size);
  }
  return {sizes.begin(), sizes.end()};
}

void Example::ReplaceSize(int64_t from, int64_t to) {
  for (Leaf& leaf : leaves) {
    std::vector<int64_t> sizes = leaf.data.type().Sizes();
    std::ranges::replace(sizes, from, to);
    leaf.Resize(sizes);
  }
}

std::string Example::Text() const {
  const Usage used(*this);
  std::string text = "  - given:\n";
  for (const size_t k : used.leaves)
    absl::StrAppend(&text, "      ", leaves[k].name, ": \"", LeafText(leaves[k]), "\"\n");
  text += "    graph: |\n";
  for (const size_t k : used.calls) {
    const bool is_result = outputs == std::vector{Operand{k, 0}} && calls[k].op->gives_one_tensor();
    if (is_result) return absl::StrCat(text, "      ", CallText(*this, calls[k]));
    absl::StrAppend(&text, "      let ", ResultName(*this, k), " = ", CallText(*this, calls[k]),
                    "\n");
  }
  const auto show = [&](const Operand& output) { return OperandText(*this, output); };
  return absl::StrCat(text, "      [", Join(outputs, ", ", show), "]");
}

}  // namespace regraft::testing
