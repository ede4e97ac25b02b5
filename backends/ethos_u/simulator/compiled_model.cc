#include "backends/ethos_u/simulator/compiled_model.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "backends/ethos_u/stream/payload.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/formats/tflite/import.h"

namespace regraft::backends::ethos_u {
namespace {

using formats::TfliteLayout;

constexpr const char* kPlanName = "OfflineMemoryAllocation";
// The version, the number of subgraphs and the number of tensors come before the offsets.
constexpr int64_t kPlanHeaderWords = 3;

bool IsForNpu(const TfliteLayout::Operator& source) { return source.custom_code == "ethos-u"; }

}  // namespace

bool IsCompiledModel(const std::string& contents) {
  if (!formats::IsTflite(contents)) return false;
  try {
    return std::ranges::any_of(formats::ReadTfliteLayout(contents).operators, IsForNpu);
  } catch (const Error&) {
    return false;
  }
}

CompiledModel::CompiledModel(const std::string& contents)
    : contents_(contents), layout_(formats::ReadTfliteLayout(contents)) {
  ReadPlan();
  for (const TfliteLayout::Operator& source : layout_.operators) {
    npu_operators_.push_back(IsForNpu(source) ? std::optional(ReadNpuOperator(source))
                                              : std::nullopt);
  }
  for (const std::optional<NpuOperator>& npu : npu_operators_) {
    // The driver puts that one in memory of its own, whatever the plan says.
    if (npu && npu->fast_scratch) offsets_[*npu->fast_scratch].reset();
  }
  if (std::ranges::any_of(npu_operators_,
                          [](const auto& npu) { return npu && npu->has_io_regions; }))
    KeepOnlyScratchInArena();
  for (size_t tensor = 0; tensor < offsets_.size(); ++tensor) {
    if (offsets_[tensor])
      arena_bytes_ = std::max(arena_bytes_, *offsets_[tensor] + BytesOf(tensor));
  }
  if (arena_bytes_ > limits::kTensorBytes) throw Error("its memory plan needs more than 1 GiB.");
}

int64_t CompiledModel::BytesOf(size_t tensor) const {
  const TfliteLayout::Tensor& found = layout_.tensors[tensor];
  if (found.type.is_known) return found.type.ByteCount();
  throw Error(absl::StrCat("the tensor ", Quoted(found.name),
                           " has a type or a size that is not supported."));
}

std::vector<int64_t> CompiledModel::RegionBytes(const NpuOperator& npu) const {
  std::vector<int64_t> bytes = {std::ssize(npu.constants), BytesOf(npu.scratch)};
  if (npu.fast_scratch) bytes.push_back(BytesOf(*npu.fast_scratch));
  if (!npu.has_io_regions) return bytes;
  bytes.resize(kInputRegion);
  bytes.insert(bytes.end(), {IoOffsetsOf(npu.inputs).back(), IoOffsetsOf(npu.outputs).back()});
  return bytes;
}

std::vector<int64_t> CompiledModel::IoOffsetsOf(const std::vector<size_t>& tensors) const {
  std::vector<int64_t> sizes;
  sizes.reserve(tensors.size());
  for (const size_t tensor : tensors) sizes.push_back(BytesOf(tensor));
  return IoOffsets(sizes);
}

// The plan's other offsets count from the start of some operator's region.
void CompiledModel::KeepOnlyScratchInArena() {
  std::ranges::fill(offsets_, std::nullopt);
  for (const std::optional<NpuOperator>& npu : npu_operators_) {
    if (!npu) continue;
    if (!npu->has_io_regions)
      throw Error("only some of its ethos-u operators have regions for inputs and outputs.");
    offsets_[npu->scratch] = 0;
    const std::vector<int64_t> bytes = RegionBytes(*npu);
    arena_bytes_ =
        std::max(arena_bytes_, bytes[kArenaRegion] + bytes[kInputRegion] + bytes[kOutputRegion]);
  }
}

void CompiledModel::ReadPlan() {
  const auto found = layout_.metadata.find(kPlanName);
  if (found == layout_.metadata.end()) {
    throw Error(absl::StrCat("it has no ", kPlanName,
                             " metadata, which says where the NPU finds its tensors."));
  }
  const int64_t words = std::ssize(found->second) / 4;
  const auto word = [&](int64_t k) {
    return ir::LoadElement(ir::kInt32, &found->second[4 * k], 0).integer;
  };
  const int64_t tensors = std::ssize(layout_.tensors);
  if (words < kPlanHeaderWords + tensors || word(2) < tensors ||
      word(2) > words - kPlanHeaderWords) {
    throw Error(
        absl::StrCat("its ", kPlanName, " metadata does not have an offset for each tensor."));
  }
  for (int64_t k = 0; k < tensors; ++k) {
    const int64_t offset = word(kPlanHeaderWords + k);
    if (offset < -1)
      throw Error(absl::StrCat("its ", kPlanName, " metadata has a negative offset."));
    const bool is_planned = offset != -1 && layout_.tensors[k].data.empty();
    offsets_.push_back(is_planned ? std::optional(offset) : std::nullopt);
  }
}

NpuOperator CompiledModel::ReadNpuOperator(const TfliteLayout::Operator& source) const {
  const std::vector<size_t>& inputs = source.inputs;
  if (inputs.size() < 4) {
    throw Error("an ethos-u operator lacks its payload, its constants or a scratch tensor.");
  }
  NpuOperator npu{layout_.tensors[inputs[0]].data, layout_.tensors[inputs[1]].data, inputs[2]};
  if (inputs[3] != npu.scratch) npu.fast_scratch = inputs[3];
  npu.inputs.assign(inputs.begin() + 4, inputs.end());
  npu.outputs = source.outputs;
  npu.has_io_regions = HasIoRegions(npu.payload);
  if (npu.has_io_regions) return npu;

  std::vector<size_t> in_arena = {npu.scratch};
  in_arena.insert(in_arena.end(), npu.inputs.begin(), npu.inputs.end());
  in_arena.insert(in_arena.end(), source.outputs.begin(), source.outputs.end());
  for (const size_t tensor : in_arena) {
    if (offsets_[tensor] && *offsets_[tensor] % 16 == 0) continue;
    if (tensor != npu.scratch && !layout_.tensors[tensor].data.empty()) continue;
    throw Error(absl::StrCat("the NPU uses the tensor ", Quoted(layout_.tensors[tensor].name),
                             ", but the memory plan does not put it at a multiple of 16 bytes."));
  }
  return npu;
}

}  // namespace regraft::backends::ethos_u
