#include "tools/testing/example.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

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

// Appends `block`, which has the shape `from`, cropped or repeated to the shape `to`.
void AppendResized(std::string_view block, std::span<const int64_t> from,
                   std::span<const int64_t> to, bool keeps_last, std::string& bytes) {
  if (std::ranges::equal(from, to)) {
    bytes += block;
    return;
  }
  const size_t row_bytes = block.size() / from[0];
  const int64_t first = keeps_last ? std::max<int64_t>(from[0] - to[0], 0) : 0;
  const size_t start = bytes.size();
  for (int64_t row = 0; row < std::min(from[0], to[0]); ++row) {
    AppendResized(block.substr((first + row) * row_bytes, row_bytes), from.subspan(1),
                  to.subspan(1), keeps_last, bytes);
  }
  const size_t end = start + (bytes.size() - start) / std::min(from[0], to[0]) * to[0];
  while (bytes.size() < end) bytes += bytes.substr(start, end - bytes.size());
}

class ExampleReader {
 public:
  Example Read(const TestGraph& built) && {
    auto input = built.inputs.begin();
    for (const ir::Port& port : built.given) {
      const std::optional<ir::Tensor>& constant = port.value->constant;
      // Equal constants are one value, but each may come to differ.
      known_.try_emplace(port.value, Operand{example_.leaves.size()});
      example_.leaves.push_back({port.name, constant ? *constant : *input++, constant.has_value(),
                                 port.value->type.shape});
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
  for (int64_t k = 0; k < tensor.size(); ++k) {
    elements[k] = tensor.ElementText(k);
    if (elements[k] == "-0") elements[k] = "-0.0";
  }
  if (elements.size() > 4 && std::ranges::count(elements, elements[0]) == tensor.size())
    return absl::StrCat("repeat(", elements[0], ", ", elements.size(), ")");
  return absl::StrCat("[", absl::StrJoin(elements, ", "), "]");
}

std::string LeafText(const Example::Leaf& leaf) {
  const ir::TensorType type{leaf.data.dtype(), leaf.shape};
  constexpr size_t kLongestList = 8000;
  const ir::QuantPtr& quant = leaf.data.type().quant;
  const std::string elements = ElementsText(leaf.data);
  const bool is_listed = type.is_fixed() && elements.size() <= kLongestList;
  return absl::StrCat(leaf.is_const ? "const " : "", type.ToString(),
                      quant ? " " + QuantText(quant) : "", is_listed ? " = " + elements : "");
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

void Example::Leaf::Resize(const std::vector<int64_t>& sizes, bool keeps_last) {
  std::vector<int64_t> from = data.type().Sizes();
  std::vector<int64_t> to = sizes;
  const auto type = ir::TensorType::Fixed(data.dtype(), sizes, Resized(data.type().quant, sizes));
  type.Validate();
  if (from.size() != to.size()) {
    from = {data.size()};
    to = {type.ElementCount()};
  }
  std::string bytes;
  if (data.size() > 0 && type.ElementCount() > 0)
    AppendResized(data.bytes(), from, to, keeps_last, bytes);
  bytes.resize(type.ByteCount());
  data = {type, std::move(bytes)};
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

Example Example::Of(const TestGraph& built) { return ExampleReader().Read(built); }

Example Example::Of(const rules::TestCase& test) {
  Example example = Of(BuildTestGraph(test));
  auto leaf = example.leaves.begin();
  for (const rules::Given& given : test.given) {
    for (const rules::TensorSpec& spec : given.tensors) {
      leaf->is_listed = spec.data.has_value();
      leaf->bounds = spec.bounds;
      ++leaf;
    }
  }
  return example;
}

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

void Example::ReplaceSize(int64_t from, int64_t to, bool keeps_last) {
  for (Leaf& leaf : leaves) {
    std::vector<int64_t> sizes = leaf.data.type().Sizes();
    std::ranges::replace(sizes, from, to);
    leaf.Resize(sizes, keeps_last);
  }
}

void Example::Resample(Random& random) {
  for (Leaf& leaf : leaves) {
    if (!leaf.is_listed) leaf.data = Sample({false, leaf.data.type(), {}, leaf.bounds}, random);
  }
}

std::vector<size_t> Example::Inputs() const {
  const Usage used(*this);
  std::vector<size_t> inputs(used.leaves.begin(), used.leaves.end());
  std::erase_if(inputs, [&](size_t k) { return leaves[k].is_const; });
  return inputs;
}

Example Example::WithInputs(const std::vector<ir::Tensor>& inputs) const {
  Example example = *this;
  auto input = inputs.begin();
  for (const size_t k : Inputs()) example.leaves[k].data = *input++;
  return example;
}

bool Example::operator==(const Example& other) const {
  const auto same_leaf = [](const Leaf& a, const Leaf& b) {
    return a.data == b.data && a.is_const == b.is_const && a.shape == b.shape;
  };
  const auto same_call = [](const Call& a, const Call& b) {
    return a.op == b.op && a.operands == b.operands && a.attributes == b.attributes &&
           a.quant == b.quant;
  };
  return outputs == other.outputs && std::ranges::equal(leaves, other.leaves, same_leaf) &&
         std::ranges::equal(calls, other.calls, same_call);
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
