// The states that the NPU updates where they lie. In a compiled file each is a variable tensor with
// a place in the plan, whatever it was in the source.

#ifndef REGRAFT_BACKENDS_ETHOS_U_TFLITE_NPU_STATES_H_
#define REGRAFT_BACKENDS_ETHOS_U_TFLITE_NPU_STATES_H_

#include "engine/formats/tflite/outline.h"
#include "engine/ir/graph.h"

namespace regraft::backends::ethos_u {

// TensorFlow Lite Micro can reset a variable tensor to nothing else.
bool StartsAsOneByte(const ir::State& state);

// In a graph whose opaque nodes are the NPU's.
bool IsKeptByNpu(const ir::State& state);

// Without its place. The runtime resets it to the state's first value.
formats::TfliteOutline::Tensor VariableTensorFor(const ir::State& state);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_TFLITE_NPU_STATES_H_
