// Reads an operator's options out of a TFLite file, checking every bound. Damage throws an Error.

#ifndef REGRAFT_ENGINE_FORMATS_TFLITE_OPTIONS_H_
#define REGRAFT_ENGINE_FORMATS_TFLITE_OPTIONS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "engine/rules/operator.h"

namespace regraft::formats {

// The fields of an options table in `file`, by the list in a rule file. `table` may be null. A
// field that the file leaves out is zero, unless the rule file gives a default.
lang::NamedValues ReadBuiltinOptions(std::span<const uint8_t> file, const void* table,
                                     const std::vector<rules::Mapping::Option>& options);

// A FlexBuffer map, which may be empty.
lang::NamedValues ReadCustomOptions(std::span<const uint8_t> buffer);

}  // namespace regraft::formats

#endif  // REGRAFT_ENGINE_FORMATS_TFLITE_OPTIONS_H_
