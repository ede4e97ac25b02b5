#include "engine/formats/onnx/import.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/formats/moving_slices.h"
#include "engine/formats/onnx/importer.h"
#include "engine/formats/onnx/order.h"
#include "engine/formats/onnx/size.h"
#include "engine/formats/onnx/tensors.h"
#include "engine/formats/onnx/undefined.h"
#include "engine/formats/onnx/weights.h"

namespace regraft::formats {
namespace {

bool HasGraphOrExternalData(const onnx::AttributeProto& attribute) {
  return attribute.has_g() || attribute.graphs_size() > 0 ||
         (attribute.has_t() && attribute.t().data_location() == onnx::TensorProto::EXTERNAL);
}

void NoteLaterOpset(const rules::OnnxDomain* domain, int64_t opset, const ImportOptions& options) {
  if (domain == nullptr || opset <= domain->latest || options.assumptions == nullptr) return;
  const std::string note = absl::StrCat(
      "The model has opset ", opset, domain->name.empty() ? "" : " of " + Quoted(domain->name),
      ", which is read as opset ", domain->latest,
      ", the latest that regraft knows. Compare the results with those of the model's own "
      "runtime, or export it with opset ",
      domain->latest, ".");
  if (std::ranges::count(*options.assumptions, note) == 0) options.assumptions->push_back(note);
}

}  // namespace

OnnxImporter::OnnxImporter(OnnxSource& source, const rules::Library& library,
                           const ImportOptions& options)
    : source_(source),
      library_(library),
      options_(options),
      importer_(library, options, DTypeFromOnnx),
      inliner_(source.model),
      size_(inliner_) {}

ir::Graph OnnxImporter::Run(GraphBody body) && {
  const onnx::GraphProto& graph = source_.model.graph();
  if (options_.is_for_export) source_.Reserve(body.nodes);
  values_.Reserve(body.nodes.size() + body.initializers.size());
  const NameHashSet uninitialized = SurveyInitializers(body);
  if (source_.model.functions_size() > 0) SurveyNodes(body);
  AddInputs(graph, uninitialized);
  importer_.CloseInputs();
  AnnotateInputs(graph);
  AddBody(graph, std::move(body), {OpsetsOf(source_.model.opset_import(), library_)});
  if (graph.output_size() == 0) throw Error("the graph has no outputs.");
  for (const onnx::ValueInfoProto& output : graph.output()) {
    ir::Value* value = Find(output.name(), nullptr);
    if (narrow_floats_.contains(output.name()) ||
        (value->type.dtype.is_int() && value->type.dtype.bits < 8 &&
         IsPackedInteger(output.type().tensor_type().elem_type()))) {
      throw Error(absl::StrCat("its output ", Quoted(output.name()),
                               " has an element type that regraft takes only inside a model."));
    }
    importer_.graph().AddOutput(output.name(), value);
  }
  for (size_t k = scratch_.size(); k > 0; --k) importer_.graph().RemoveNode(scratch_[k - 1]);
  importer_.RemoveDiscarded();
  return std::move(importer_.graph());
}

void OnnxImporter::Define(const std::string& name, ir::Value* value) {
  if (structures_.contains(name) || !values_.Add(name, value)) {
    throw Error(absl::StrCat("the value ", Quoted(name), " is defined twice."));
  }
}

ir::Value* OnnxImporter::Find(const std::string& name, const onnx::NodeProto* user) const {
  if (ir::Value* found = values_.Find(name)) return found;
  throw Error(absl::StrCat(
      user == nullptr ? "a graph output is " : "node " + Quoted(NodeName(*user)) + " reads ",
      Quoted(name),
      structures_.contains(name)
          ? ", which is a sequence or an empty optional, where only a tensor can be. "
            "ConcatFromSequence or SequenceAt makes a tensor of a sequence."
          : ", which no input, initializer or node gives."));
}

ir::TensorType OnnxImporter::DeclaredType(const onnx::TypeProto& proto) {
  if (!proto.tensor_type().has_shape()) return ir::TensorType::Unknown();
  try {
    ir::TensorType type = TypeFromOnnx(proto, symbols_);
    type.Validate();
    return type;
  } catch (const Error&) {
    return ir::TensorType::Unknown();
  }
}

OnnxImporter::NameHashSet OnnxImporter::SurveyInitializers(const GraphBody& body) {
  const onnx::GraphProto& graph = source_.model.graph();
  NameHashSet uninitialized;
  for (const onnx::ValueInfoProto& input : graph.input()) uninitialized.insert(input.name());
  for (const auto& sparse : graph.sparse_initializer()) uninitialized.erase(sparse.values().name());
  onnx::TensorProto tensor;
  for (const std::string_view bytes : body.initializers) {
    ParseMessage(bytes, tensor);
    size_.Add(tensor);
    uninitialized.erase(tensor.name());
  }
  return uninitialized;
}

void OnnxImporter::SurveyNodes(const GraphBody& body) {
  has_surveyed_nodes_ = true;
  inliner_.names().ReserveAll(source_.model.graph());
  onnx::GraphProto part;
  for (const std::string_view bytes : body.initializers) {
    ParseMessage(bytes, *part.add_initializer());
    inliner_.names().ReserveAll(part);
    part.Clear();
  }
  for (const std::string_view bytes : body.nodes) {
    ParseMessage(bytes, *part.add_node());
    size_.Add(part.node(0));
    inliner_.names().ReserveAll(part);
    part.Clear();
  }
}

void OnnxImporter::NoteOperator(const onnx::NodeProto& node) {
  Names& seen = domains_[node.op_type()];
  if (std::ranges::count(seen, node.domain()) == 0)
    source_.operators.emplace_back(node.op_type(), seen.emplace_back(node.domain()));
}

OnnxImporter::Names OnnxImporter::AddGraph(const onnx::GraphProto& graph, const Scope& scope) {
  const std::string bytes = graph.SerializeAsString();
  onnx::GraphProto rest;
  GraphBody body = SplitGraph(bytes, rest);
  AddBody(rest, std::move(body), scope);
  Names outputs;
  for (const onnx::ValueInfoProto& output : graph.output()) outputs.push_back(output.name());
  return outputs;
}

void OnnxImporter::AddBody(const onnx::GraphProto& graph, GraphBody body, const Scope& scope) {
  CheckNesting(scope.depth);
  for (const auto* infos : {&graph.value_info(), &graph.output()}) {
    for (const onnx::ValueInfoProto& info : *infos) {
      if (scope.depth == 0 || !declared_.contains(info.name()))
        declared_[info.name()] = info.type();
    }
  }
  AddInitializers(graph, body, scope.depth == 0);
  bool is_sorted = false;
  onnx::NodeProto node;
  for (size_t k = 0; k < body.nodes.size(); ++k) {
    ParseMessage(body.nodes[k], node);
    // The specification asks for producers first, so most files need no sorting.
    if (!is_sorted && !HasAllInputs(node)) {
      SortNodes(std::span(body.nodes).subspan(k));
      ParseMessage(body.nodes[k], node);
      is_sorted = true;
    }
    if (!has_surveyed_nodes_ && std::ranges::any_of(node.attribute(), HasGraphOrExternalData))
      SurveyNodes(body);
    if (scope.depth == 0) NoteOperator(node);
    if (const onnx::FunctionProto* function = inliner_.FunctionOf(node)) {
      AddCall(node, *function, scope);
    } else if (Is(node, "If") && node.input_size() == 1) {
      AddBranches(node, scope);
    } else if (!AddLoop(node, scope) && !AddStructureNode(node, scope) && !AddSmallConstant(node)) {
      AddNode(node, scope, "", body.nodes[k]);
    }
  }
}

bool OnnxImporter::HasAllInputs(const onnx::NodeProto& node) const {
  const auto exists = [&](const std::string& name) {
    return name.empty() || values_.Find(name) != nullptr || structures_.contains(name);
  };
  return std::ranges::all_of(node.input(), exists) && std::ranges::all_of(Captures(node), exists);
}

bool OnnxImporter::Is(const onnx::NodeProto& node, std::string_view type) const {
  return node.op_type() == type && CanonicalDomain(node.domain(), library_).empty();
}

const std::vector<OnnxImporter::Candidate>& OnnxImporter::CandidatesFor(const std::string& type) {
  const auto [entry, is_new] = candidates_.try_emplace(type);
  if (!is_new) return entry->second;
  for (const rules::Operator* op : library_.OperatorsSpelt(type)) {
    for (const rules::Mapping& mapping : op->onnx) {
      if (mapping.type == type) entry->second.push_back({op, &mapping});
    }
  }
  return entry->second;
}

void OnnxImporter::Resolve(const onnx::NodeProto& proto, const Scope& scope, FileNode& node) {
  const std::string domain = CanonicalDomain(proto.domain(), library_);
  const int64_t opset = scope.opsets.contains(domain) ? scope.opsets.at(domain).version() : 1;
  bool has_other_opsets = false;
  std::string elsewhere;
  for (const auto& [op, mapping] : CandidatesFor(proto.op_type())) {
    if (mapping->domain && CanonicalDomain(*mapping->domain, library_) != domain) {
      elsewhere = absl::StrCat(" One of this name is defined in the domain ",
                               Quoted(*mapping->domain), ".");
      continue;
    }
    has_other_opsets = true;
    if (!Covers(*mapping, domain, opset, library_)) continue;
    if (op->is_built_in) NoteLaterOpset(library_.FindDomain(domain), opset, options_);
    RequireConverted(proto, *op);
    node.op = op;
    node.mapping = mapping;
    for (const onnx::AttributeProto& attribute : proto.attribute()) {
      node.fields.emplace_back(attribute.name(), ValueFromOnnx(attribute, source_.model_path));
    }
    return;
  }
  node.source.is_undefined = true;
  if (options_.undefined != nullptr) {
    node.undefined =
        std::make_shared<UndefinedNode>(DescribeOnnxNode(proto, domain, opset, source_.model_path));
  }
  node.source.problem = has_other_opsets ? absl::StrCat("No rule file defines it for opset ", opset,
                                                        ". Export the model with another opset.")
                        : domain.empty() ? "No rule file defines it."
                                         : absl::StrCat("No rule file defines it in the domain ",
                                                        Quoted(domain), ".");
  if (!has_other_opsets) node.source.problem += elsewhere;
}

ir::Node* OnnxImporter::AddNode(const onnx::NodeProto& proto, const Scope& scope,
                                const std::string& problem, std::string_view bytes) {
  FileNode node{.name = NodeName(proto),
                .source = {proto.op_type(), Captures(proto), problem},
                .region = scope.region};
  std::optional<ir::Tensor> constant;
  try {
    if (problem.empty() && Is(proto, "Constant"))
      constant = ConstantFromOnnx(proto, source_.model_path);
    if (problem.empty() && !constant) Resolve(proto, scope, node);
  } catch (const Error& error) {
    node.source.problem = error.what();
  }
  if (constant) {
    Define(proto.output(0), importer_.graph().AddConstant(proto.output(0), *constant));
    return nullptr;
  }

  if (options_.is_for_export) {
    node.file_index = source_.KeepNode(bytes.empty() ? proto.SerializeAsString() : bytes);
  }
  node.inputs.reserve(proto.input_size());
  for (const std::string& name : proto.input()) {
    node.inputs.push_back(name.empty() ? nullptr : Find(name, &proto));
  }
  for (const std::string& name : node.source.captures) node.inputs.push_back(Find(name, &proto));
  int output_count = proto.output_size();
  while (output_count > 0 && proto.output(output_count - 1).empty()) --output_count;
  for (int k = 0; k < output_count; ++k) {
    const auto declared = declared_.find(proto.output(k));
    node.output_types.push_back(declared == declared_.end() ? ir::TensorType::Unknown()
                                                            : DeclaredType(declared->second));
  }

  FixMovingSlice(importer_, node);
  ir::Node* added = options_.is_for_export ? AddForExport(std::move(node), proto)
                                           : importer_.Add(std::move(node));
  if (scope.is_scratch) scratch_.push_back(added);
  for (int k = 0; k < output_count; ++k) {
    added->outputs[k]->name = proto.output(k);
    if (!proto.output(k).empty()) Define(proto.output(k), added->outputs[k]);
  }
  return added;
}

ir::Node* OnnxImporter::AddForExport(FileNode&& node, const onnx::NodeProto& proto) {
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
      inputs[k] = {{}, *constant, proto.input(static_cast<int>(k))};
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
    source_.inputs[added->file_index] = std::move(inputs);
  }
  return added;
}

Model ImportOnnx(const std::string& contents, const std::string& model_path,
                 const rules::Library& library, const ImportOptions& options) {
  auto source = std::make_shared<OnnxSource>();
  source->model_path = model_path;
  GraphBody body = SplitModel(contents, source->model);
  ir::Graph graph = OnnxImporter(*source, library, options).Run(std::move(body));
  return {std::move(graph), options.is_for_export ? source : nullptr};
}

}  // namespace regraft::formats
