#include "backends/ethos_u/stream/geometry.h"

#include <algorithm>

#include "backends/memory/rounding.h"

namespace regraft::backends::ethos_u::geometry {
namespace {

int64_t UpscaleFactor(const KernelOperation& operation) {
  return operation.upscale == Upscale::kNone ? 1 : 2;
}

Box Repeated(const Broadcast& broadcast, const Box& outputs) {
  constexpr Interval kFirst = {0, 1};
  return {broadcast.height ? kFirst : outputs.rows, broadcast.width ? kFirst : outputs.columns,
          broadcast.depth ? kFirst : outputs.channels};
}

}  // namespace

Interval Axis::InputsOf(const Interval& some_outputs) const {
  const int64_t begin = std::max<int64_t>(some_outputs.begin * stride - pad_before, 0);
  const int64_t end =
      std::min((some_outputs.end - 1) * stride + extent - pad_before, upscaled_inputs());
  if (end <= begin) return {};
  return {begin / upscale, DivideUp(end, upscale)};
}

Axis Rows(const KernelOperation& operation) {
  if (!HasWindow(operation)) return {operation.ofm_shape.height};
  const Window& window = operation.window;
  return {operation.ofm_shape.height, window.height,  window.stride_y,
          window.dilation_y,          window.pad_top, window.pad_bottom,
          UpscaleFactor(operation)};
}

Axis Columns(const KernelOperation& operation) {
  if (!HasWindow(operation)) return {operation.ofm_shape.width};
  const Window& window = operation.window;
  return {operation.ofm_shape.width, window.width,     window.stride_x,         window.dilation_x,
          window.pad_left,           window.pad_right, UpscaleFactor(operation)};
}

bool HasWindow(const KernelOperation& operation) {
  return Convolves(operation) || operation.command == Command::kPool;
}

bool Convolves(const KernelOperation& operation) {
  return operation.command == Command::kConv || operation.command == Command::kDepthwise;
}

bool HasWeights(const KernelOperation& operation) {
  return Convolves(operation) && !operation.has_weights_in_ifm2;
}

bool IsPool(const KernelOperation& operation, PoolMode mode) {
  return operation.command == Command::kPool && operation.pool_mode == mode;
}

bool IsElementwise(const KernelOperation& operation, ElementwiseMode mode) {
  return operation.command == Command::kElementwise && operation.elementwise_mode == mode;
}

bool SumsChannels(const KernelOperation& operation) {
  return operation.command == Command::kConv || IsPool(operation, PoolMode::kReduceSum);
}

bool IsPointwise(const KernelOperation& operation) {
  const Window& window = operation.window;
  return operation.command == Command::kElementwise ||
         (operation.command == Command::kPool && !SumsChannels(operation) &&
          operation.upscale == Upscale::kNone &&
          window.height * window.width * window.stride_y * window.stride_x == 1);
}

bool HasTwoOperands(const KernelOperation& operation) {
  const ElementwiseMode mode = operation.elementwise_mode;
  return operation.command == Command::kElementwise && mode != ElementwiseMode::kLeakyRelu &&
         mode != ElementwiseMode::kAbs && mode != ElementwiseMode::kClz &&
         mode != ElementwiseMode::kNot;
}

bool ScalesSecondOperand(const KernelOperation& operation) {
  return HasTwoOperands(operation) || IsElementwise(operation, ElementwiseMode::kLeakyRelu);
}

bool UsesIfm2(const KernelOperation& operation) {
  return HasTwoOperands(operation) || operation.has_weights_in_ifm2 ||
         operation.accumulator_input == AccumulatorInput::kIfm2;
}

bool ReadsIfm(const KernelOperation& operation) {
  return operation.ifm.storage == Storage::kMemory && !IsPool(operation, PoolMode::kNone);
}

bool ReadsIfm2(const KernelOperation& operation) {
  return UsesIfm2(operation) && !operation.is_ifm2_scalar &&
         operation.ifm2.storage == Storage::kMemory;
}

bool WritesOfm(const KernelOperation& operation) {
  return operation.ofm.storage == Storage::kMemory;
}

bool ContinuesChain(const KernelOperation& operation) {
  return operation.ifm.storage == Storage::kChained || operation.ifm2.storage == Storage::kChained;
}

bool Rearranges(const KernelOperation& operation) {
  return operation.transposition != Transposition::kHwc || operation.reversal != Reversal::kNone;
}

bool IsPadded(const Window& window) {
  return window.pad_top + window.pad_left + window.pad_bottom + window.pad_right > 0;
}

Interval InputsOf(const Sampling& sampling, const Interval& outputs) {
  // The offset may be negative, by up to a pixel.
  const auto pixel = [&](int64_t output, int64_t more) {
    const int64_t below =
        (sampling.parts + sampling.offset + output * sampling.step) / sampling.parts - 1;
    return std::clamp<int64_t>(below + more, 0, sampling.inputs - 1);
  };
  return {pixel(outputs.begin, 0), pixel(outputs.end - 1, 1) + 1};
}

std::array<int, 3> StoredAxes(Transposition transposition) {
  constexpr std::array<std::array<int, 3>, 8> kAxes = {
      {{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {1, 2, 0}, {}, {}, {2, 0, 1}, {2, 1, 0}}};
  return kAxes[static_cast<size_t>(transposition)];
}

Box StoredBox(const KernelOperation& operation, const Box& outputs) {
  std::array spans = {outputs.rows, outputs.columns, outputs.channels};
  if (operation.reversal != Reversal::kNone) {
    const size_t axis = static_cast<size_t>(operation.reversal) - 1;
    const Shape& shape = operation.ofm_shape;
    const int64_t size = std::array{shape.height, shape.width, shape.depth}[axis];
    spans[axis] = {size - spans[axis].end, size - spans[axis].begin};
  }
  const std::array<int, 3> axes = StoredAxes(operation.transposition);
  return {spans[axes[0]], spans[axes[1]], spans[axes[2]]};
}

Shape StoredShape(const KernelOperation& operation) {
  return ShapeOf(StoredBox(operation, Whole(operation.ofm_shape)));
}

Box IfmBox(const KernelOperation& operation, const Box& outputs) {
  if (operation.command == Command::kElementwise) return Repeated(operation.ifm_broadcast, outputs);
  if (operation.command == Command::kResize) {
    return {InputsOf(operation.row_sampling, outputs.rows),
            InputsOf(operation.column_sampling, outputs.columns), outputs.channels};
  }
  return {Rows(operation).InputsOf(outputs.rows), Columns(operation).InputsOf(outputs.columns),
          SumsChannels(operation) ? Interval{0, operation.ifm_depth} : outputs.channels};
}

Box Ifm2Box(const KernelOperation& operation, const Box& outputs) {
  if (operation.has_weights_in_ifm2) return {{0, 1}, outputs.channels, {0, operation.ifm_depth}};
  return Repeated(operation.ifm2_broadcast, outputs);
}

Shape IfmShape(const KernelOperation& operation) {
  return ShapeOf(IfmBox(operation, Whole(operation.ofm_shape)));
}

Shape Ifm2Shape(const KernelOperation& operation) {
  return ShapeOf(Ifm2Box(operation, Whole(operation.ofm_shape)));
}

int64_t LeastTaps(const KernelOperation& operation) {
  return !operation.is_part_kernel_first ? 1 : operation.has_sparse_weights ? 4 : 2;
}

RecordForm RecordFormOf(const KernelOperation& operation, const Chip& chip) {
  if (!chip.is_u85()) return {5, 4, 32};
  return operation.accumulator == Accumulator::kInt48 ? RecordForm{6, 2, 15} : RecordForm{4, 4, 31};
}

int64_t WeightBytes(const KernelOperation& operation) {
  int64_t bytes = 0;
  for (const Stream& stream : operation.weights) bytes += stream.bytes;
  return bytes;
}

int64_t RecordCount(const KernelOperation& operation, const Chip& chip, int core) {
  const int64_t channels = operation.ofm_shape.depth;
  if (chip.is_u85()) return RoundUp(channels, std::max(operation.micro_block.depth, kBrickDepth));
  return (channels + chip.cores - 1 - core) / chip.cores;
}

int64_t IfmBlockDepth(const KernelOperation& operation, const Chip& chip) {
  if (!SumsChannels(operation)) return operation.block.depth;
  if (chip.is_u85()) {
    const bool is_sparse = operation.has_sparse_weights;
    const bool is_pointwise_block = chip.macs <= 256 && operation.micro_block.depth == 16;
    if (operation.is_part_kernel_first) return 16;
    if (operation.ifm.element_bytes == 4 || (is_pointwise_block && !is_sparse)) return 32;
    return is_sparse && operation.ifm.element_bytes == 1 ? 128 : 64;
  }
  if (operation.ifm.element_bytes == 2)
    return RoundUp(std::min<int64_t>(operation.ifm_depth, 16), 4);
  return RoundUp(std::min<int64_t>(operation.ifm_depth, operation.is_part_kernel_first ? 16 : 32),
                 8);
}

int64_t AddressOf(const FeatureMap& map, int64_t y, int64_t x, int64_t channel) {
  const bool is_right = x >= map.width0;
  const int64_t upper_rows = is_right ? map.height1 : map.height0;
  const bool is_lower = y >= upper_rows;
  if (is_right) x -= map.width0;
  if (is_lower) y -= upper_rows;
  const int64_t row = map.bases[(is_lower ? 2 : 0) + (is_right ? 1 : 0)] + y * map.stride_y;
  if (map.layout == Layout::kNhwc) return row + x * map.stride_x + channel * map.element_bytes;
  return row + channel / kBrickDepth * map.stride_c +
         (x * kBrickDepth + channel % kBrickDepth) * map.element_bytes;
}

int64_t TableBytes(const KernelOperation& operation, const Chip& chip) {
  if (operation.activation == Activation::kClampOnly) return 0;
  if (operation.activation != Activation::kTable) return chip.is_u85() ? kTableAreaBytes : 0;
  return operation.ofm.element_bytes == 2 ? 2048 : 256 * operation.ofm.element_bytes;
}

}  // namespace regraft::backends::ethos_u::geometry
