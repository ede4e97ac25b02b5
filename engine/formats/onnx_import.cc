#include "engine/formats/onnx_import.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/formats/importer.h"
#include "engine/formats/onnx_annotations.h"
#include "engine/formats/onnx_inlining.h"
#include "engine/formats/onnx_order.h"
#include "engine/formats/onnx_source.h"
#include "engine/formats/onnx_tensors.h"

namespace regraft::formats {
namespace {

using Names = std::vector<std::string>;

// The first opset in which Where takes every type of number.
constexpr int64_t kSelectionOpset = 16;

// The graph or function that a node is in.
struct Scope {
  Opsets opsets;
  int depth = 0;
  // Whether its nodes are imported only to learn the types of their results.
  bool is_scratch = false;
};

onnx::NodeProto MakeNode(const std::string& type, const Names& inputs, const std::string& output) {
  onnx::NodeProto node;
  node.set_op_type(type);
  for (const std::string& input : inputs) node.add_input(input);
  node.add_output(output);
  return node;
}

bool HasSupportedInitializers(const onnx::NodeProto& node) {
  return std::ranges::all_of(Subgraphs(node), [](const onnx::GraphProto* graph) {
    return graph->sparse_initializer().empty() &&
           std::ranges::all_of(graph->initializer(), IsSupported);
  });
}

// Each message can then be freed once it is imported, so that no model is in memory twice.
template <typename Message>
std::vector<std::unique_ptr<Message>> TakeAll(google::protobuf::RepeatedPtrField<Message>& field) {
  std::vector<std::unique_ptr<Message>> messages(field.size());
  for (size_t k = messages.size(); k > 0; --k) messages[k - 1].reset(field.ReleaseLast());
  return messages;
}

class OnnxImporter {
 public:
  OnnxImporter(OnnxSource& source, const rules::Library& library, const ImportOptions& options)
      : source_(source),
        library_(library),
        options_(options),
        importer_(options, DTypeFromOnnx),
        inliner_(source.model) {
    for (const rules::Operator& op : library.operators()) {
      for (const rules::Mapping& mapping : op.onnx)
        candidates_[mapping.type].push_back({&op, &mapping});
    }
  }

  ir::Graph Run() && {
    onnx::GraphProto& graph = *source_.model.mutable_graph();
    values_.reserve(graph.node_size() + graph.initializer_size());
    if (options_.is_for_export) NoteOperators(graph);
    AddInputs(graph);
    AnnotateInputs(graph);
    AddBody(graph, {OpsetsOf(source_.model.opset_import(), library_)});
    if (graph.output_size() == 0) throw Error("the graph has no outputs.");
    for (const onnx::ValueInfoProto& output : graph.output()) {
      importer_.graph().AddOutput(output.name(), Find(output.name(), nullptr));
    }
    for (size_t k = scratch_.size(); k > 0; --k) importer_.graph().RemoveNode(scratch_[k - 1]);
    return std::move(importer_.graph());
  }

 private:
  struct Candidate {
    const rules::Operator* op;
    const rules::Mapping* mapping;
  };

  // Whether what cannot be taken as a constant is left to the file, as one more input.
  bool passes_through() const { return options_.is_for_export && !options_.inputs; }

  void Define(const std::string& name, ir::Value* value) {
    if (!values_.emplace(name, value).second) {
      throw Error(absl::StrCat("the value ", Quoted(name), " is defined twice."));
    }
  }

  // Without a `user`, it is a graph output.
  ir::Value* Find(const std::string& name, const onnx::NodeProto* user) const {
    const auto found = values_.find(name);
    if (found != values_.end()) return found->second;
    throw Error(absl::StrCat(
        user == nullptr ? "a graph output is " : "node " + Quoted(NodeName(*user)) + " reads ",
        Quoted(name), ", which no input, initializer or node gives."));
  }

  ir::Value* Find(const std::string& name, const onnx::NodeProto& user) const {
    return Find(name, &user);
  }

  // What the file says of a value. Only an opaque node's output relies on it.
  ir::TensorType DeclaredType(const onnx::TypeProto& proto) {
    if (!proto.tensor_type().has_shape()) return ir::TensorType::Unknown();
    try {
      ir::TensorType type = TypeFromOnnx(proto, symbols_);
      type.Validate();
      return type;
    } catch (const Error&) {
      return ir::TensorType::Unknown();
    }
  }

  void NoteOperators(const onnx::GraphProto& graph) {
    absl::flat_hash_set<std::pair<std::string_view, std::string_view>> seen;
    for (const onnx::NodeProto& node : graph.node()) {
      if (seen.emplace(node.op_type(), node.domain()).second)
        source_.operators.emplace_back(node.op_type(), node.domain());
    }
  }

  void AddInputs(const onnx::GraphProto& graph) {
    absl::flat_hash_set<std::string_view> uninitialized;
    for (const onnx::ValueInfoProto& input : graph.input()) uninitialized.insert(input.name());
    for (const onnx::TensorProto& tensor : graph.initializer()) uninitialized.erase(tensor.name());
    for (const auto& sparse : graph.sparse_initializer())
      uninitialized.erase(sparse.values().name());
    const auto is_argument = [&](const std::string& name) {
      return uninitialized.contains(name) || options_.constants.contains(name);
    };
    Names arguments;
    for (const onnx::ValueInfoProto& input : graph.input()) {
      if (is_argument(input.name())) arguments.push_back(input.name());
    }
    importer_.CheckOptions(arguments);
    for (const onnx::ValueInfoProto& input : graph.input()) {
      if (is_argument(input.name())) AddInput(input);
    }
    if (!passes_through() || source_.model.ir_version() < kFirstIrVersionWithDefaults) return;
    for (const onnx::ValueInfoProto& input : graph.input()) {
      if (!is_argument(input.name())) AddInput(input);
    }
  }

  void AddInput(const onnx::ValueInfoProto& input) {
    const std::string& name = input.name();
    input_names_.insert(name);
    if (passes_through() && !options_.shapes.contains(name) && !options_.constants.contains(name) &&
        !DeclaredType(input.type()).is_known) {
      PassThrough(name);
      return;
    }
    const ir::TensorType type = WithContext([&] { return "its input " + Quoted(name); },
                                            [&] { return TypeFromOnnx(input.type(), symbols_); });
    Define(name, importer_.AddInput(name, type, input.type().tensor_type().has_shape()));
  }

  void AnnotateInputs(const onnx::GraphProto& graph) {
    for (const onnx::TensorAnnotation& annotation : graph.quantization_annotation()) {
      if (!input_names_.contains(annotation.tensor_name())) continue;
      ir::Value& input = *values_.at(annotation.tensor_name());
      for (const auto& entry : annotation.quant_parameter_tensor_names()) {
        if (entry.key() == "finn_datatype" && !input.grid)
          input.grid = GridOfDatatype(entry.value());
      }
    }
  }

  void PassThrough(const std::string& name) {
    Define(name, importer_.graph().AddInput(name, ir::TensorType::Unknown()));
  }

  void AddInitializers(onnx::GraphProto& graph, bool is_main) {
    const bool may_pass_through = is_main && passes_through();
    absl::flat_hash_set<std::string_view> listed;
    for (const onnx::ValueInfoProto& input : graph.input()) listed.insert(input.name());
    for (const onnx::SparseTensorProto& sparse : graph.sparse_initializer()) {
      if (!may_pass_through) throw Error("sparse initializers are not supported.");
      if (!input_names_.contains(sparse.values().name())) PassThrough(sparse.values().name());
    }
    for (std::unique_ptr<onnx::TensorProto>& tensor : TakeAll(*graph.mutable_initializer())) {
      const std::string& name = tensor->name();
      const bool is_passed = may_pass_through && !IsSupported(*tensor);
      if (!input_names_.contains(name)) is_passed ? PassThrough(name) : AddConstant(*tensor);
      if (is_main && options_.is_for_export &&
          (is_passed || listed.contains(name) || !IsPlain(*tensor))) {
        source_.initializers.push_back(std::move(*tensor));
      }
      tensor.reset();
    }
  }

  void AddConstant(const onnx::TensorProto& tensor) {
    const std::string& name = tensor.name();
    const ir::Tensor contents = WithContext([&] { return "initializer " + Quoted(name); },
                                            [&] { return TensorFromOnnx(tensor, source_.folder); });
    Define(name, importer_.graph().AddConstant(name, contents));
  }

  // Returns the names of its outputs.
  Names AddGraph(onnx::GraphProto graph, const Scope& scope) {
    AddBody(graph, scope);
    Names outputs;
    for (const onnx::ValueInfoProto& output : graph.output()) outputs.push_back(output.name());
    return outputs;
  }

  // Takes the graph's initializers and nodes.
  void AddBody(onnx::GraphProto& graph, const Scope& scope) {
    if (scope.depth > limits::kNesting) {
      throw Error(absl::StrCat("its functions and branches nest deeper than the limit of ",
                               limits::kNesting, ". Does a function call itself?"));
    }
    for (const auto* infos : {&graph.value_info(), &graph.output()}) {
      for (const onnx::ValueInfoProto& info : *infos) {
        if (scope.depth == 0 || !declared_.contains(info.name()))
          declared_[info.name()] = info.type();
      }
    }
    AddInitializers(graph, scope.depth == 0);
    std::vector<std::unique_ptr<onnx::NodeProto>> nodes = TakeAll(*graph.mutable_node());
    bool is_sorted = false;
    for (size_t k = 0; k < nodes.size(); ++k) {
      // The specification asks for producers first, so most files need no sorting.
      if (!is_sorted && !HasAllInputs(*nodes[k])) {
        SortNodes(std::span(nodes).subspan(k));
        is_sorted = true;
      }
      const std::unique_ptr<const onnx::NodeProto> node = std::move(nodes[k]);
      if (const onnx::FunctionProto* function = inliner_.FunctionOf(*node)) {
        AddCall(*node, *function, scope);
      } else if (Is(*node, "If") && node->input_size() == 1) {
        AddBranches(*node, scope);
      } else {
        AddNode(*node, scope);
      }
    }
  }

  bool HasAllInputs(const onnx::NodeProto& node) const {
    const auto exists = [&](const std::string& name) {
      return name.empty() || values_.contains(name);
    };
    return std::ranges::all_of(node.input(), exists) && std::ranges::all_of(Captures(node), exists);
  }

  bool Is(const onnx::NodeProto& node, const std::string& type) const {
    return node.op_type() == type && CanonicalDomain(node.domain(), library_).empty();
  }

  void DefineOutputs(const onnx::NodeProto& node, const Names& results) {
    for (int k = 0; k < node.output_size(); ++k) {
      if (!node.output(k).empty()) Define(node.output(k), Find(results[k], node));
    }
  }

  void AddCall(const onnx::NodeProto& call, const onnx::FunctionProto& function,
               const Scope& scope) {
    const bool stays = options_.is_for_export && !scope.is_scratch;
    Scope inner{OpsetsOf(function.opset_import(), library_), scope.depth + 1,
                options_.is_for_export};
    inner.opsets.insert(scope.opsets.begin(), scope.opsets.end());
    const Names results = AddGraph(inliner_.CopyBody(call, function), inner);
    if (!stays) {
      DefineOutputs(call, results);
      return;
    }
    const ir::Node& added = *AddNode(call, scope, "It calls one of the model's functions.");
    for (size_t k = 0; k < added.outputs.size(); ++k) {
      const auto result = values_.find(results[k]);
      if (result == values_.end() || !result->second->type.is_known) continue;
      added.outputs[k]->type = result->second->type;
    }
  }

  std::optional<bool> ConditionOf(const ir::Value& value) {
    const ir::Tensor* known = importer_.ConstantOf(value);
    if (known == nullptr || known->dtype() != ir::kBool || known->size() != 1) return std::nullopt;
    return known->At(0).integer != 0;
  }

  void AddBranches(const onnx::NodeProto& node, const Scope& scope) {
    const auto add_branch = [&](bool condition) {
      return AddGraph(inliner_.CopySubgraph(node, condition ? "then_branch" : "else_branch"),
                      {scope.opsets, scope.depth + 1, scope.is_scratch});
    };
    const ir::Value& condition = *Find(node.input(0), node);
    const std::optional<bool> known =
        ReadsInputs(condition) ? std::nullopt : ConditionOf(condition);
    if (known && (!options_.is_for_export || HasSupportedInitializers(node))) {
      DefineOutputs(node, add_branch(*known));
    } else if (options_.is_for_export) {
      AddNode(node, scope, "Its branches stay as they are.");
    } else {
      const Names if_true = add_branch(true);
      AddSelection(node, if_true, add_branch(false), scope);
    }
  }

  // With a condition that depends on data, both branches run and the results of one are taken.
  void AddSelection(const onnx::NodeProto& node, const Names& if_true, const Names& if_false,
                    const Scope& scope) {
    const ir::Value& condition = *Find(node.input(0), node);
    std::string problem;
    if (condition.type.is_known &&
        (!condition.type.is_fixed() || condition.type.ElementCount() != 1)) {
      problem = absl::StrCat("Its condition is ", condition.type.ToString(), ", not one value.");
    }
    for (size_t k = 0; k < if_true.size() && problem.empty(); ++k) {
      const ir::TensorType& first = Find(if_true[k], node)->type;
      const ir::TensorType& second = Find(if_false[k], node)->type;
      if (first == second || !first.is_known || !second.is_known) continue;
      problem = absl::StrCat("Its branches give ", first.ToString(), " and ", second.ToString(),
                             ", so its condition must be known at compile time. --const can fix "
                             "the input that decides it.");
    }
    if (problem.empty()) {
      Scope fixed = scope;
      fixed.opsets[""].set_version(kSelectionOpset);
      const std::string scalar = inliner_.FreshName(NodeName(node) + "/condition");
      AddNode(MakeNode("Squeeze", {node.input(0)}, scalar), fixed);
      for (int k = 0; k < node.output_size(); ++k) {
        AddNode(MakeNode("Where", {scalar, if_true[k], if_false[k]}, node.output(k)), fixed);
      }
    } else if (const std::optional<bool> given = ConditionOf(condition)) {
      DefineOutputs(node, *given ? if_true : if_false);
    } else {
      AddNode(node, scope, problem);
    }
  }

  void Resolve(const onnx::NodeProto& proto, const Scope& scope, FileNode& node) {
    const std::string domain = CanonicalDomain(proto.domain(), library_);
    const int64_t opset = scope.opsets.contains(domain) ? scope.opsets.at(domain).version() : 1;
    bool has_other_opsets = false;
    for (const auto& [op, mapping] : candidates_[proto.op_type()]) {
      if (mapping->domain && CanonicalDomain(*mapping->domain, library_) != domain) continue;
      has_other_opsets = true;
      if (!Covers(*op, *mapping, domain, opset, library_)) continue;
      node.op = op;
      node.mapping = mapping;
      for (const onnx::AttributeProto& attribute : proto.attribute()) {
        node.fields.emplace_back(attribute.name(), ValueFromOnnx(attribute, source_.folder));
      }
      return;
    }
    node.source.is_undefined = true;
    node.source.problem =
        has_other_opsets ? absl::StrCat("No rule file defines it for opset ", opset,
                                        ". Export the model with another opset.")
        : domain.empty()
            ? "No rule file defines it."
            : absl::StrCat("No rule file defines it in the domain ", Quoted(domain), ".");
  }

  // With a `problem`, the node is opaque. Returns null for one that became a constant.
  ir::Node* AddNode(const onnx::NodeProto& proto, const Scope& scope,
                    const std::string& problem = "") {
    FileNode node{.name = NodeName(proto),
                  .source = {proto.op_type(), proto.SerializeAsString(), Captures(proto), problem}};
    std::optional<ir::Tensor> constant;
    try {
      if (problem.empty() && Is(proto, "Constant"))
        constant = ConstantFromOnnx(proto, source_.folder);
      if (problem.empty() && !constant) Resolve(proto, scope, node);
    } catch (const Error& error) {
      node.source.problem = error.what();
    }
    if (constant) {
      Define(proto.output(0), importer_.graph().AddConstant(proto.output(0), *constant));
      return nullptr;
    }

    for (const std::string& name : proto.input()) {
      node.inputs.push_back(name.empty() ? nullptr : Find(name, proto));
    }
    for (const std::string& name : node.source.captures) node.inputs.push_back(Find(name, proto));
    int output_count = proto.output_size();
    while (output_count > 0 && proto.output(output_count - 1).empty()) --output_count;
    for (int k = 0; k < output_count; ++k) {
      const auto declared = declared_.find(proto.output(k));
      node.output_types.push_back(declared == declared_.end() ? ir::TensorType::Unknown()
                                                              : DeclaredType(declared->second));
    }

    ir::Node* added =
        options_.is_for_export ? AddForExport(std::move(node)) : importer_.Add(std::move(node));
    if (scope.is_scratch) scratch_.push_back(added);
    for (int k = 0; k < output_count; ++k) {
      added->outputs[k]->name = proto.output(k);
      if (!proto.output(k).empty()) Define(proto.output(k), added->outputs[k]);
    }
    return added;
  }

  // Notes what becomes of each input, since rules change which values they are.
  ir::Node* AddForExport(FileNode node) {
    std::vector<OnnxSource::Input> inputs(node.inputs.size());
    size_t variadic_count = 0;
    // If a parameter comes from open dimensions, the nodes that work it out are no longer needed.
    bool is_spelt_anew = false;
    bool are_in_place = true;
    for (size_t k = 0; k < inputs.size() && node.source.problem.empty(); ++k) {
      const Names& slots = node.mapping->inputs;
      if (node.inputs[k] == nullptr || slots.empty()) continue;
      const std::string& slot = slots[std::min(k, slots.size() - 1)];
      if (const int index = IndexOfName(node.op->inputs, slot); index >= 0) {
        inputs[k].operand = index + (node.op->inputs[index].is_variadic ? variadic_count++ : 0);
      } else if (const ir::Tensor* constant = importer_.ConstantOf(*node.inputs[k])) {
        inputs[k].parameter = *constant;
      } else {
        is_spelt_anew = true;
      }
      are_in_place = are_in_place && inputs[k].operand == k;
    }
    ir::Node* added = importer_.Add(std::move(node));
    if (added->op == nullptr) return added;
    if (is_spelt_anew) {
      added->source = nullptr;
    } else if (!are_in_place) {
      source_.inputs[added->source] = std::move(inputs);
    }
    return added;
  }

  OnnxSource& source_;
  const rules::Library& library_;
  const ImportOptions& options_;
  Importer importer_;
  OnnxInliner inliner_;
  std::unordered_map<std::string, std::vector<Candidate>> candidates_;
  std::unordered_map<std::string, onnx::TypeProto> declared_;
  std::unordered_map<std::string, ir::Dim> symbols_;
  absl::flat_hash_map<std::string, ir::Value*> values_;
  std::unordered_set<std::string> input_names_;
  std::vector<ir::Node*> scratch_;
};

}  // namespace

Model ImportOnnx(const std::string& contents, const std::string& folder,
                 const rules::Library& library, const ImportOptions& options) {
  auto source = std::make_shared<OnnxSource>();
  source->folder = folder;
  onnx::ModelProto& model = source->model;
  // A file that is cut between two fields still parses, but then lacks its opsets, which come last.
  if (!model.ParseFromString(contents) || !model.has_graph() || model.opset_import_size() == 0) {
    throw Error("this is not an ONNX or TFLite model, or it is cut off or damaged.");
  }
  ir::Graph graph = OnnxImporter(*source, library, options).Run();
  return {std::move(graph), options.is_for_export ? source : nullptr};
}

}  // namespace regraft::formats
