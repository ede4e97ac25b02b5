#include "engine/formats/importer.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/formats/undefined.h"
#include "engine/lang/tensors.h"
#include "engine/semantics/execution.h"
#include "engine/semantics/inference.h"
#include "engine/semantics/scope.h"
#include "engine/semantics/shape_arithmetic.h"

namespace regraft::formats {
namespace {

using ir::AttributeType;

const lang::Value* FindField(const lang::NamedValues& fields, const std::string& name) {
  const auto found = std::ranges::find(fields, name, &lang::NamedValues::value_type::first);
  return found == fields.end() ? nullptr : &found->second;
}

lang::Value ElementsOf(const ir::Tensor& tensor, bool as_list) {
  if (!as_list && tensor.size() != 1) lang::Value::Of(tensor).Expected("one number");
  lang::List elements = lang::ListFromTensor(tensor);
  return as_list ? lang::Value::Of(std::move(elements)) : elements[0];
}

std::string NotKnown(const std::string& slot) {
  return absl::StrCat("Its input `", slot,
                      "` must be known at compile time. --const or --shape can fix the model's "
                      "input that decides it.");
}

// An attribute depends on an open dimension. The node must stay opaque, but the types of its
// outputs may still follow, and then the nodes after it need not be opaque too.
struct OpenAttribute : Refusal {
  OpenAttribute(const std::string& name, lang::Evaluator& evaluator, const FileNode& from)
      : Refusal(NotKnown(name)), output_types(from.output_types) {
    const rules::Operator& op = *from.op;
    const auto is_raw = [](const rules::AttributeRules& rules) { return !rules.normalize; };
    if (!from.mapping->attributes.empty() || !std::ranges::all_of(op.attribute_rules, is_raw))
      return;
    semantics::DeferAll(evaluator, op.lets);
    try {
      std::vector<ir::TensorType> types = semantics::OutputTypes(evaluator, op);
      if (types.size() == output_types.size()) output_types = std::move(types);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the types need that attribute.
    }
  }

  std::vector<ir::TensorType> output_types;
};

// The work on a node grows with the square of these.
void CheckOperandCounts(const FileNode& from) {
  if (std::max(std::ssize(from.inputs), std::ssize(from.output_types)) <= limits::kOperands) return;
  throw Refusal(absl::StrCat("It has more than the limit of ", limits::kOperands,
                             " inputs or outputs. Split it into several nodes."));
}

void CheckOutputs(const FileNode& from, std::vector<ir::TensorType>& types) {
  const size_t count = from.output_types.size();
  if (count > types.size() || (count < types.size() && from.op->has_variadic_output())) {
    throw Refusal(absl::StrCat("It has ", Counted(static_cast<int64_t>(count), "output"), ", but ",
                               from.op->name, " gives ", types.size(), "."));
  }
  for (size_t k = 0; k < count && from.output_types_are_binding; ++k) {
    const ir::TensorType& declared = from.output_types[k];
    if (declared.dtype != types[k].dtype) {
      throw Refusal(absl::StrCat("The file says that it gives ", declared.ToString(), ", but ",
                                 from.op->name, " gives ", types[k].ToString(), "."));
    }
    types[k].quant = declared.quant;
    types[k].Validate();
  }
}

UndefinedNode WithOperands(UndefinedNode node, const FileNode& from) {
  for (size_t k = 0; k + from.source.captures.size() < from.inputs.size(); ++k) {
    node.inputs.emplace_back();
    if (const ir::Value* input = from.inputs[k]) node.inputs[k] = {input->type, input->constant};
  }
  node.outputs = from.output_types;
  return node;
}

}  // namespace

ir::Node* Importer::Add(FileNode&& from) {
  if (from.undefined) options_.undefined->push_back(WithOperands(*from.undefined, from));
  ir::Node node{.op = from.op, .name = from.name};
  std::vector<ir::TensorType> types;
  const auto is_unknown = [](const ir::Value* v) { return v != nullptr && !v->type.is_known; };
  bool is_opaque = !from.source.problem.empty() || std::ranges::any_of(from.inputs, is_unknown);
  const bool has_own_problem = !from.source.problem.empty();
  try {
    if (!is_opaque) types = Translate(from, node);
  } catch (const OpenAttribute& open) {
    from.source.problem = open.what();
    from.output_types = open.output_types;
    is_opaque = true;
  } catch (const Error& error) {
    from.source.problem = error.what();
    is_opaque = true;
  }
  if (is_opaque) {
    node = {.name = from.name, .inputs = from.inputs};
    types = from.output_types;
  }
  if (!has_own_problem && AreDoubtful(from.inputs)) from.source.problem.clear();
  node.region = from.region;
  node.file_index = from.file_index;
  return Insert(std::move(node), std::move(from.source), std::move(types));
}

bool Importer::AreDoubtful(const std::vector<ir::Value*>& values) const {
  const auto is_doubtful = [&](const ir::Value* v) { return doubtful_.contains(v); };
  return !doubtful_.empty() && std::ranges::any_of(values, is_doubtful);
}

ir::Node* Importer::Insert(ir::Node&& node, ir::SourceNode&& source,
                           std::vector<ir::TensorType> types) {
  node.origin = ir::Origin::Source(node.name);
  node.position = static_cast<int64_t>(graph_.node_count());
  const bool is_plain = source.captures.empty() && source.problem.empty() && !source.is_undefined;
  std::shared_ptr<const ir::SourceNode>& shared =
      is_plain ? plain_sources_[source.type] : node.source;
  if (!shared) shared = std::make_shared<const ir::SourceNode>(std::move(source));
  node.source = shared;
  ir::Node* added = nodes_.emplace_back(graph_.AddNode(std::move(node), std::move(types)));
  if (added->op == nullptr || AreDoubtful(added->inputs))
    doubtful_.insert(added->outputs.begin(), added->outputs.end());
  return added;
}

// A constant, or else numbers in terms of open dimensions.
lang::Value Importer::ParameterOf(const std::string& slot, const ir::Value& value,
                                  lang::Stage& stage) {
  if (const ir::Tensor* constant = ConstantOf(value)) return lang::Value::Of(*constant);
  const std::optional<lang::List> elements = semantics::ElementsFromShapes(value, stage);
  if (!elements) throw Refusal(NotKnown(slot));
  return value.type.shape.empty() ? elements->front() : lang::Value::Of(*elements);
}

// Returns the fields, with those that came as constant inputs.
lang::NamedValues Importer::AssignInputs(const FileNode& from, ir::Node& node, lang::Stage& stage) {
  const rules::Operator& op = *from.op;
  const std::vector<std::string>& slots = from.mapping->inputs;
  lang::NamedValues fields = from.fields;
  node.inputs.resize(op.inputs.size() - (op.has_variadic_input() ? 1 : 0));
  const bool ends_variadic =
      op.has_variadic_input() && !slots.empty() && slots.back() == op.inputs.back().name;
  for (size_t k = 0; k < from.inputs.size(); ++k) {
    ir::Value* value = from.inputs[k];
    if (value == nullptr) continue;
    if (k >= slots.size() && !ends_variadic) {
      throw Refusal(absl::StrCat("It has ", Counted(std::ssize(from.inputs), "input"),
                                 ", but takes at most ", slots.size(), "."));
    }
    const std::string& slot = slots[std::min(k, slots.size() - 1)];
    if (const int index = IndexOfName(op.inputs, slot); index >= 0) {
      (op.inputs[index].is_variadic ? node.inputs.emplace_back() : node.inputs[index]) = value;
    } else if (slot != "_") {
      fields.emplace_back(slot, ParameterOf(slot, *value, stage));
    }
  }

  for (const auto& [name, value] : fields) {
    if (IndexOfName(from.mapping->options, name) >= 0 || IndexOfName(op.attributes, name) >= 0)
      continue;
    const int index = IndexOfName(op.inputs, name);
    if (index <= 0 || op.inputs[index].is_variadic || node.inputs[0] == nullptr) {
      throw Refusal(
          absl::StrCat("It has the attribute ", Quoted(name), ", which ", op.name, " does not."));
    }
    const ir::DType dtype = node.inputs[0]->type.dtype;
    const ir::Tensor elements =
        lang::TensorFromList(stage, dtype, value.is_list() ? value.AsList() : lang::List{value});
    node.inputs[index] = graph_.AddConstant(
        name, value.is_list() ? elements : elements.WithType(ir::TensorType::Fixed(dtype, {})));
  }
  return fields;
}

std::vector<ir::TensorType> Importer::Translate(const FileNode& from, ir::Node& node) {
  CheckOperandCounts(from);
  lang::Evaluator evaluator;
  const lang::NamedValues fields = AssignInputs(from, node, evaluator.stage());
  semantics::CheckInputs(node);

  semantics::TypeKey key;
  key.Add(from.mapping).AddTypes(node.inputs).Add(std::ssize(from.output_types));
  for (size_t k = 0; k < from.output_types.size() && from.output_types_are_binding; ++k)
    key.Add(from.output_types[k]);
  for (const auto& [name, value] : fields) key.Add(name).Add(value);
  node.attributes = attributes_.Get(key, [&](semantics::Sight sight) {
    // Fields may be in terms of open dimensions, which only their own evaluator knows.
    lang::Evaluator fresh;
    lang::Evaluator& used = sight == semantics::Sight::kAll ? evaluator : fresh;
    semantics::BindInputs(used, *from.op, node.inputs, sight);
    return SharedList(AttributesOf(from, fields, used));
  });

  // After the attributes come the constants that the mapping gives for inputs.
  const size_t count = from.op->attributes.size();
  for (size_t k = 0; count + k < node.attributes.size(); ++k) {
    const auto* constant = std::get_if<ir::Tensor>(&node.attributes[count + k]);
    if (constant != nullptr && node.inputs[k] == nullptr)
      node.inputs[k] = graph_.AddConstant(from.op->inputs[k].name, *constant);
  }
  if (node.attributes.size() > count) node.attributes.Edit().resize(count);

  std::vector<ir::TensorType> types = semantics::Infer(node);
  CheckOutputs(from, types);
  return types;
}

std::vector<ir::Attribute> Importer::AttributesOf(const FileNode& from,
                                                  const lang::NamedValues& fields,
                                                  lang::Evaluator& evaluator) const {
  const rules::Operator& op = *from.op;
  const rules::Mapping& mapping = *from.mapping;
  std::vector<ir::Attribute> attributes(op.attributes.size());
  std::string open_attribute;
  for (size_t k = 0; k < op.attributes.size(); ++k) {
    const std::string& name = op.attributes[k].name;
    const int override = IndexOfName(mapping.defaults, name);
    // An option goes to the attribute of its name, unless `attrs` works that one out.
    const int option = IndexOfName(mapping.options, name);
    const bool is_direct = option < 0 || IndexOfName(mapping.attributes, name) < 0;
    const lang::Value* field = is_direct ? FindField(fields, name) : nullptr;
    lang::ExprPtr if_absent =
        option >= 0 && is_direct ? mapping.options[option].default_value : nullptr;
    if (!if_absent && override >= 0) if_absent = mapping.defaults[override].code;
    if (field != nullptr || if_absent) {
      lang::Value value = field != nullptr ? *field : evaluator.Evaluate(*if_absent);
      if (!value.is_known() && op.attribute_rules[k].normalize) {
        evaluator.Bind(name, value);
        value = evaluator.Evaluate(*op.attribute_rules[k].normalize);
      }
      if (!value.is_known()) {
        open_attribute = name;
        evaluator.Bind(name, value);
        continue;
      }
      attributes[k] = Coerce(name, value, op.attributes[k].type);
    } else if (const lang::ExprPtr& default_value = op.attribute_rules[k].default_value) {
      evaluator.Defer(name, *default_value);
      continue;
    }
    evaluator.Bind(name, lang::Value::OfAttribute(attributes[k]));
  }

  if (!open_attribute.empty()) throw OpenAttribute(open_attribute, evaluator, from);
  evaluator.Bind("output_count", lang::Value::Int(std::ssize(from.output_types)));
  if (from.output_types_are_binding) {
    lang::List outputs;
    for (size_t k = 0; k < from.output_types.size(); ++k) {
      outputs.push_back(
          lang::Value::Of(evaluator.stage().TensorOf(op.OutputAt(k).name, from.output_types[k])));
    }
    semantics::BindOperands(evaluator, op.outputs, outputs);
  }
  for (const rules::Mapping::Option& option : mapping.options) {
    const lang::Value* field = FindField(fields, option.name);
    const lang::Value value = field != nullptr       ? *field
                              : option.default_value ? evaluator.Evaluate(*option.default_value)
                                                     : lang::Value();
    evaluator.Bind(option.name, lang::Value::OfAttribute(Coerce(option.name, value, option.type)));
  }
  semantics::RequireAll(evaluator, mapping.guards);
  for (const rules::NamedCode& attribute : mapping.attributes) {
    const lang::Value value = evaluator.Evaluate(*attribute.code);
    if (const int index = IndexOfName(op.attributes, attribute.name); index >= 0) {
      attributes[index] = value.AsAttribute(op.attributes[index].type);
    } else {
      attributes.resize(op.attributes.size() + op.inputs.size());
      attributes[op.attributes.size() + IndexOfName(op.inputs, attribute.name)] =
          value.AsAttribute(AttributeType::kTensor);
    }
  }
  return attributes;
}

ir::Attribute Importer::Coerce(const std::string& name, const lang::Value& value,
                               AttributeType type) const {
  return WithContext(
      [&] { return absl::StrCat("`", name, "`"); },
      [&]() -> ir::Attribute {
        const bool is_unpacked = value.is_tensor() && type != AttributeType::kTensor;
        const lang::Value plain =
            is_unpacked ? ElementsOf(value.AsConstant(), type >= AttributeType::kInts) : value;
        if (plain.is_int() && type == AttributeType::kDType) return dtype_of_(plain.AsInt());
        if (plain.is_int() && type == AttributeType::kBool) return plain.AsInt() != 0;
        return plain.AsAttribute(type);
      });
}

const ir::Tensor* Importer::ConstantOf(const ir::Value& value) {
  const auto is_settled = [&](const ir::Value* v) {
    return v == nullptr || v->constant || v->producer == nullptr || evaluated_.contains(v);
  };
  // Without recursion, since the chain of producers may be long.
  std::vector<const ir::Value*> wanted = {&value};
  while (!wanted.empty()) {
    const ir::Value* next = wanted.back();
    const size_t waiting = wanted.size();
    const ir::Node* node = is_settled(next) ? nullptr : next->producer;
    for (size_t k = 0; node != nullptr && node->op != nullptr && k < node->inputs.size(); ++k) {
      const bool is_read = !rules::OperatorOf(*node).InputTypeAt(k).is_shape_only;
      if (is_read && !is_settled(node->inputs[k])) wanted.push_back(node->inputs[k]);
    }
    if (wanted.size() > waiting) continue;
    if (node != nullptr) Evaluate(*node);
    wanted.pop_back();
  }
  const std::optional<ir::Tensor>& contents = value.constant ? value.constant : evaluated_[&value];
  return contents ? &*contents : nullptr;
}

void Importer::Evaluate(const ir::Node& node) {
  // An output is computed only if something uses it, and its users may not be imported yet.
  ir::Graph graph = ir::IsolateNode(node);
  const ir::Node& copy = *graph.Nodes()[0];
  for (ir::Value* output : copy.outputs) graph.AddOutput(output->name, output);
  const auto source = [&](const ir::Value& input) -> const ir::Tensor& {
    const auto position = std::ranges::find(copy.inputs, &input) - copy.inputs.begin();
    const std::optional<ir::Tensor>& contents = evaluated_[node.inputs[position]];
    if (!contents) throw Undecided("It is not a constant.");
    return *contents;
  };
  std::vector<std::optional<ir::Tensor>> results(node.outputs.size());
  try {
    results = semantics::ExecuteNode(copy, source, limits::kCompileTimeIterations);
  } catch (const Refusal&) {  // NOLINT(bugprone-empty-catch): the results stay unknown.
  }
  for (size_t k = 0; k < results.size(); ++k) evaluated_[node.outputs[k]] = results[k];
}

bool ReadsInputs(const ir::Value& value) {
  std::unordered_set<const ir::Node*> seen;
  for (std::vector<const ir::Value*> wanted = {&value}; !wanted.empty();) {
    const ir::Value* next = wanted.back();
    wanted.pop_back();
    if (next == nullptr || next->constant) continue;
    const ir::Node* node = next->producer;
    if (node == nullptr) return true;
    if (!seen.insert(node).second) continue;
    for (size_t k = 0; k < node->inputs.size(); ++k) {
      if (node->op == nullptr || !rules::OperatorOf(*node).InputTypeAt(k).is_shape_only) {
        wanted.push_back(node->inputs[k]);
      }
    }
  }
  return false;
}

}  // namespace regraft::formats
