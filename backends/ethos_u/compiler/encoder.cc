#include "backends/ethos_u/compiler/encoder.h"

#include <algorithm>
#include <bit>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/ethos_u/stream/command_set.h"
#include "backends/ethos_u/stream/geometry.h"
#include "engine/base/error.h"

namespace regraft::backends::ethos_u {

namespace {

template <typename Choice>
int64_t NumberAmong(std::span<const Choice> choices, const Choice& choice) {
  const auto found = std::ranges::find(choices, choice);
  if (found == choices.end())
    throw Error("the NPU lacks a rounding, an accumulator or a micro-block that was chosen.");
  return found - choices.begin();
}

// Collects the registers for each command that acts, and writes those that have changed before it.
class CommandWriter {
 public:
  explicit CommandWriter(const CommandSet& commands) : commands_(commands) {}

  void Set(Code code, int64_t parameter) {
    if (parameter < INT16_MIN || parameter > UINT16_MAX) Refuse(code, parameter);
    Wanted(code) = static_cast<uint16_t>(parameter);
  }

  void SetWide(Code code, int64_t value) {
    Set(code, value >> 32);
    Wanted(code) |= uint64_t{static_cast<uint32_t>(value)} << 16;
  }

  // A field that the product lacks can only be 0.
  template <typename Value>
  void Put(Field field, Value given, bool is_signed = false) {
    const auto value = static_cast<int64_t>(given);
    const FieldPlace* place = commands_.Find(field);
    if (place == nullptr && value != 0) throw Error("the NPU lacks a setting that was chosen.");
    if (place == nullptr) return;
    const int64_t least = is_signed ? -(int64_t{1} << (place->bits - 1)) : 0;
    if (value < least || value - least >= int64_t{1} << place->bits) Refuse(place->code, value);
    Wanted(place->code) |= static_cast<uint64_t>(value) << place->first_bit & place->mask();
  }

  void Flush() {
    for (const auto& [code, bits] : std::exchange(wanted_, {})) {
      const auto [entry, is_new] = registers_.try_emplace(code, bits);
      if (!is_new && std::exchange(entry->second, bits) == bits) continue;
      words_.push_back(CommandWord(code, static_cast<uint16_t>(bits)));
      if (HasSecondWord(code)) words_.push_back(static_cast<uint32_t>(bits >> 16));
    }
  }

  void Act(Code code, int parameter) {
    Flush();
    words_.push_back(CommandWord(code, static_cast<uint16_t>(parameter)));
  }

  void LoseInChain() {
    std::erase_if(registers_, [](const auto& entry) { return IsLostInChain(entry.first); });
  }

  std::vector<uint32_t> words() && { return std::move(words_); }

 private:
  uint64_t& Wanted(Code code) {
    const auto found = std::ranges::find(wanted_, code, &std::pair<Code, uint64_t>::first);
    return found != wanted_.end() ? found->second : wanted_.emplace_back(code, 0).second;
  }

  [[noreturn]] void Refuse(Code code, int64_t value) const {
    throw Error(absl::StrCat(std::string(commands_.NameOf(code)), " cannot hold ", value, "."));
  }

  const CommandSet& commands_;
  std::vector<std::pair<Code, uint64_t>> wanted_;
  std::map<Code, uint64_t> registers_;
  std::vector<uint32_t> words_;
};

class Encoder : CommandWriter {
 public:
  explicit Encoder(const Chip& chip)
      : CommandWriter(CommandSet::Of(chip.product())),
        chip_(chip),
        commands_(CommandSet::Of(chip.product())) {
    if (chip.product() == Product::kU65) Set(Code::kParallelMode, chip.cores - 1);
    Flush();
  }

  std::vector<uint32_t> Finish() && {
    Act(Code::kStop, kStopParameter);
    return std::move(*this).words();
  }

  void operator()(const Wait& wait) {
    Act(wait.queue == Wait::Queue::kDma ? Code::kDmaWait : Code::kKernelWait, wait.in_flight);
  }

  void operator()(const Dma& dma) {
    Put(Field::kSourceRegion, dma.source_region);
    SetWide(Code::kDma0Src, dma.source);
    Set(Code::kDma0DstRegion, dma.destination_region);
    SetWide(Code::kDma0Dst, dma.destination);
    SetWide(Code::kDma0Len, dma.bytes);
    // Vela sets this even for one row.
    if (chip_.is_u85()) Set(Code::kDma0Size0, dma.rows);
    if (dma.indexed == Dma::Indexed::kSource) SetGather(dma);
    Act(Code::kDmaStart, 0);
  }

  void operator()(const KernelOperation& operation) {
    const bool is_in_chain =
        operation.ofm.storage == Storage::kChained || geometry::ContinuesChain(operation);
    if (is_in_chain) LoseInChain();
    SetInputs(operation);
    SetOutput(operation);
    SetActivation(operation);
    SetBlock(operation);
    if (operation.command != Command::kElementwise) SetPadding(operation.window);
    if (geometry::HasWindow(operation)) SetWindow(operation);
    if (geometry::Convolves(operation)) SetWeights(operation);
    if (operation.command == Command::kElementwise) SetOperandScales(operation);
    if (operation.command == Command::kResize) {
      SetSampling(kRowFields, operation.row_sampling, operation.block.height);
      SetSampling(kColumnFields, operation.column_sampling, operation.block.width);
      Set(Code::kIfm2ZeroPoint, 0);
    }
    Act(static_cast<Code>(operation.command), ModeOf(operation));
    if (is_in_chain) LoseInChain();
  }

 private:
  static int ModeOf(const KernelOperation& operation) {
    if (operation.command == Command::kElementwise)
      return static_cast<int>(operation.elementwise_mode);
    if (operation.command == Command::kPool) return static_cast<int>(operation.pool_mode);
    if (operation.command == Command::kResize) return static_cast<int>(operation.resize_mode);
    return operation.has_weights_in_ifm2 ? 1 : 0;
  }

  // No other DMA of the compiler's has several rows.
  void SetGather(const Dma& dma) {
    Put(Field::kDmaAxesM1, dma.planes > 1 ? 2 : dma.rows > 1 ? 1 : 0);
    Put(Field::kIsSourceIndexed, true);
    Set(Code::kDma0IdxRegion, dma.index_region);
    SetWide(Code::kDma0Idx, dma.indices);
    Put(Field::kLargestIndex, dma.largest_index);
    SetWide(Code::kDma0SrcStride0, dma.source_strides.row);
    SetWide(Code::kDma0DstStride0, dma.destination_strides.row);
    if (dma.planes == 1) return;
    Set(Code::kDma0Size1, dma.planes);
    SetWide(Code::kDma0SrcStride1, dma.source_strides.plane);
    SetWide(Code::kDma0DstStride1, dma.destination_strides.plane);
    SetWide(Code::kDma0IdxSkip1, dma.index_gap);
  }

  void SetScale(const ScaleFields& fields, const Scale& scale) {
    Put(fields.multiplier, scale.multiplier);
    Put(fields.shift, scale.shift);
    Put(fields.headroom, scale.headroom);
  }

  void SetMap(const FeatureMapCodes& codes, const FeatureMap& map, bool is_scalar = false) {
    Set(codes.zero_point, map.zero_point);
    Put(codes.is_signed, map.is_signed);
    Put(codes.size, std::countr_zero<unsigned>(map.element_bytes));
    Put(codes.layout, map.layout);
    Put(codes.storage, is_scalar && chip_.is_u85() ? Storage::kNone : map.storage);
    if (is_scalar) return;
    Set(codes.region, map.region);
    if (map.storage == Storage::kChained) return;
    for (size_t tile = 0; tile < map.bases.size(); ++tile)
      SetWide(codes.bases[tile], map.bases[tile]);
    Set(codes.height0_m1, map.height0 - 1);
    Set(codes.height1_m1, map.height1 - 1);
    Set(codes.width0_m1, map.width0 - 1);
    SetWide(codes.stride_y, map.stride_y);
    SetWide(codes.stride_x, map.stride_x);
    SetWide(codes.stride_c, map.stride_c);
  }

  void SetBroadcast(Field field, const Broadcast& broadcast) {
    Put(field, (broadcast.height ? 1 : 0) | (broadcast.width ? 2 : 0) | (broadcast.depth ? 4 : 0));
  }

  // A U85 cannot swap its operands, but either of them can be repeated or be a scalar.
  void SetInputs(const KernelOperation& operation) {
    const bool swaps = chip_.is_u85() && operation.swaps_operands;
    SetMap(swaps ? kIfm2Codes : kIfmCodes, operation.ifm);
    if (geometry::UsesIfm2(operation))
      SetMap(swaps ? kIfmCodes : kIfm2Codes, operation.ifm2, operation.is_ifm2_scalar);
    if (!geometry::ContinuesChain(operation) && !(swaps && operation.is_ifm2_scalar))
      Set(Code::kIfmDepthM1,
          (swaps && operation.ifm2_broadcast.depth ? 1 : operation.ifm_depth) - 1);
    Set(Code::kIfmUpscale, static_cast<int>(operation.upscale));
    if (chip_.is_u85() ? operation.command != Command::kElementwise
                       : !geometry::HasTwoOperands(operation))
      return;
    SetBroadcast(swaps ? Field::kIfm2Broadcast : Field::kIfmBroadcast, operation.ifm_broadcast);
    SetBroadcast(swaps ? Field::kIfmBroadcast : Field::kIfm2Broadcast, operation.ifm2_broadcast);
    Put(swaps ? Field::kIfmIsScalar : Field::kIfm2IsScalar, operation.is_ifm2_scalar);
    if (operation.is_ifm2_scalar)
      Put(Field::kScalar, operation.ifm2_scalar, operation.ifm2.is_signed);
    if (chip_.is_u85()) return;
    Put(Field::kSwapsOperands, operation.swaps_operands);
    Set(Code::kIfm2IbStart, operation.ifm2_buffer_start);
  }

  // A U55 reverses an axis by starting at its end, with a negative stride.
  static FeatureMap SteppingBack(const KernelOperation& operation) {
    FeatureMap map = operation.ofm;
    const bool is_height = operation.reversal == Reversal::kHeight;
    int64_t& stride = is_height ? map.stride_y : map.stride_x;
    map.bases[0] += stride * ((is_height ? map.height0 : map.width0) - 1);
    stride = -stride;
    return map;
  }

  void SetOutput(const KernelOperation& operation) {
    const bool steps_back = !chip_.is_u85() && operation.reversal != Reversal::kNone;
    SetMap(kOfmCodes, steps_back ? SteppingBack(operation) : operation.ofm);
    Put(Field::kUsesOfmScale, operation.uses_ofm_scale);
    Put(Field::kRounding, NumberAmong(commands_.roundings, operation.rounding));
    Put(Field::kTransposition, operation.transposition);
    if (!steps_back) Put(Field::kReversal, operation.reversal);
    Set(Code::kOfmHeightM1, operation.ofm_shape.height - 1);
    Set(Code::kOfmWidthM1, operation.ofm_shape.width - 1);
    Set(Code::kOfmDepthM1, operation.ofm_shape.depth - 1);
    // Vela sets it for every elementwise mode, so one that is not scaled may still read it.
    if (operation.uses_ofm_scale || operation.command == Command::kElementwise || chip_.is_u85())
      SetScale(kOfmScaleFields, operation.ofm_scale);
  }

  void SetActivation(const KernelOperation& operation) {
    Set(Code::kActivationMin, operation.activation_min);
    Set(Code::kActivationMax, operation.activation_max);
    Put(Field::kSkipsClamp, operation.skips_clamp);
    if (!chip_.is_u85()) {
      const bool is_table = operation.activation == Activation::kTable;
      Put(Field::kFunction,
          is_table ? operation.table_index : static_cast<int>(operation.activation));
      Put(Field::kUsesTable, is_table);
      Put(Field::kTableRange, operation.table_range);
    } else if (operation.activation != Activation::kClampOnly) {
      const auto* function = std::ranges::find_if(kTableFunctions, [&](const TableFunction& each) {
        return each.activation == operation.activation && each.range == operation.table_range &&
               each.output_bytes == operation.ofm.element_bytes &&
               each.is_signed == operation.ofm.is_signed;
      });
      if (function == kTableFunctions.end()) throw Error("the NPU has no table for this type.");
      Put(Field::kFunction, function->number);
      Put(Field::kTableIndex,
          geometry::TableOffset(operation) / geometry::TableBytes(operation, chip_));
    }
  }

  void SetBlock(const KernelOperation& operation) {
    Set(Code::kOfmBlkHeightM1, operation.block.height - 1);
    Set(Code::kOfmBlkWidthM1, operation.block.width - 1);
    Set(Code::kOfmBlkDepthM1, operation.block.depth - 1);
    Put(Field::kAccumulator, NumberAmong(commands_.accumulators, operation.accumulator));
    Put(Field::kBlockDependency, operation.block_dependency);
    if (chip_.is_u85()) {
      Put(Field::kMicroBlock, NumberAmong<Shape>(kMicroBlockAreas, {operation.micro_block.height,
                                                                    operation.micro_block.width}));
    } else {
      Set(Code::kIfmIbEnd, operation.ifm_buffer_end);
      Set(Code::kAbStart, operation.accumulator_start);
    }
  }

  void SetPadding(const Window& window) {
    Set(Code::kIfmPadTop, window.pad_top);
    Set(Code::kIfmPadLeft, window.pad_left);
    Set(Code::kIfmPadBottom, window.pad_bottom);
    Set(Code::kIfmPadRight, window.pad_right);
  }

  void SetWindow(const KernelOperation& operation) {
    const Window& window = operation.window;
    Set(Code::kKernelHeightM1, window.height - 1);
    Set(Code::kKernelWidthM1, window.width - 1);
    Put(Field::kStrideXLow, (window.stride_x - 1) % 2);
    Put(Field::kStrideXHigh, (window.stride_x - 1) / 2);
    Put(Field::kStrideYLow, (window.stride_y - 1) % 2);
    Put(Field::kStrideYHigh, (window.stride_y - 1) / 2);
    Put(Field::kDilationX, window.dilation_x - 1);
    Put(Field::kDilationY, window.dilation_y - 1);
    Put(Field::kIsPartKernelFirst, operation.is_part_kernel_first);
  }

  void SetStream(const StreamCodes& codes, const Stream& stream) {
    if (stream.bytes > 0 || !chip_.is_u85()) SetWide(codes.base, stream.base);
    SetWide(codes.length, stream.bytes);
  }

  void SetWeights(const KernelOperation& operation) {
    Put(Field::kHasFastWeights, operation.has_fast_weights);
    Put(Field::kHasSparseWeights, operation.has_sparse_weights);
    if (operation.has_weights_in_ifm2) return;
    Set(Code::kWeightRegion, operation.weight_region);
    Set(Code::kScaleRegion, operation.record_region);
    for (int k = 0; k < chip_.weight_decoders; ++k)
      SetStream(kWeightCodes[k], operation.weights[k]);
    for (int core = 0; core < chip_.cores; ++core)
      SetStream(kRecordCodes[core], operation.records[core]);
  }

  void SetSampling(const SamplingFields& fields, const Sampling& sampling, int64_t block) {
    const int64_t block_step = (block - 1) * sampling.step;
    Set(fields.inputs_m1, sampling.inputs - 1);
    Put(fields.parts_m1, sampling.parts - 1);
    Put(fields.offset, sampling.offset, true);
    Put(fields.step, sampling.step / sampling.parts);
    Put(fields.step_parts, sampling.step % sampling.parts);
    Put(fields.block_step, block_step / sampling.parts);
    Put(fields.block_step_parts, block_step % sampling.parts);
  }

  void SetOperandScales(const KernelOperation& operation) {
    const bool is_sum = operation.elementwise_mode == ElementwiseMode::kAdd ||
                        operation.elementwise_mode == ElementwiseMode::kSub;
    if (!chip_.is_u85() && !is_sum) return;
    const int64_t rounding = NumberAmong(commands_.roundings, operation.operand_rounding);
    if (!chip_.is_u85()) Put(Field::kOperandScaling, operation.operand_scaling);
    SetScale(kOpaScaleFields, operation.opa_scale);
    Put(Field::kOpaRounding, rounding);
    if (!geometry::ScalesSecondOperand(operation)) return;
    SetScale(kOpbScaleFields, operation.opb_scale);
    if (chip_.is_u85()) Put(Field::kOpbRounding, rounding);
  }

  const Chip& chip_;
  const CommandSet& commands_;
};

}  // namespace

std::vector<uint32_t> Encode(const std::vector<Operation>& operations, const Chip& chip) {
  Encoder encoder(chip);
  for (const Operation& operation : operations) std::visit(encoder, operation);
  return std::move(encoder).Finish();
}

}  // namespace regraft::backends::ethos_u
