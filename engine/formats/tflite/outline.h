// A TFLite file that is about to be written. Each part is new, or a copy from the source file.

#ifndef REGRAFT_ENGINE_FORMATS_TFLITE_OUTLINE_H_
#define REGRAFT_ENGINE_FORMATS_TFLITE_OUTLINE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/formats/tflite/source.h"
#include "engine/ir/tensor_type.h"

namespace regraft::formats {

struct TfliteOutline {
  // As an offset: TensorFlow Lite Micro finds the tensor a place.
  static constexpr int64_t kUnplanned = -1;

  // Where the memory plan has a tensor, and from and to which step of the graph.
  struct Place {
    int64_t offset = kUnplanned;
    int64_t bytes = 0;
    int64_t first_step = 0;
    int64_t last_step = 0;
    // A custom operator expects it there.
    bool is_pinned = false;
  };

  struct Tensor {
    // Its number in the source. If it has one, `type` and `data` are not used.
    std::optional<int32_t> original;
    std::string name;
    ir::TensorType type;
    // With a whole byte for each element of 4 bits.
    std::string_view data;
    Place place;
    bool keeps_state = false;
  };

  struct Operator {
    // Its position in the source. With neither this nor `built_in`, it is the custom operator.
    std::optional<uint32_t> original;
    // Positions in `tensors`, or -1 for an absent input.
    std::vector<int32_t> inputs;
    std::vector<int32_t> outputs;
    std::vector<int32_t> intermediates;
    // Whether it only copies the bytes of its first input.
    bool is_view = false;
    // For the custom operator: its step in the graph.
    int64_t step = 0;
    // The schema's name for a new built-in operator, and its first options, which must be bytes.
    std::string built_in;
    std::vector<uint8_t> options;
  };

  // A variable's first value, which CALL_ONCE assigns.
  struct FirstValue {
    // The position of its VAR_HANDLE in the source.
    uint32_t handle = 0;
    const ir::Tensor* contents = nullptr;
  };

  // May be null.
  const TfliteSource* source = nullptr;
  std::string custom_code;
  std::string custom_options;
  std::vector<Tensor> tensors;
  std::vector<Operator> operators;
  std::vector<int32_t> inputs;
  std::vector<int32_t> outputs;
  std::vector<FirstValue> first_values;
  // Whether the places become the metadata OfflineMemoryAllocation.
  bool has_plan = false;
  // The source's metadata that is no longer true.
  std::vector<std::string> stale_metadata;
};

// The source's subgraph as it is. Throws an Error if one of its operators calls another.
TfliteOutline OutlineOf(const TfliteSource& source);

// Keeps the source's metadata, but for its plan, and the signatures of its subgraph. An operator
// with new quantised tensors gets the version that those need.
std::string WriteTflite(const TfliteOutline& outline);

}  // namespace regraft::formats

#endif  // REGRAFT_ENGINE_FORMATS_TFLITE_OUTLINE_H_
