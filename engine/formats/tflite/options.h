// Reads an operator's options out of a TFLite file, checking every bound. Damage throws an Error.

#ifndef REGRAFT_ENGINE_FORMATS_TFLITE_OPTIONS_H_
#define REGRAFT_ENGINE_FORMATS_TFLITE_OPTIONS_H_

#include <cstdint>
#include <span>

#include "engine/formats/undefined.h"
#include "engine/rules/operator.h"
#include "tflite_generated.h"

namespace regraft::formats {

// The options of `source`, by the names in `mapping`. A field of a built-in operator that the file
// leaves out is zero, unless the mapping gives a default. One that the file sets, and that the
// mapping would drop, throws an Error.
lang::NamedValues ReadTfliteOptions(std::span<const uint8_t> file, const tflite::Operator& source,
                                    tflite::BuiltinOperator code, const rules::Operator& op,
                                    const rules::Mapping& mapping);

// Gives `node` the options as far as they can be read with no mapping, and remarks on the rest.
void DescribeTfliteOptions(std::span<const uint8_t> file, const tflite::Operator& source,
                           tflite::BuiltinOperator code, UndefinedNode& node);

}  // namespace regraft::formats

#endif  // REGRAFT_ENGINE_FORMATS_TFLITE_OPTIONS_H_
