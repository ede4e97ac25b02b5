#include "engine/formats/onnx_import.h"

#include <onnx/onnx_pb.h>

#include <unordered_map>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/formats/importer.h"
#include "engine/formats/onnx_order.h"
#include "engine/formats/onnx_tensors.h"

namespace regraft::formats {
namespace {

class OnnxImporter {
 public:
  OnnxImporter(const onnx::ModelProto& model, const std::string& folder,
               const rules::Library& library, const ImportOptions& options)
      : model_(model), folder_(folder), library_(library), importer_(options, DTypeFromOnnx) {
    for (const onnx::OperatorSetIdProto& opset : model.opset_import()) {
      opsets_[Canonical(opset.domain())] = opset.version();
    }
    for (const rules::Operator& op : library.operators()) {
      for (const rules::Mapping& mapping : op.onnx)
        candidates_[mapping.type].push_back({&op, &mapping});
    }
  }

  ir::Graph Run() && {
    const onnx::GraphProto& graph = model_.graph();
    if (graph.sparse_initializer_size() > 0) throw Error("sparse initializers are not supported.");
    for (const auto* infos : {&graph.value_info(), &graph.output()}) {
      for (const onnx::ValueInfoProto& info : *infos) declared_[info.name()] = &info.type();
    }
    for (const onnx::TensorProto& tensor : graph.initializer()) {
      const ir::Tensor contents =
          WithContext([&] { return "initializer " + Quoted(tensor.name()); },
                      [&] { return TensorFromOnnx(tensor, folder_); });
      Define(tensor.name(), importer_.graph().AddConstant(tensor.name(), contents));
    }
    AddInputs(graph);
    for (const onnx::NodeProto* node : SortedNodes(graph)) AddNode(*node);
    if (graph.output_size() == 0) throw Error("the graph has no outputs.");
    for (const onnx::ValueInfoProto& output : graph.output()) {
      importer_.graph().AddOutput(output.name(), Find(output.name(), "a graph output is"));
    }
    return std::move(importer_.graph());
  }

 private:
  struct Candidate {
    const rules::Operator* op;
    const rules::Mapping* mapping;
  };

  std::string Canonical(const std::string& domain) const {
    const rules::OnnxDomain* known = library_.FindDomain(domain);
    return known == nullptr ? domain : known->name;
  }

  void Define(const std::string& name, ir::Value* value) {
    if (!values_.emplace(name, value).second) {
      throw Error(absl::StrCat("the value ", Quoted(name), " is defined twice."));
    }
  }

  ir::Value* Find(const std::string& name, const std::string& user) const {
    const auto found = values_.find(name);
    if (found != values_.end()) return found->second;
    throw Error(
        absl::StrCat(user, " ", Quoted(name), ", which no input, initializer or node gives."));
  }

  ir::TensorType TypeOf(const onnx::TypeProto& proto) {
    if (!proto.has_tensor_type()) {
      throw Error("It is not a tensor; sequences, maps and optionals are not supported.");
    }
    ir::TensorType type{DTypeFromOnnx(proto.tensor_type().elem_type())};
    for (const onnx::TensorShapeProto::Dimension& dim : proto.tensor_type().shape().dim()) {
      const std::string& name = dim.dim_param();
      if (dim.has_dim_value() && dim.dim_value() >= 0) {
        type.shape.push_back(ir::Dim::Fixed(dim.dim_value()));
      } else if (name.empty() || name == "?") {
        type.shape.push_back(ir::Dim::Open(""));
      } else {
        type.shape.push_back(symbols_.try_emplace(name, ir::Dim::Open(name)).first->second);
      }
    }
    return type;
  }

  // What the file says of a node's output. Only an opaque node relies on it.
  ir::TensorType DeclaredType(const std::string& name) {
    const auto found = declared_.find(name);
    if (found == declared_.end() || !found->second->tensor_type().has_shape()) {
      return ir::TensorType::Unknown();
    }
    try {
      ir::TensorType type = TypeOf(*found->second);
      type.Validate();
      return type;
    } catch (const Error&) {
      return ir::TensorType::Unknown();
    }
  }

  void AddInputs(const onnx::GraphProto& graph) {
    std::vector<const onnx::ValueInfoProto*> inputs;
    std::vector<std::string> names;
    for (const onnx::ValueInfoProto& input : graph.input()) {
      if (values_.contains(input.name())) continue;
      inputs.push_back(&input);
      names.push_back(input.name());
    }
    importer_.CheckOptions(names);
    for (const onnx::ValueInfoProto* input : inputs) {
      const ir::TensorType type = WithContext([&] { return "its input " + Quoted(input->name()); },
                                              [&] { return TypeOf(input->type()); });
      Define(input->name(),
             importer_.AddInput(input->name(), type, input->type().tensor_type().has_shape()));
    }
  }

  void Resolve(const onnx::NodeProto& proto, FileNode& node) {
    const std::string domain = Canonical(proto.domain());
    const int64_t opset = opsets_.contains(domain) ? opsets_[domain] : 1;
    const rules::OnnxDomain* known = library_.FindDomain(domain);
    bool has_other_opsets = false;
    for (const auto& [op, mapping] : candidates_[proto.op_type()]) {
      if (mapping->domain && Canonical(*mapping->domain) != domain) continue;
      const bool is_too_new = op->is_built_in && known != nullptr && opset > known->latest;
      if (opset >= mapping->since && opset <= mapping->until && !is_too_new) {
        node.op = op;
        node.mapping = mapping;
        return;
      }
      has_other_opsets = true;
    }
    node.source.is_undefined = true;
    node.source.problem =
        has_other_opsets ? absl::StrCat("No rule file defines it for opset ", opset,
                                        ". Export the model with another opset.")
        : domain.empty()
            ? "No rule file defines it."
            : absl::StrCat("No rule file defines it in the domain ", Quoted(domain), ".");
  }

  // The format's second way to give an initializer.
  ir::Tensor ConstantValue(const onnx::NodeProto& proto) const {
    if (proto.attribute_size() != 1 || proto.output_size() != 1) {
      throw Error("It must have one attribute and one output.");
    }
    const onnx::AttributeProto& attribute = proto.attribute(0);
    const lang::Value value = ValueFromOnnx(attribute, folder_);
    if (value.is_tensor()) return value.AsConstant();
    const lang::Value list = value.is_list() ? value : lang::Value::Of(lang::List{value});
    const std::vector<int64_t> shape(value.is_list() ? 1 : 0, std::ssize(list.AsList()));
    if (attribute.name().starts_with("value_int")) {
      return ir::Tensor::FromIntegers(ir::TensorType::Fixed(ir::kInt64, shape), list.AsInts());
    }
    if (!attribute.name().starts_with("value_float")) throw Error("Strings are not supported.");
    std::vector<double> reals;
    for (const lang::Value& element : list.AsList()) reals.push_back(element.AsReal());
    return ir::Tensor::FromReals(ir::TensorType::Fixed(ir::kFloat32, shape), reals);
  }

  void AddNode(const onnx::NodeProto& proto) {
    FileNode node{.name = NodeName(proto),
                  .source = {proto.op_type(), proto.SerializeAsString(), Captures(proto)}};
    try {
      if (proto.op_type() == "Constant" && Canonical(proto.domain()).empty()) {
        const ir::Tensor constant = ConstantValue(proto);
        Define(proto.output(0), importer_.graph().AddConstant(proto.output(0), constant));
        return;
      }
      Resolve(proto, node);
      for (const onnx::AttributeProto& attribute : proto.attribute()) {
        if (node.op != nullptr)
          node.fields.emplace_back(attribute.name(), ValueFromOnnx(attribute, folder_));
      }
    } catch (const Error& error) {
      node.source.problem = error.what();
    }

    const std::string user = absl::StrCat("node ", Quoted(node.name), " reads");
    for (const std::string& name : proto.input()) {
      node.inputs.push_back(name.empty() ? nullptr : Find(name, user));
    }
    for (const std::string& name : node.source.captures) node.inputs.push_back(Find(name, user));
    int output_count = proto.output_size();
    while (output_count > 0 && proto.output(output_count - 1).empty()) --output_count;
    for (int k = 0; k < output_count; ++k)
      node.output_types.push_back(DeclaredType(proto.output(k)));

    const ir::Node& added = *importer_.Add(std::move(node));
    for (int k = 0; k < output_count; ++k) {
      added.outputs[k]->name = proto.output(k);
      if (!proto.output(k).empty()) Define(proto.output(k), added.outputs[k]);
    }
  }

  const onnx::ModelProto& model_;
  const std::string& folder_;
  const rules::Library& library_;
  Importer importer_;
  std::unordered_map<std::string, int64_t> opsets_;
  std::unordered_map<std::string, std::vector<Candidate>> candidates_;
  std::unordered_map<std::string, const onnx::TypeProto*> declared_;
  std::unordered_map<std::string, ir::Dim> symbols_;
  std::unordered_map<std::string, ir::Value*> values_;
};

}  // namespace

ir::Graph ImportOnnx(const std::string& contents, const std::string& folder,
                     const rules::Library& library, const ImportOptions& options) {
  onnx::ModelProto model;
  // A file that is cut between two fields still parses, but then lacks its opsets, which come last.
  if (!model.ParseFromString(contents) || !model.has_graph() || model.opset_import_size() == 0) {
    throw Error("this is not an ONNX or TFLite model, or it is cut off or damaged.");
  }
  return OnnxImporter(model, folder, library, options).Run();
}

}  // namespace regraft::formats
