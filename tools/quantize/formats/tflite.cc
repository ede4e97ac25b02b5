// TFLite, with the float file's own operators on quantised tensors.

#include <algorithm>
#include <ranges>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/base/text.h"
#include "engine/formats/tflite/import.h"
#include "engine/formats/tflite/names.h"
#include "engine/formats/tflite/outline.h"
#include "engine/loops/budget.h"
#include "engine/rewrite/screening.h"
#include "engine/semantics/execution.h"
#include "tools/quantize/formats/format.h"
#include "tools/quantize/weights.h"

namespace regraft::quantize {
namespace {

using formats::TfliteOutline;
using NodeSet = std::set<const ir::Node*>;

// It follows the name of a tensor that the float file has with another type.
std::string SuffixFor(ir::DType dtype) { return ":" + dtype.ToString(); }

bool IsFloat32(const ir::Value* value) {
  return value != nullptr && value->type.dtype == ir::kFloat32;
}

ir::TensorType Retyped(const ir::Value& value, ir::DType dtype, const ir::Quantization& quant) {
  return {dtype, value.type.shape, std::make_shared<const ir::Quantization>(quant)};
}

// For each operand that the file's operator can have: the name of an input or of an attribute.
const std::vector<std::string>& SlotsOf(const ir::Node& node) {
  const std::vector<std::string>& names = formats::TfliteOperatorNames();
  const std::string& type = node.source->type;
  const std::vector<rules::Mapping>& mappings = rules::OperatorOf(node).tflite;
  const auto named = std::ranges::find_if(mappings, [&](const rules::Mapping& mapping) {
    return mapping.type == type || mapping.custom == type ||
           mapping.code == std::ranges::find(names, type) - names.begin();
  });
  return (named == mappings.end() ? mappings.at(0) : *named).inputs;
}

class TfliteBuilder {
 public:
  // The nodes in `floats` stay float, whatever the rules say.
  TfliteBuilder(const TfliteOutline& source, const Scheme& scheme, const NodeSet& floats)
      : source_(source),
        scheme_(scheme),
        floats_(floats),
        outline_{.source = source.source, .stale_metadata = {"min_runtime_version"}} {
    for (const TfliteOutline::Operator& op : source.operators)
      computed_.insert(op.outputs.begin(), op.outputs.end());
    for (const Filter& filter : scheme.filters) {
      for (const Layer& layer : filter.layers) layers_[layer.input.node] = {&filter, &layer};
    }
    for (const Group& group : scheme.groups) {
      for (const Operand& constant : group.constants)
        sharers_[{constant.node, constant.input}] = &group;
    }
  }

  std::string Write(const ir::Graph& graph) {
    for (size_t k = 0; k < graph.inputs().size(); ++k)
      outline_.inputs.push_back(Define(*graph.inputs()[k].value, source_.inputs.at(k)));
    for (const ir::Node* node : graph.Nodes()) AddNode(*node);
    for (size_t k = 0; k < graph.outputs().size(); ++k) {
      const ir::Value& value = *graph.outputs()[k].value;
      outline_.outputs.push_back(value.constant ? Stored(source_.outputs.at(k)) : AsItWas(value));
    }
    return formats::WriteTflite(outline_);
  }

  // The node that became the operator at this position, if that works on integers, or null.
  const ir::Node* IntegerNodeAt(size_t position) const {
    const auto node = integer_nodes_.find(position);
    return node == integer_nodes_.end() ? nullptr : node->second;
  }

 private:
  // The tensors of the new file that stand for one value. Each is made when it is first read.
  struct Forms {
    // Its number in the source.
    int32_t original = 0;
    // The first is the one that its operator gives.
    std::vector<int32_t> tensors;
  };

  int32_t Add(TfliteOutline::Tensor tensor) {
    outline_.tensors.push_back(std::move(tensor));
    return static_cast<int32_t>(outline_.tensors.size()) - 1;
  }

  int32_t Copy(int32_t original) {
    const auto [entry, is_new] = copies_.try_emplace(original);
    if (is_new) entry->second = Add(source_.tensors.at(original));
    return entry->second;
  }

  // A constant of the source.
  int32_t Stored(int32_t original) {
    if (computed_.contains(original) && !source_.source->constants.contains(original)) {
      throw Error(absl::StrCat("its tensor ", Quoted(source_.tensors[original].name),
                               " must be a constant. Convert the model with fixed sizes."));
    }
    return Copy(original);
  }

  int32_t AddConstant(const std::string& name, const ir::Tensor& tensor) {
    const ir::Value* pooled = pool_.AddConstant(name, tensor);
    const auto [entry, is_new] = constants_.try_emplace(pooled);
    if (is_new)
      entry->second =
          Add({.name = name, .type = tensor.type(), .data = pooled->constant.value().bytes()});
    return entry->second;
  }

  int32_t Define(const ir::Value& value, int32_t original) {
    return (forms_[&value] = {original, {Copy(original)}}).tensors[0];
  }

  int32_t Define(const ir::Value& value, int32_t original, const ir::TensorType& type) {
    const std::string suffix = value.notes().ports.empty() ? "" : SuffixFor(type.dtype);
    const int32_t tensor = Add({.name = source_.tensors.at(original).name + suffix, .type = type});
    forms_[&value] = {original, {tensor}};
    return tensor;
  }

  int32_t Convert(Forms& forms, const std::string& op, int32_t result) {
    outline_.operators.push_back(
        {.inputs = {forms.tensors[0]}, .outputs = {result}, .built_in = op});
    return forms.tensors.emplace_back(result);
  }

  // With the type that it has in the source.
  int32_t AsItWas(const ir::Value& value) {
    Forms& forms = forms_.at(&value);
    const auto is_real = [&](int32_t tensor) {
      return outline_.tensors[tensor].type.quant == nullptr;
    };
    if (const auto found = std::ranges::find_if(forms.tensors, is_real);
        found != forms.tensors.end())
      return *found;
    const std::string name = source_.tensors[forms.original].name + SuffixFor(ir::kFloat32);
    return Convert(forms, "DEQUANTIZE",
                   value.notes().ports.empty() ? Add({.name = name, .type = value.type})
                                               : Copy(forms.original));
  }

  // The type that its group gives it, or that type's range in 16 bits.
  ir::TensorType TypeIn(ir::DType dtype, const ir::Value& value) const {
    constexpr float kFinerSteps = 128;
    const Group& group = *scheme_.GroupOf(value);
    if (group.dtype == dtype) return Retyped(value, dtype, group.quant());
    return Retyped(value, dtype, {{group.quant().scales[0] / kFinerSteps}, {0}});
  }

  int32_t AsIntegers(const ir::Value& value, ir::DType dtype) {
    Forms& forms = forms_.at(&value);
    const ir::TensorType type = TypeIn(dtype, value);
    // A reader of another width shares no scale with it, and so takes any.
    const bool takes_any = scheme_.GroupOf(value)->dtype != dtype;
    for (const int32_t tensor : forms.tensors) {
      const ir::TensorType& own = outline_.tensors[tensor].type;
      if (own.quant != nullptr && (takes_any ? own.dtype == dtype : own == type)) return tensor;
    }
    const std::string name = source_.tensors[forms.original].name + SuffixFor(dtype);
    return Convert(forms, "QUANTIZE", Add({.name = name, .type = type}));
  }

  // An operator has one width, which is the greatest of its tensors'. Nothing if it stays float.
  std::optional<ir::DType> WidthOf(const ir::Node& node) const {
    if (!scheme_.integer_nodes.contains(&node) || floats_.contains(&node)) return std::nullopt;
    std::optional<ir::DType> width;
    for (const std::vector<ir::Value*>* side : {&node.inputs, &node.outputs}) {
      for (const ir::Value* value : *side) {
        if (!IsFloat32(value) || value->constant) continue;
        const Group* group = scheme_.GroupOf(*value);
        if (group == nullptr && (value->use_count() > 0 || !value->type.is_fixed()))
          return std::nullopt;
        if (group != nullptr && (!width || group->dtype.bits > width->bits)) width = group->dtype;
      }
    }
    return width;
  }

  ir::TensorType ResultType(const ir::Node& node, const ir::Value& value, ir::DType width) const {
    if (const auto fixed = scheme_.fixed.find(&value);
        fixed != scheme_.fixed.end() && fixed->second.contains(width.bits))
      return Retyped(value, width, *fixed->second.at(width.bits));
    if (scheme_.GroupOf(value) != nullptr) return TypeIn(width, value);
    // A result that nothing reads is like the others.
    const auto used =
        std::ranges::find_if(node.outputs, [&](auto* v) { return scheme_.GroupOf(*v) != nullptr; });
    return Retyped(
        value, width,
        used == node.outputs.end() ? QuantCovering({}, width) : *TypeIn(width, **used).quant);
  }

  ir::Tensor IntegerConstant(const Operand& operand, ir::DType width) {
    if (const auto found = layers_.find(operand.node); found != layers_.end()) {
      const auto [filter, layer] = found->second;
      if (operand.input == layer->weights.input) return QuantizedWeights(*filter);
      if (layer->bias && operand.input == layer->bias->input) {
        const int32_t input = AsIntegers(layer->input.value(), width);
        return QuantizedBias(*filter, *layer, outline_.tensors[input].type.quant->scales[0],
                             width.bits > 8 ? ir::kInt64 : ir::kInt32);
      }
    }
    const ir::Tensor& real = operand.value().constant.value();
    const auto sharer = sharers_.find({operand.node, operand.input});
    return Quantized(real, width,
                     sharer == sharers_.end() ? QuantCovering(RangeOf(real), width)
                                              : sharer->second->QuantFor(width));
  }

  // The weights and the bias of a layer may have been equalised.
  const ir::Tensor& LayerFloats(const Operand& operand) {
    if (!float_weights_) float_weights_ = FloatWeightsOf(scheme_);
    const std::map<size_t, ir::Tensor>& own = float_weights_.value().constants[operand.node];
    return own.contains(operand.input) ? own.at(operand.input) : operand.value().constant.value();
  }

  // `original` is what the source has in its place.
  int32_t Read(const Operand& operand, int32_t original, std::optional<ir::DType> width) {
    const ir::Value& value = operand.value();
    // Equal constants are one value, with the name of the first.
    const std::string name = original == -1
                                 ? absl::StrCat(operand.node->name, "/operand_", operand.input)
                                 : source_.tensors[original].name;
    if (width && IsFloat32(&value)) {
      return value.constant ? AddConstant(name, IntegerConstant(operand, *width))
                            : AsIntegers(value, *width);
    }
    if (!value.constant) return AsItWas(value);
    if (layers_.contains(operand.node)) return AddConstant(name, LayerFloats(operand));
    return original == -1 || computed_.contains(original) ? AddConstant(name, *value.constant)
                                                          : Copy(original);
  }

  std::vector<int32_t> InputsOf(const ir::Node& node, std::vector<int32_t> inputs,
                                std::optional<ir::DType> width) {
    const std::vector<std::string>& slots = SlotsOf(node);
    const size_t given = inputs.size();
    // There may be a bias that the source lacks.
    inputs.resize(std::max(given, slots.size()), -1);
    for (size_t k = 0; k < inputs.size(); ++k) {
      const size_t slot = std::min(k, slots.size() - 1);
      const int first = slots.empty() ? -1 : IndexOfName(node.op->inputs, slots[slot]);
      const size_t input = first < 0 ? node.inputs.size() : first + k - slot;
      if (input < node.inputs.size() && node.inputs[input] != nullptr) {
        inputs[k] = Read({&node, input}, inputs[k], width);
      } else if (inputs[k] != -1) {
        inputs[k] = Stored(inputs[k]);
      }
    }
    while (inputs.size() > given && inputs.back() == -1) inputs.pop_back();
    return inputs;
  }

  // A pool cannot rescale, but the mean of a whole image can.
  TfliteOutline::Operator AsMean(const TfliteOutline::Operator& pool) {
    constexpr uint8_t kKeepsDimensions = 1;
    const ir::Tensor axes =
        TensorOf(ir::TensorType::Fixed(ir::kInt32, {2}), std::vector<int32_t>{1, 2});
    return {.inputs = {pool.inputs[0], AddConstant("image_axes", axes)},
            .outputs = pool.outputs,
            .built_in = "MEAN",
            .options = {kKeepsDimensions}};
  }

  void AddNode(const ir::Node& node) {
    const TfliteOutline::Operator& old = source_.operators.at(node.file_index);
    const std::optional<ir::DType> width = WidthOf(node);
    TfliteOutline::Operator op{.original = old.original,
                               .inputs = InputsOf(node, old.inputs, width)};
    for (size_t k = 0; k < old.outputs.size(); ++k) {
      const ir::Value& value = *node.outputs.at(k);
      op.outputs.push_back(width && IsFloat32(&value)
                               ? Define(value, old.outputs[k], ResultType(node, value, *width))
                               : Define(value, old.outputs[k]));
    }
    if (width && node.source->type == "AVERAGE_POOL_2D" &&
        scheme_.GroupOf(*node.inputs[0]) != scheme_.GroupOf(*node.outputs[0]))
      op = AsMean(op);
    if (width) integer_nodes_[outline_.operators.size()] = &node;
    outline_.operators.push_back(std::move(op));
  }

  const TfliteOutline& source_;
  const Scheme& scheme_;
  const NodeSet& floats_;
  // The source's tensors that its operators give.
  std::set<int32_t> computed_;
  std::map<const ir::Node*, std::pair<const Filter*, const Layer*>> layers_;
  std::map<std::pair<const ir::Node*, size_t>, const Group*> sharers_;
  std::optional<Changes> float_weights_;

  TfliteOutline outline_;
  std::map<size_t, const ir::Node*> integer_nodes_;
  std::map<const ir::Value*, Forms> forms_;
  // From the source's tensors.
  std::map<int32_t, int32_t> copies_;
  // It keeps the bytes of each new constant, once.
  ir::Graph pool_;
  std::map<const ir::Value*, int32_t> constants_;
};

// Outputs stay computed, so that they keep their tensors.
void FoldUnlessOutput(ir::Graph& graph, const ir::Node& node) {
  const auto must_stay = [](const ir::Value* v) {
    return !v->notes().ports.empty() || !v->type.is_fixed();
  };
  if (!semantics::DependsOnlyOnConstants(node) || std::ranges::any_of(node.outputs, must_stay))
    return;
  const std::vector<std::optional<ir::Tensor>> results = semantics::FoldNode(node);
  for (size_t k = 0; k < results.size(); ++k) {
    ir::Value* output = node.outputs[k];
    if (output->use_count() > 0)
      graph.ReplaceUses(output, graph.AddConstant(output->name, results[k].value()));
  }
}

class Tflite : public Format {
 public:
  Tflite(const formats::TfliteSource& source, const rules::Library& library)
      : source_(formats::OutlineOf(source)), library_(library) {}

  std::string Extension() const override { return ".tflite"; }

  std::string KeyFor(const ir::Node& node) const override {
    const bool is_built_in =
        std::ranges::count(formats::TfliteOperatorNames(), node.source->type) > 0;
    return is_built_in ? "tflite" : "tflite_custom";
  }

  // No rule runs, since each node must stay one of the file's operators.
  void Prepare(ir::Graph& graph, const RuleSet& /*rules*/) const override {
    const std::vector<ir::Node*> nodes = graph.Nodes();
    for (const ir::Node* node : nodes)
      WithContext([&] { return node->Describe(); }, [&] { FoldUnlessOutput(graph, *node); });
    for (ir::Node* node : std::views::reverse(nodes)) {
      if (node->is_unused()) graph.RemoveNode(node);
    }
  }

  // Many integer kernels take only some scales. An operator that refuses its own stays float.
  std::string Write(const ir::Graph& graph, const Scheme& scheme) const override {
    for (NodeSet floats;;) {
      TfliteBuilder builder(source_, scheme, floats);
      std::string contents = builder.Write(graph);
      const size_t known = floats.size();
      for (const size_t position : RefusedIn(contents)) {
        if (const ir::Node* node = builder.IntegerNodeAt(position)) floats.insert(node);
      }
      if (floats.size() == known) return contents;
    }
  }

  std::string NameInGraph(const std::string& written) const override {
    absl::string_view name = written;
    for (const ir::DType dtype : {ir::kInt8, ir::kInt16})
      name = absl::StripSuffix(name, SuffixFor(dtype));
    return std::string(name);
  }

 private:
  // The positions of the operators that regraft could not compile.
  std::vector<size_t> RefusedIn(const std::string& contents) const {
    const loops::Budget budget(std::ssize(contents));
    formats::Model model = formats::ImportTflite(contents, library_, {});
    rewrite::Screening screening;
    std::vector<size_t> positions;
    for (ir::Node* node : model.graph.Nodes()) {
      screening.Screen(*node);
      if (rewrite::IsBlocked(*node) || !node->source->problem.empty())
        positions.push_back(node->file_index);
    }
    return positions;
  }

  TfliteOutline source_;
  const rules::Library& library_;
};

}  // namespace

std::unique_ptr<Format> TfliteFormat(const formats::TfliteSource& source,
                                     const rules::Library& library) {
  return std::make_unique<Tflite>(source, library);
}

}  // namespace regraft::quantize
