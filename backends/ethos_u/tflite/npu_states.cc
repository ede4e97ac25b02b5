#include "backends/ethos_u/tflite/npu_states.h"

#include <algorithm>

#include "engine/formats/tflite/layout.h"

namespace regraft::backends::ethos_u {

bool StartsAsOneByte(const ir::State& state) {
  const std::string_view bytes = state.initial.bytes();
  return !bytes.empty() && bytes.find_first_not_of(bytes[0]) == std::string_view::npos;
}

bool IsKeptByNpu(const ir::State& state) {
  const ir::Value& value = *state.current;
  const auto is_on_npu = [](const ir::Use& use) { return use.node->op == nullptr; };
  return state.next == &value && value.notes().ports.size() == 1 && !value.uses.empty() &&
         std::ranges::all_of(value.uses, is_on_npu) && StartsAsOneByte(state);
}

formats::TfliteOutline::Tensor VariableTensorFor(const ir::State& state) {
  ir::TensorType type = state.current->type;
  const std::string_view first = state.initial.bytes();
  if (formats::InitialTfliteState(type).bytes() != first) {
    type = ir::TensorType::Fixed(ir::kInt8, {std::ssize(first)});
    type.quant = std::make_shared<const ir::Quantization>(
        ir::Quantization{.scales = {1}, .zero_points = {static_cast<int8_t>(first[0])}});
  }
  return {.name = std::string(state.current->name), .type = type, .keeps_state = true};
}

}  // namespace regraft::backends::ethos_u
