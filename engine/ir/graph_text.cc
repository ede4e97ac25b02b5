#include "engine/ir/graph_text.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/base/text.h"

namespace regraft::ir {
namespace {

std::string Declaration(const Value* value) {
  return absl::StrCat(Printable(value->name), ": ", value->type.ToString());
}

}  // namespace

std::string OperandText(const Value* value) {
  if (value == nullptr) return "none";
  if (!value->constant) return Printable(value->name);
  if (value->type.shape.empty() && !value->type.quant) return value->constant->ElementText(0);
  return "const " + value->type.ToString();
}

std::vector<std::string> AttributeTexts(const Node& node) {
  std::vector<std::string> texts;
  for (size_t k = 0; k < node.attributes.size(); ++k) {
    const Signature::AttributeSlot& slot = node.op->attributes[k];
    if (slot.has_default && (node.changed_attributes >> k & 1) == 0) continue;
    texts.push_back(absl::StrCat(slot.name, "=", AttributeText(node.attributes[k])));
  }
  return texts;
}

std::string NodeText(const Node& node) {
  std::vector<std::string> arguments;
  arguments.reserve(node.inputs.size());
  for (const Value* input : node.inputs) arguments.push_back(OperandText(input));
  for (size_t k = node.inputs.size(); k > 0 && node.inputs[k - 1] == nullptr; --k) {
    arguments.pop_back();
  }
  for (const std::string& attribute : AttributeTexts(node)) arguments.push_back(attribute);
  std::vector<Value*> outputs = node.outputs;
  while (outputs.size() > 1 && outputs.back()->use_count() == 0 && node.op != nullptr &&
         node.op->OutputAt(outputs.size() - 1).is_optional) {
    outputs.pop_back();
  }
  return absl::StrCat(Join(outputs, ", ", Declaration), " = ", Printable(node.op_name()), "(",
                      absl::StrJoin(arguments, ", "), ")");
}

std::string GraphText(const Graph& graph) {
  std::string text;
  for (const Port& input : graph.inputs()) {
    absl::StrAppend(&text, "input ", Declaration(input.value), "\n");
  }
  for (const Node* node : graph.Nodes()) absl::StrAppend(&text, NodeText(*node), "\n");
  for (const Port& output : graph.outputs()) {
    absl::StrAppend(&text, "output ", Printable(output.name), " = ", OperandText(output.value),
                    "\n");
  }
  return text;
}

}  // namespace regraft::ir
