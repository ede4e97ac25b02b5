// What a file says of a node whose operator no rule file defines. It is enough to draft one.

#ifndef REGRAFT_ENGINE_FORMATS_UNDEFINED_H_
#define REGRAFT_ENGINE_FORMATS_UNDEFINED_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/lang/value.h"

namespace regraft::formats {

struct UndefinedNode {
  enum class Format : uint8_t { kOnnx, kTfliteBuiltIn, kTfliteCustom };

  // An attribute or an option.
  struct Field {
    std::string name;
    ir::AttributeType type = ir::AttributeType::kNone;
    // None if the node leaves it out.
    lang::Value value;
    // None unless the format's schema has one.
    lang::Value default_value;
    // Its type in a mapping's `options`. Empty if it need not be there.
    std::string option_type;
  };

  struct Input {
    ir::TensorType type;
    std::optional<ir::Tensor> constant;
  };

  Format format = Format::kOnnx;
  std::string type;
  // For ONNX.
  std::string domain;
  int64_t opset = 1;
  // For a built-in operator of TFLite that is too new to have a name here.
  std::optional<int32_t> code;

  std::vector<Field> fields;
  // Sentences on what else a definition must deal with.
  std::vector<std::string> remarks;
  // Those of the format's schema, if it has any.
  std::vector<std::string> input_names;
  std::vector<std::string> output_names;
  // An absent one is empty.
  std::vector<std::optional<Input>> inputs;
  std::vector<ir::TensorType> outputs;
};

}  // namespace regraft::formats

#endif  // REGRAFT_ENGINE_FORMATS_UNDEFINED_H_
