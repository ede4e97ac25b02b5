#ifndef REGRAFT_ENGINE_IR_SIGNATURE_H_
#define REGRAFT_ENGINE_IR_SIGNATURE_H_

#include <algorithm>
#include <string>
#include <vector>

#include "engine/ir/attribute.h"

namespace regraft::ir {

// What a graph knows of an operator. The rest of its definition is in rules::Operator.
struct Signature {
  struct Operand {
    std::string name;
    bool is_optional = false;
    // It stands for any number of tensors, and comes last.
    bool is_variadic = false;
  };
  struct AttributeSlot {
    std::string name;
    AttributeType type = AttributeType::kNone;
    bool has_default = false;
  };

  std::string name;
  std::vector<std::string> tags;
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  std::vector<AttributeSlot> attributes;

  bool HasTag(const std::string& tag) const { return std::ranges::count(tags, tag) > 0; }
  bool has_variadic_input() const { return !inputs.empty() && inputs.back().is_variadic; }
  bool has_variadic_output() const { return !outputs.empty() && outputs.back().is_variadic; }

  // Whether a call gives one tensor, and not a list: all outputs but the first are optional.
  bool gives_one_tensor() const {
    return !outputs.empty() && !outputs[0].is_optional && !has_variadic_output() &&
           std::all_of(outputs.begin() + 1, outputs.end(),
                       [](const Operand& output) { return output.is_optional; });
  }

  // What the tensor at this position of a node is.
  const Operand& InputAt(size_t k) const { return inputs[std::min(k, inputs.size() - 1)]; }
  const Operand& OutputAt(size_t k) const { return outputs[std::min(k, outputs.size() - 1)]; }
};

}  // namespace regraft::ir

#endif  // REGRAFT_ENGINE_IR_SIGNATURE_H_
