#include "engine/semantics/node_builder.h"

#include <algorithm>
#include <functional>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/ir/control_flow.h"
#include "engine/lang/tensors.h"
#include "engine/semantics/inference.h"
#include "engine/semantics/scope.h"

namespace regraft::semantics {

namespace {

// Whether an open dimension of `old` stands on another axis of `type`, which has the same rank.
bool MixesUpOpenDims(const ir::TensorType& type, const ir::TensorType& old) {
  for (size_t axis = 0; axis < type.shape.size(); ++axis) {
    const ir::Dim& dim = type.shape[axis];
    if (dim != old.shape[axis] && std::ranges::count(old.shape, dim) > 0) return true;
  }
  return false;
}

}  // namespace

std::string ExpansionName(const ir::Signature& op) { return "expand-" + op.name; }

NodeBuilder::NodeBuilder(ir::Graph& graph, lang::Evaluator& evaluator)
    : graph_(graph), evaluator_(evaluator) {
  evaluator_.set_operator_caller(std::bind_front(&NodeBuilder::Call, this));
}

NodeBuilder::~NodeBuilder() {
  evaluator_.set_operator_caller(nullptr);
  for (size_t k = created_.size(); k > 0 && !is_kept_; --k) graph_.RemoveNode(created_[k - 1]);
}

std::vector<ir::Value*> NodeBuilder::Build(const lang::Expr& code) {
  const lang::Value result = evaluator_.Evaluate(code);
  std::vector<ir::Value*> values;
  try {
    for (const lang::Value& tensor : result.is_list() ? result.AsList() : lang::List{result}) {
      values.push_back(ValueOf(tensor));
    }
  } catch (Error& error) {
    error.Locate(code.span.Where(), "faulty-rule");
    throw;
  }
  return values;
}

std::vector<ir::Value*> NodeBuilder::BuildReplacement(const lang::Expr& code,
                                                      const std::string& rule,
                                                      const std::vector<ir::Node*>& matched,
                                                      const std::vector<ir::Value*>& listed) {
  // Of several roots, the new nodes take the place of the earliest.
  const auto position = [](const ir::Value* value) { return value->producer->position; };
  const ir::Node& root =
      listed.empty() ? *matched.back() : *std::ranges::min(listed, {}, position)->producer;
  const std::vector<ir::Value*>& olds = listed.empty() ? root.outputs : listed;
  const auto fault = [&](const std::string& message) {
    return Error(code.span.Where(), "faulty-rule", message);
  };
  std::vector<ir::Value*> values = Build(code);
  // The checks of an `expand` are repeated by the operators that it calls.
  if (HasUndecidedChecks(evaluator_) && &code != rules::OperatorOf(root).expand.get()) {
    throw Undecided("A `require` in the rewrite depends on an open dimension.");
  }
  if (values.size() > olds.size() || values.size() < listed.size()) {
    throw fault(absl::StrCat("It gives ", Counted(std::ssize(values), "result"), " in place of ",
                             Counted(std::ssize(olds), "output"), "."));
  }
  values.resize(olds.size());

  const auto is_replaced = [&](const ir::Value* v) {
    return listed.empty() && v != nullptr && v->producer == &root;
  };
  const auto uses_root = [&](const ir::Node* node) {
    return std::ranges::any_of(node->inputs, is_replaced);
  };
  if (std::ranges::any_of(values, is_replaced) || std::ranges::any_of(created_, uses_root)) {
    throw fault("The result uses the very value that it replaces.");
  }
  const auto is_hidden = [&](const ir::Value* value) { return !ir::IsVisible(value, root.region); };
  const auto reads_hidden = [&](const ir::Node* node) {
    return std::ranges::any_of(node->inputs, is_hidden);
  };
  if (std::ranges::any_of(values, is_hidden) || std::ranges::any_of(created_, reads_hidden))
    throw Refusal("The result uses a value from a branch that may not be taken.");
  Inherit(rule, matched, root);
  for (size_t k = 0; k < values.size(); ++k) {
    const ir::Value& old = *olds[k];
    if (old.use_count() == 0) {
      values[k] = nullptr;
    } else if (values[k] == nullptr) {
      throw Refusal(absl::StrCat("The output `",
                                 listed.empty() ? root.op->OutputAt(k).name : Printable(old.name),
                                 "` is used, and nothing replaces it."));
    } else if (values[k]->type.HasShapeAndDTypeOf(old.type) &&
               !MixesUpOpenDims(values[k]->type, old.type)) {
      values[k] = Adapt(values[k], old);
    } else if (!old.type.is_fixed() || !values[k]->type.is_fixed()) {
      throw Undecided("With open dimensions, the result is not known to have the right shape.");
    } else {
      throw fault(absl::StrCat("It gives ", values[k]->type.ToString(), " in place of ",
                               old.type.ToString(), "."));
    }
  }
  return values;
}

std::vector<ir::Value*> NodeBuilder::BuildExpansion(ir::Node& node) {
  const rules::Operator& op = rules::OperatorOf(node);
  BindInputs(evaluator_, op, node.inputs);
  BindAttributesAndLets(evaluator_, node);
  return BuildReplacement(*op.expand, ExpansionName(op), {&node});
}

// Gives the replacement the name and quantisation of the old value, where it is free to take them.
ir::Value* NodeBuilder::Adapt(ir::Value* replacement, const ir::Value& old) {
  if (replacement->constant && !replacement->type.quant && old.type.quant) {
    return graph_.AddConstant(old.name, replacement->constant->WithType(old.type));
  }
  if (std::ranges::count(created_, replacement->producer) > 0) {
    replacement->name = old.name;
    if (adaptable_.erase(replacement) > 0 && replacement->uses.empty()) {
      replacement->type.quant = old.type.quant;
    }
  }
  if (!ir::SameQuantization(replacement->type.quant, old.type.quant)) {
    throw Refusal(absl::StrCat("The result would be ", replacement->type.ToString(),
                               ", in place of ", old.type.ToString(), "."));
  }
  return replacement;
}

// A new node takes the name of the matched node that it most likely stands for.
void NodeBuilder::Inherit(const std::string& rule, const std::vector<ir::Node*>& matched,
                          const ir::Node& root) {
  if (created_.empty()) return;
  std::vector<ir::Origin> origins(matched.size());
  std::ranges::transform(matched, origins.begin(), &ir::Node::origin);
  const ir::Origin origin = ir::Origin::Rewritten(rule, origins);

  std::vector<ir::Node*> unclaimed = matched;
  for (size_t k = created_.size(); k > 0; --k) {
    ir::Node& node = *created_[k - 1];
    auto like = std::ranges::find(unclaimed, node.op, &ir::Node::op);
    if (like == unclaimed.end() && k == created_.size()) like = unclaimed.end() - 1;
    // Keeps names short when rewrites build on each other.
    const std::string stem = root.name.substr(0, root.name.rfind('~'));
    node.name = like == unclaimed.end() ? absl::StrCat(stem, "~", node.id) : (*like)->name;
    if (like != unclaimed.end()) unclaimed.erase(like);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      node.outputs[i]->name = absl::StrCat(stem, "~", node.id, i == 0 ? "" : absl::StrCat(".", i));
    }
    node.origin = origin;
    node.position = root.position;
    node.region = root.region;
    node.placement = root.placement;
  }
}

lang::Value NodeBuilder::Call(const ir::Signature& op, const lang::List& inputs,
                              const lang::NamedValues& attributes) {
  ir::Node node{.op = &op, .name = op.name};
  node.inputs.reserve(inputs.size());
  for (const lang::Value& input : inputs) {
    node.inputs.push_back(input.is_number() ? ScalarFor(input, inputs) : ValueOf(input));
  }
  std::vector<ir::Attribute>& given = node.attributes.Edit();
  given.resize(op.attributes.size());
  const lang::Value* quant = nullptr;
  for (const auto& [name, value] : attributes) {
    const int index = IndexOfName(op.attributes, name);
    if (index >= 0) {
      given[index] = value.AsAttribute(op.attributes[index].type);
    } else if (name == "quant") {
      quant = &value;
    } else {
      throw Error(absl::StrCat("`", op.name, "` has no attribute `", name, "`."));
    }
  }
  std::vector<ir::TensorType> types =
      WithContext([&] { return op.name; }, [&] { return Infer(node); });
  if (quant != nullptr && !types.empty()) {
    types[0].quant = quant->AsQuant();
    types[0].Validate();
  }

  const ir::Node* added = created_.emplace_back(graph_.AddNode(std::move(node), std::move(types)));
  lang::List outputs;
  for (size_t k = 0; k < added->outputs.size(); ++k) {
    if (k > 0 || quant == nullptr) adaptable_.insert(added->outputs[k]);
    outputs.push_back(evaluator_.stage().TensorOf(op.OutputAt(k).name, added->outputs[k]));
  }
  return op.gives_one_tensor() ? outputs[0] : lang::Value::Of(std::move(outputs));
}

ir::Value* NodeBuilder::ValueOf(const lang::Value& tensor) {
  if (tensor.is_none()) return nullptr;
  const lang::TensorValue& parts = tensor.AsTensor();
  if (parts.graph_value != nullptr) return parts.graph_value;
  return graph_.AddConstant(parts.name, tensor.AsConstant());
}

ir::Value* NodeBuilder::ScalarFor(const lang::Value& number, const lang::List& inputs) {
  const auto model = std::ranges::find_if(inputs, [](const lang::Value& input) {
    return input.is_tensor() && !input.AsTensor().dtype.is_bool();
  });
  ir::DType dtype = number.is_bool() ? ir::kBool : number.is_int() ? ir::kInt64 : ir::kFloat32;
  if (model != inputs.end() && !number.is_bool()) dtype = model->AsTensor().dtype;
  const ir::Tensor one = lang::TensorFromList(evaluator_.stage(), dtype, {number});
  return graph_.AddConstant("scalar", one.WithType(ir::TensorType::Fixed(dtype, {})));
}

}  // namespace regraft::semantics
