#include "backends/ethos_u/compiler/weights.h"

#include <algorithm>
#include <cstdlib>

#include "backends/ethos_u/compiler/node_layers.h"
#include "backends/ethos_u/compiler/weight_encoder.h"
#include "backends/ethos_u/stream/buffers.h"
#include "backends/ethos_u/stream/weight_order.h"
#include "backends/memory/rounding.h"

namespace regraft::backends::ethos_u {

namespace {

// Lists one stream's weights in the hardware's order, with zeros where a group is not full.
std::vector<int16_t> OrderedWeights(const Layer& layer, int64_t first_channel,
                                    const KernelOperation& operation, const Chip& chip,
                                    int stream) {
  const ir::Tensor& weights = *layer.node->inputs[1]->constant;
  const int64_t zero_point = Get<int64_t>(*layer.node, "w_zero_point");
  const int64_t taps = weights.type().shape[1].size * weights.type().shape[2].size;
  const int64_t depth = layer.ifm.shape.depth;
  std::vector<int16_t> ordered;
  ForEachWeightRun(operation, chip, stream, [&](const WeightRun& run) {
    const int64_t channel = first_channel + run.output;
    const int64_t first = operation.command == Command::kDepthwise
                              ? run.tap * depth + channel
                              : (channel * taps + run.tap) * depth + run.input;
    for (int64_t k = 0; k < run.count; ++k)
      ordered.push_back(static_cast<int16_t>(weights.At(first + k).integer - zero_point));
    ordered.resize(ordered.size() + run.fill);
  });
  return ordered;
}

std::string Records(const ir::Node& node, int64_t first_channel, const KernelOperation& operation,
                    const Chip& chip, int core) {
  const geometry::RecordForm form = geometry::RecordFormOf(operation, chip);
  std::string records;
  for (int64_t k = core; k < operation.ofm_shape.depth; k += chip.cores) {
    const size_t start = records.size();
    for (const auto& [input, bytes] :
         {std::pair{2, form.bias_bytes}, {3, form.multiplier_bytes}, {4, 1}}) {
      const int64_t value = node.inputs[input]->constant->At(first_channel + k).integer;
      for (int byte = 0; byte < bytes; ++byte) records += static_cast<char>(value >> (8 * byte));
    }
    records.resize(start + geometry::kRecordBytes);
  }
  records.resize(
      RoundUp(geometry::RecordCount(operation, chip, core) * geometry::kRecordBytes, 16));
  return records;
}

// The taps of a kernel, with those of each sub-kernel rounded up to a multiple of `unit`.
int64_t PaddedTaps(const KernelOperation& operation, int64_t unit) {
  const geometry::Axis rows = geometry::Rows(operation);
  const geometry::Axis columns = geometry::Columns(operation);
  const int64_t height = kSubKernelExtent / rows.dilation;
  const int64_t width = kSubKernelExtent / columns.dilation;
  int64_t taps = 0;
  for (int64_t top = 0; top < rows.taps(); top += height) {
    for (int64_t left = 0; left < columns.taps(); left += width)
      taps += RoundUp(std::min(height, rows.taps() - top) * std::min(width, columns.taps() - left),
                      unit);
  }
  return taps;
}

// Depth-first order holds four times the channels, which may leave no room for two blocks.
bool HasRoom(KernelOperation operation, const Chip& chip) {
  return std::ranges::any_of(chip.micro_blocks, [&](const MicroBlock& micro) {
    operation.micro_block = micro.shape;
    return CanServe(micro, operation) &&
           2 * InputBufferBytes(operation, micro.shape, chip) <= chip.buffers.input;
  });
}

// Whether each four input channels have two weights of 0, and none that needs more than a byte.
bool IsSparse(const Layer& layer) {
  const ir::Tensor& weights = *layer.node->inputs[1]->constant;
  const int64_t zero_point = Get<int64_t>(*layer.node, "w_zero_point");
  int count = 0;
  for (int64_t k = 0; k < weights.size(); ++k) {
    const int64_t weight = weights.At(k).integer - zero_point;
    if (k % layer.ifm.shape.depth % 4 == 0) count = 0;
    if (std::abs(weight) > 127 || (weight != 0 && ++count > 2)) return false;
  }
  return true;
}

void ChooseU85Order(const Chip& chip, Layer& layer) {
  KernelOperation operation = layer.operation;
  operation.ifm.element_bytes = layer.ifm.dtype.bytes();
  operation.ifm_depth = layer.ifm.shape.depth;
  const int64_t taps = PaddedTaps(operation, 1);
  int64_t least = INT64_MAX;
  for (const bool is_sparse : {false, true}) {
    if (is_sparse && !IsSparse(layer)) return;
    for (const bool is_part_kernel_first : {false, true}) {
      operation.has_sparse_weights = is_sparse;
      operation.is_part_kernel_first = is_part_kernel_first;
      const int64_t time = std::max(taps, geometry::LeastTaps(operation)) *
                           RoundUp(operation.ifm_depth, geometry::IfmBlockDepth(operation, chip)) /
                           (is_sparse ? 2 : 1);
      if (time >= least || (!is_part_kernel_first && !HasRoom(operation, chip))) continue;
      least = time;
      layer.operation.has_sparse_weights = is_sparse;
      layer.operation.is_part_kernel_first = is_part_kernel_first;
    }
  }
}

}  // namespace

void ChooseWeightOrder(const Chip& chip, Layer& layer) {
  if (chip.is_u85()) return ChooseU85Order(chip, layer);
  const int64_t depth = layer.ifm.shape.depth;
  const int64_t bytes = layer.ifm.dtype.bytes();
  layer.operation.is_part_kernel_first =
      PaddedTaps(layer.operation, 4 / bytes) * RoundUp(depth, 8) <=
      PaddedTaps(layer.operation, 1) * RoundUp(depth, 32 / bytes);
}

bool SharesWeights(const Layer& layer) {
  constexpr int64_t kLeastWorthSharing = 256;
  if (!layer.has_weights()) return false;
  const ir::Value& weights = *layer.node->inputs[1];
  return weights.uses.size() > 1 && weights.constant->size() >= kLeastWorthSharing;
}

const PackedWeights& WeightPacker::Pack(const Layer& layer, int64_t first_channel,
                                        const KernelOperation& operation) {
  const Window& window = operation.window;
  Key key = {{layer.node->inputs.begin() + 1, layer.node->inputs.end()},
             {static_cast<int64_t>(operation.command), Get<int64_t>(*layer.node, "w_zero_point"),
              layer.ifm.dtype.bytes(), window.dilation_y, window.dilation_x, window.stride_y,
              window.stride_x, operation.is_part_kernel_first, operation.has_sparse_weights,
              static_cast<int64_t>(operation.accumulator), first_channel, operation.ofm_shape.depth,
              operation.block.depth, operation.micro_block.depth, operation.has_fast_weights}};
  const auto [entry, is_new] = packed_.try_emplace(key);
  PackedWeights& packed = entry->second;
  if (!is_new) return packed;
  key.first.resize(1);
  std::vector<std::string>& streams = streams_[key];
  const auto encode = operation.has_fast_weights ? EncodeFastWeights : EncodeWeights;
  for (int k = static_cast<int>(streams.size()); k < chip_.weight_decoders; ++k)
    streams.push_back(encode(OrderedWeights(layer, first_channel, operation, chip_, k)));
  const auto append = [&](const std::string& bytes) {
    packed.bytes += bytes;
    return Stream{std::ssize(packed.bytes) - std::ssize(bytes), std::ssize(bytes)};
  };
  for (int core = 0; core < chip_.cores; ++core)
    packed.records[core] = append(Records(*layer.node, first_channel, operation, chip_, core));
  std::ranges::transform(streams, packed.weights.begin(), append);
  return packed;
}

void WeightPacker::NoteBlock(const Layer& layer, const Tiling& tiling) {
  if (SharesWeights(layer)) first_blocks_.try_emplace(layer.node->inputs[1], tiling);
}

bool WeightPacker::KeepsOrder(const Layer& layer, const Tiling& tiling) const {
  if (!SharesWeights(layer)) return true;
  const auto first = first_blocks_.find(layer.node->inputs[1]);
  return first == first_blocks_.end() ||
         (first->second.block.depth == tiling.block.depth &&
          first->second.micro_block.depth == tiling.micro_block.depth);
}

}  // namespace regraft::backends::ethos_u
