#include "backends/ethos_u/compiler/blocks.h"

#include <algorithm>
#include <set>

#include "backends/ethos_u/stream/buffers.h"
#include "backends/ethos_u/stream/geometry.h"
#include "backends/memory/rounding.h"

namespace regraft::backends::ethos_u {
namespace {

constexpr int64_t kOutputBanks = 2;
constexpr int64_t kTableBanks = 2;
constexpr int64_t kLargestSubKernel = 8;

// What a block is a multiple of. Upscaled rows and columns come in pairs.
Shape BlockGranule(const KernelOperation& operation, const Shape& micro, const Chip& chip) {
  if (!chip.is_u85()) return operation.upscale == Upscale::kNone ? micro : Shape{2, 2, micro.depth};
  if (operation.command == Command::kResize)
    return {1, std::min(micro.width, WidestResizeBlock(operation, chip)), kBrickDepth};
  Shape granule = {micro.height, micro.width, std::max(micro.depth, kBrickDepth)};
  if (operation.command == Command::kElementwise) granule.depth = kBrickDepth;
  int64_t& stored_channels = granule.*StoredBlockLimits(operation, chip).channels;
  if (operation.ofm.layout == Layout::kNhcwb16)
    stored_channels = std::max(stored_channels, kBrickDepth);
  return granule;
}

// For each count of blocks along an axis, the smallest block that gives it.
std::set<int64_t> EvenCuts(int64_t size, int64_t granule, int64_t largest) {
  std::set<int64_t> cuts;
  for (int64_t most = granule; most <= largest; most += granule) {
    cuts.insert(RoundUp(DivideUp(size, DivideUp(size, most)), granule));
  }
  return cuts;
}

// Each buffer is double.
int64_t Banks(int64_t bytes, int64_t granule) {
  return RoundUp(2 * DivideUp(bytes, kBankBytes), granule);
}

int64_t InputBanks(const KernelOperation& operation, const Chip& chip) {
  const auto side = [&](int64_t outputs, int64_t stride, int64_t kernel, int64_t micro) {
    int64_t size = (outputs - 1) * stride + std::min(kernel, kLargestSubKernel);
    if (operation.upscale == Upscale::kNearest) ++size;
    return RoundUp(operation.upscale == Upscale::kNone ? size : DivideUp(size, 2), micro);
  };
  const Window& window = operation.window;
  const int bytes = operation.ifm.element_bytes;
  return Banks(
      side(operation.block.height, window.stride_y, window.height, chip.micro_block.height) *
          side(operation.block.width, window.stride_x, window.width, chip.micro_block.width) *
          RoundUp(geometry::IfmBlockDepth(operation, chip) * bytes, 8),
      bytes == 4 ? chip.granules.ifm_32_bit : chip.granules.ifm);
}

int64_t AccumulatorBanks(const KernelOperation& operation, const Chip& chip) {
  const bool is_one_row = operation.ofm_shape.height == 1 && operation.window.height == 1 &&
                          chip.micro_block.height == 2;
  const Shape& block = operation.block;
  const int64_t sums = (is_one_row ? 1 : block.height) * block.width * RoundUp(block.depth, 8);
  return operation.accumulator == Accumulator::kInt40
             ? Banks(5 * sums, chip.granules.accumulator_40_bit)
             : Banks(4 * sums, chip.granules.accumulator_32_bit);
}

// Vela keeps a row of the block within the output buffer, and what is repeated within a slot.
bool FitsElementwise(const KernelOperation& operation, const Chip& chip) {
  const Shape& block = operation.block;
  const auto bricks = [&](const Broadcast& broadcast) -> int64_t {
    if (broadcast.depth) return block.height * block.width;
    if (!broadcast.height) return 0;
    return operation.micro_block.height * block.width * block.depth / kBrickDepth;
  };
  const int64_t bytes = std::max(operation.ifm.element_bytes, operation.ofm.element_bytes);
  const bool may_be_long = operation.ifm2_broadcast.depth && !operation.ifm_broadcast.any();
  return (may_be_long || block.width * block.depth * bytes <= chip.buffers.output) &&
         std::max(bricks(operation.ifm_broadcast), bricks(operation.ifm2_broadcast)) <=
             BricksInSlot(operation, chip);
}

// As Vela does, it leaves room to fetch ahead: a convolution's next block, or a row for the others.
bool FitsU85(const KernelOperation& operation, const Shape& granule, const Chip& chip) {
  if (operation.command == Command::kResize) return true;
  if (operation.command == Command::kElementwise) return FitsElementwise(operation, chip);
  const Shape& block = operation.block;
  const bool is_doubled = operation.command == Command::kConv;
  const bool is_least = block.height == granule.height && block.width == granule.width;
  const Shape ahead = {is_doubled ? block.height : granule.height, block.width, block.depth};
  return InputBufferBytes(operation, block, chip) +
                 (is_doubled && is_least ? 0 : InputBufferBytes(operation, ahead, chip)) <=
             chip.buffers.input &&
         (is_doubled ? 2 : 1) * AccumulatorBytes(operation, block) <= chip.buffers.accumulator;
}

void AddTilings(const KernelOperation& operation, const Shape& micro, const Chip& chip,
                std::vector<Tiling>& tilings) {
  const Shape granule = BlockGranule(operation, micro, chip);
  const Shape largest = operation.command == Command::kResize
                            ? Shape{1, WidestResizeBlock(operation, chip), kBrickDepth}
                            : StoredBlockLimits(operation, chip).largest;
  const Shape& output = operation.ofm_shape;
  const std::set<int64_t> widths = EvenCuts(output.width, granule.width, largest.width);
  const std::set<int64_t> depths =
      EvenCuts(output.depth, std::max(granule.depth, kBrickDepth), largest.depth);
  for (const int64_t height : EvenCuts(output.height, granule.height, largest.height)) {
    for (const int64_t width : widths) {
      for (const int64_t depth : depths) tilings.push_back({{height, width, depth}, micro});
    }
  }
}

}  // namespace

std::vector<Tiling> CandidateTilings(const KernelOperation& operation, const Chip& chip) {
  std::vector<Tiling> tilings;
  if (!chip.is_u85()) AddTilings(operation, chip.micro_block, chip, tilings);
  for (const MicroBlock& micro : chip.micro_blocks) {
    if (CanServe(micro, operation)) AddTilings(operation, micro.shape, chip, tilings);
  }
  return tilings;
}

bool SetTiling(const Tiling& tiling, const Chip& chip, KernelOperation& operation) {
  const auto& [block, micro] = tiling;
  const Shape granule = BlockGranule(operation, micro, chip);
  operation.micro_block = micro;
  operation.block = {std::min(block.height, RoundUp(operation.ofm_shape.height, granule.height)),
                     std::min(block.width, RoundUp(operation.ofm_shape.width, granule.width)),
                     std::min(block.depth, RoundUp(operation.ofm_shape.depth, granule.depth))};
  if (chip.is_u85()) return FitsU85(operation, granule, chip);
  const bool spares_tables =
      !chip.shares_table_banks() || operation.activation == Activation::kTable;
  const int64_t top = chip.banks - (spares_tables ? kTableBanks : 0);
  const int64_t input_banks = InputBanks(operation, chip);
  if (operation.command != Command::kElementwise) {
    operation.ifm_buffer_end = kOutputBanks + input_banks;
    operation.accumulator_start = top - AccumulatorBanks(operation, chip);
    return operation.ifm_buffer_end <= operation.accumulator_start;
  }
  operation.ifm_buffer_end = operation.accumulator_start = top;
  operation.ifm2_buffer_start = kOutputBanks + input_banks;
  const int buffers = geometry::ReadsIfm2(operation) ? 2 : 1;
  return kOutputBanks + buffers * input_banks <= top;
}

}  // namespace regraft::backends::ethos_u
