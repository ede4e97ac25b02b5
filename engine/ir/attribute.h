#ifndef REGRAFT_ENGINE_IR_ATTRIBUTE_H_
#define REGRAFT_ENGINE_IR_ATTRIBUTE_H_

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "engine/ir/tensor.h"

namespace regraft::ir {

// The value of a node's attribute; `std::monostate` if it is absent.
using Attribute = std::variant<std::monostate, bool, int64_t, float, std::string, DType, Tensor,
                               std::vector<int64_t>, std::vector<float>, std::vector<std::string>>;

// In the order of the alternatives above.
enum class AttributeType : uint8_t {
  kNone,
  kBool,
  kInt,
  kFloat,
  kString,
  kDType,
  kTensor,
  kInts,
  kFloats,
  kStrings,
};

// Floats are compared bit for bit.
bool SameAttribute(const Attribute& a, const Attribute& b);

// As the expression language would spell it.
std::string AttributeText(const Attribute& attribute);

}  // namespace regraft::ir

#endif  // REGRAFT_ENGINE_IR_ATTRIBUTE_H_
