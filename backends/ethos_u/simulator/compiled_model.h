// A .tflite file that is already compiled for an Ethos-U, by Vela or by regraft.

#ifndef REGRAFT_BACKENDS_ETHOS_U_SIMULATOR_COMPILED_MODEL_H_
#define REGRAFT_BACKENDS_ETHOS_U_SIMULATOR_COMPILED_MODEL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/formats/tflite/layout.h"

namespace regraft::backends::ethos_u {

// An `ethos-u` operator. The tensors go by their numbers in the file.
struct NpuOperator {
  std::string_view payload;
  std::string_view constants;
  size_t scratch = 0;
  // Unless the operator lists the scratch tensor twice.
  std::optional<size_t> fast_scratch;
  // The inputs that hold the model's own data.
  std::vector<size_t> inputs;
  std::vector<size_t> outputs;
  // Whether those are in regions 3 and 4, and not in the arena.
  bool has_io_regions = false;
};

// Whether the contents are a .tflite file with an `ethos-u` operator. A damaged file is none.
bool IsCompiledModel(const std::string& contents);

class CompiledModel {
 public:
  // The contents must outlive it. Throws an Error if the operators or the memory plan are
  // malformed.
  explicit CompiledModel(const std::string& contents);

  const std::string& contents() const { return contents_; }
  const formats::TfliteLayout& layout() const { return layout_; }
  // By the operator's position. Those for the CPU have no value.
  const std::vector<std::optional<NpuOperator>>& npu_operators() const { return npu_operators_; }

  int64_t BytesOf(size_t tensor) const;
  // Where the offline plan puts the tensor in the arena, if it does.
  std::optional<int64_t> OffsetOf(size_t tensor) const { return offsets_[tensor]; }
  // As far as the offline plan reaches, with the regions for inputs and outputs if there are any.
  int64_t arena_bytes() const { return arena_bytes_; }
  // Of regions 0 and 1, of region 2 if there is a fast scratch tensor, and of 3 and 4 if it has
  // them.
  std::vector<int64_t> RegionBytes(const NpuOperator& npu) const;
  // Where each of the tensors is in one of the last two, and then its size.
  std::vector<int64_t> IoOffsetsOf(const std::vector<size_t>& tensors) const;

 private:
  void ReadPlan();
  void KeepOnlyScratchInArena();
  NpuOperator ReadNpuOperator(const formats::TfliteLayout::Operator& source) const;

  const std::string& contents_;
  formats::TfliteLayout layout_;
  std::vector<std::optional<int64_t>> offsets_;
  std::vector<std::optional<NpuOperator>> npu_operators_;
  int64_t arena_bytes_ = 0;
};

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_SIMULATOR_COMPILED_MODEL_H_
