// Calls of a model's functions, and `If`.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/formats/onnx_importer.h"
#include "engine/formats/onnx_order.h"
#include "engine/formats/onnx_tensors.h"

namespace regraft::formats {
namespace {

// The first opset in which Where takes every type of number.
constexpr int64_t kSelectionOpset = 16;

onnx::NodeProto MakeNode(const std::string& type, const std::vector<std::string>& inputs,
                         const std::string& output) {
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

}  // namespace

void OnnxImporter::DefineOutputs(const onnx::NodeProto& node, const Names& results) {
  for (int k = 0; k < node.output_size(); ++k) {
    if (!node.output(k).empty()) Define(node.output(k), Find(results[k], &node));
  }
}

void OnnxImporter::AddCall(const onnx::NodeProto& call, const onnx::FunctionProto& function,
                           const Scope& scope) {
  const bool stays = options_.is_for_export && !scope.is_scratch;
  Scope inner{OpsetsOf(function.opset_import(), library_), scope.depth + 1, options_.is_for_export};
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

std::optional<bool> OnnxImporter::ConditionOf(const ir::Value& value) {
  const ir::Tensor* known = importer_.ConstantOf(value);
  if (known == nullptr || known->dtype() != ir::kBool || known->size() != 1) return std::nullopt;
  return known->At(0).integer != 0;
}

void OnnxImporter::AddBranches(const onnx::NodeProto& node, const Scope& scope) {
  const auto add_branch = [&](bool condition) {
    return AddGraph(inliner_.CopySubgraph(node, condition ? "then_branch" : "else_branch"),
                    {scope.opsets, scope.depth + 1, scope.is_scratch});
  };
  const ir::Value& condition = *Find(node.input(0), &node);
  const std::optional<bool> known = ReadsInputs(condition) ? std::nullopt : ConditionOf(condition);
  if (known && (!options_.is_for_export || HasSupportedInitializers(node))) {
    DefineOutputs(node, add_branch(*known));
  } else if (options_.is_for_export) {
    AddNode(node, scope, "Its branches stay as they are.");
  } else {
    const Names if_true = add_branch(true);
    AddSelection(node, if_true, add_branch(false), scope);
  }
}

void OnnxImporter::AddSelection(const onnx::NodeProto& node, const Names& if_true,
                                const Names& if_false, const Scope& scope) {
  const ir::Value& condition = *Find(node.input(0), &node);
  std::string problem;
  if (condition.type.is_known &&
      (!condition.type.is_fixed() || condition.type.ElementCount() != 1)) {
    problem = absl::StrCat("Its condition is ", condition.type.ToString(), ", not one value.");
  }
  for (size_t k = 0; k < if_true.size() && problem.empty(); ++k) {
    const ir::TensorType& first = Find(if_true[k], &node)->type;
    const ir::TensorType& second = Find(if_false[k], &node)->type;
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

}  // namespace regraft::formats
