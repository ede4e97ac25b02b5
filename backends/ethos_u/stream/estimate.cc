// The cost of one operation. It takes as long as the slowest of the multipliers, the output stage
// and the two memory ports, plus the time to fill and drain the pipeline.

#include "backends/ethos_u/stream/estimate.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "backends/ethos_u/stream/geometry.h"
#include "backends/memory/rounding.h"

namespace regraft::backends::ethos_u {
namespace {

using geometry::Axis;

constexpr double kCyclesToStart = 16;
// The weight decoder needs this long for what the multipliers use on one micro-block in a cycle.
constexpr int64_t kDecodeCycles = 8;

// Products of sizes are doubles, since a stream can ask for more than 64 bits hold.
int64_t Whole(double count) { return std::llround(std::min(count, 1e11)); }

// Stretches of consecutive bytes.
struct Runs {
  double count;
  int64_t bytes_each;
  // What each costs beyond that, in bytes.
  int64_t waste = 0;
};

// Adds up what passes through the two ports.
class Ports {
 public:
  Ports(const Chip& chip, MemoryMode mode) : chip_(chip), mode_(mode) {}

  const MemoryTiming& MemoryOf(int region) const {
    return IsSram(region) ? chip_.sram : chip_.external;
  }

  // These return the cycles.
  double Read(Reader reader, int region, const Runs& runs) {
    if (chip_.is_u85()) {
      // A reader waits for the latency each time that it has asked for most of its buffer.
      const auto k = static_cast<size_t>(reader);
      const MemoryTiming& memory = MemoryOf(region);
      waiting_[k] += runs.count * runs.bytes_each * memory.latency_cycles /
                     (0.8 * std::min<double>(chip_.bytes_in_flight[k], memory.bytes_in_flight));
    }
    return Move(region, runs,
                IsSram(region) ? cost_.traffic.sram_read : cost_.traffic.external_read);
  }
  double Write(int region, const Runs& runs) {
    return Move(region, runs,
                IsSram(region) ? cost_.traffic.sram_written : cost_.traffic.external_written);
  }

  Cost Finish(double busy_cycles, double idle_cycles) {
    const double ports = static_cast<double>(std::max(cost_.sram_cycles, cost_.external_cycles));
    cost_.cycles = Whole(std::max({busy_cycles, ports, std::ranges::max(waiting_)}) + idle_cycles);
    return cost_;
  }

 private:
  bool IsSram(int region) const {
    if (mode_ == MemoryMode::kDedicatedSram) return region == kFastRegion;
    return mode_ == MemoryMode::kSramOnly || region != kConstantRegion;
  }

  double Move(int region, const Runs& runs, int64_t& bytes) {
    const MemoryTiming& memory = MemoryOf(region);
    const double cycles = runs.count *
                          RoundUp(runs.bytes_each + runs.waste, memory.transfer_bytes) /
                          memory.bytes_per_cycle;
    bytes += Whole(runs.count * runs.bytes_each);
    (IsSram(region) ? cost_.sram_cycles : cost_.external_cycles) += Whole(cycles);
    return cycles;
  }

  const Chip& chip_;
  MemoryMode mode_;
  Cost cost_;
  std::array<double, 6> waiting_ = {};
};

// Sums `cost(size)` over the pieces of `total`, of which only the last may be less than `piece`.
template <typename PieceCost>
double SumOverPieces(int64_t total, int64_t piece, const PieceCost& cost) {
  const int64_t whole_pieces = total / piece;
  const double rest = total % piece == 0 ? 0 : cost(total % piece);
  return whole_pieces == 0 ? rest : rest + static_cast<double>(whole_pieces) * cost(piece);
}

// Input positions along one axis, counting each time that a block or a sub-kernel fetches them.
struct Fetches {
  double positions;
  // How many stretches they come in.
  double stretches;
};

Fetches FetchesAlong(const Axis& axis, int64_t block) {
  const int64_t blocks = DivideUp(axis.outputs, block);
  const int64_t parts = DivideUp(axis.extent, kSubKernelExtent);
  const int64_t positions = parts * (axis.outputs - blocks) * axis.stride + blocks * axis.extent -
                            axis.pad_before - axis.pad_after;
  return {std::max(static_cast<double>(positions) / axis.upscale, 1.0),
          static_cast<double>(blocks * parts)};
}

// The transfers for `depth` channels of some rows and columns, `piece` channels at a time.
Runs RunsOf(const FeatureMap& map, double rows, const Fetches& columns, int64_t depth,
            int64_t piece) {
  const int64_t width = Whole(std::ceil(columns.positions / columns.stretches));
  const double pixels = rows * columns.positions;
  if (map.layout == Layout::kNhcwb16) {
    return {pixels / width * DivideUp(depth, kBrickDepth), width * kBrickDepth * map.element_bytes};
  }
  // Pixels join into longer runs only if they are whole and adjacent. Odd sizes are slower.
  const int64_t pixel_bytes = depth * map.element_bytes;
  if (piece >= depth && map.stride_x == pixel_bytes) {
    return {pixels / width, width * pixel_bytes, width * (RoundUp(pixel_bytes, 4) - pixel_bytes)};
  }
  const int64_t pieces = DivideUp(depth, piece);
  return {pixels * pieces, DivideUp(pixel_bytes, pieces)};
}

class KernelEstimate {
 public:
  KernelEstimate(const KernelOperation& operation, const Chip& chip, MemoryMode mode)
      : operation_(operation),
        chip_(chip),
        ofm_(operation.ofm_shape),
        block_(operation.block),
        rows_(geometry::Rows(operation)),
        columns_(geometry::Columns(operation)),
        spatial_blocks_(DivideUp(ofm_.height, block_.height) * DivideUp(ofm_.width, block_.width)),
        depth_blocks_(DivideUp(ofm_.depth, block_.depth)),
        is_u85_(chip.is_u85()),
        ports_(chip, mode) {}

  Cost Run() && {
    const double multiplying = std::max(MultiplierCycles(), DecoderCycles());
    const double output = OutputCycles();
    const double fetching = FetchInputs();
    const double storing = StoreOutput();
    FetchWeights();

    // Nothing overlaps the first job's fetch or the last block's faster stage, except the
    // neighbouring operation, as far as the block dependency lets it.
    const double blocks = static_cast<double>(spatial_blocks_) * depth_blocks_;
    const double fill =
        ports_.MemoryOf(operation_.ifm.region).latency_cycles + fetching / JobsPerBlock() / blocks;
    const double drain = std::min(multiplying, std::max(output, storing)) / blocks;
    const double exposed = std::max(1 - operation_.block_dependency / 3.0, 0.0);
    // A U85 has a few blocks under way, so small ones cannot hide the memory's latency.
    const double issuing =
        is_u85_ ? blocks * ports_.MemoryOf(operation_.ifm.region).latency_cycles / 4 : 0;
    Cost cost = ports_.Finish(std::max({multiplying, output, issuing}),
                              kCyclesToStart + exposed * (fill + drain));
    cost.macs = Whole(UsefulMacs());
    cost.output_cycles = Whole(output);
    return cost;
  }

 private:
  double JobsPerBlock() const {
    if (!geometry::SumsChannels(operation_)) return 1;
    return DivideUp(operation_.ifm_depth, geometry::IfmBlockDepth(operation_, chip_));
  }

  double UsefulMacs() const {
    if (!geometry::Convolves(operation_)) return 0;
    return static_cast<double>(geometry::Volume(ofm_)) * rows_.taps() * columns_.taps() *
           (operation_.command == Command::kConv ? operation_.ifm_depth : 1);
  }

  // Each sub-kernel's taps are rounded up to a multiple of `unit`, and to at least `least`.
  double PaddedTaps(int64_t unit, int64_t least = 1) const {
    return SumOverPieces(rows_.taps(), kSubKernelExtent / rows_.dilation, [&](int64_t height) {
      return SumOverPieces(
          columns_.taps(), kSubKernelExtent / columns_.dilation,
          [&](int64_t width) { return std::max(RoundUp(height * width, unit), least); });
    });
  }

  double CyclesPerMicroBlock() const {
    const int64_t bytes = operation_.ifm.element_bytes;
    if (operation_.command == Command::kDepthwise) return PaddedTaps(4) * bytes;
    if (operation_.command == Command::kConv) {
      if (operation_.is_part_kernel_first) {
        return PaddedTaps(bytes == 1 ? 4 : 2) * DivideUp(operation_.ifm_depth, 8) * bytes;
      }
      return PaddedTaps(1) * RoundUp(operation_.ifm_depth, bytes == 1 ? 32 : 16) / 8 * bytes;
    }
    if (operation_.pool_mode == PoolMode::kReduceSum)
      return 16.0 * DivideUp(operation_.ifm_depth, 8);
    return 4 * PaddedTaps(1, 4) * bytes;
  }

  double CyclesPerU85MicroBlock() const {
    const double bytes = operation_.ifm.element_bytes;
    if (!geometry::SumsChannels(operation_))
      return (operation_.command == Command::kDepthwise ? PaddedTaps(4) : PaddedTaps(1, 4)) * bytes;
    const double taps = PaddedTaps(1, geometry::LeastTaps(operation_));
    const int64_t depth = RoundUp(operation_.ifm_depth, geometry::IfmBlockDepth(operation_, chip_));
    const Shape& micro = operation_.micro_block;
    const double products = taps * depth * (micro.height * micro.width * micro.depth) * bytes;
    return products / chip_.macs / (operation_.has_sparse_weights ? 2 : 1);
  }

  double U85MultiplierCycles() const {
    const Shape& micro = operation_.micro_block;
    return static_cast<double>(DivideUp(ofm_.height, micro.height) *
                               DivideUp(ofm_.width, micro.width)) *
           DivideUp(ofm_.depth, micro.depth) * CyclesPerU85MicroBlock();
  }

  // A U85 decodes the weights again for each block of pixels. Zeros come faster, and take few
  // bytes.
  double DecoderCycles() const {
    if (!is_u85_ || !geometry::HasWeights(operation_)) return 0;
    const double weights = UsefulMacs() / static_cast<double>(ofm_.height * ofm_.width);
    const double bytes = geometry::WeightBytes(operation_);
    if (operation_.has_fast_weights) return spatial_blocks_ * std::max(bytes / 32, weights / 64);
    return spatial_blocks_ * std::clamp(bytes / 4.5, weights / 32, weights / 8) /
           chip_.weight_decoders;
  }

  double MultiplierCycles() const {
    if (!geometry::HasWindow(operation_)) return 0;
    if (is_u85_) return U85MultiplierCycles();
    Shape micro = chip_.micro_block;
    // A 2x2 micro-block can lie along a single row.
    if (ofm_.height == 1 && rows_.extent == 1) micro = {1, micro.height * micro.width, micro.depth};
    // A weight is decoded once for each block, so a small block waits for the decoder.
    const int64_t least = geometry::HasWeights(operation_) ? kDecodeCycles : 1;
    const double positions = SumOverPieces(ofm_.height, block_.height, [&](int64_t height) {
      return SumOverPieces(ofm_.width, block_.width, [&](int64_t width) {
        return std::max(DivideUp(height, micro.height) * DivideUp(width, micro.width), least);
      });
    });
    const double groups = SumOverPieces(ofm_.depth, block_.depth, [&](int64_t depth) {
      return DivideUp(depth, micro.depth * chip_.cores);
    });
    return positions * groups * CyclesPerMicroBlock();
  }

  // On a chip of 128 MACs.
  double CyclesPerOutput() const {
    if (operation_.activation == Activation::kTanh || operation_.activation == Activation::kSigmoid)
      return 3;
    if (operation_.command != Command::kElementwise) {
      return operation_.accumulator == Accumulator::kInt40 ? 0.75 : 0.5;
    }
    const bool is_sum = operation_.elementwise_mode == ElementwiseMode::kAdd ||
                        operation_.elementwise_mode == ElementwiseMode::kSub;
    return is_sum && operation_.operand_scaling != OperandScaling::kBoth ? 1.5 : 1;
  }

  double CyclesPerU85Output() const {
    if (geometry::IsElementwise(operation_, ElementwiseMode::kDiv)) return 33;
    const std::array<int, 3> axes = geometry::StoredAxes(operation_.transposition);
    const bool is_slow =
        std::ranges::find(axes, 0) > std::ranges::find(axes, 1) ||
        operation_.reversal == Reversal::kWidth ||
        (operation_.command == Command::kElementwise && operation_.ifm.element_bytes == 4);
    return std::max(chip_.output_cycles[std::min(operation_.ofm.element_bytes / 2, 2)],
                    is_slow ? 128.0 / chip_.macs : 0);
  }

  double OutputCycles() const {
    if (operation_.keeps_sums) return 0;
    if (is_u85_)
      return static_cast<double>(ofm_.height * ofm_.width) * RoundUp(ofm_.depth, 8) *
             CyclesPerU85Output();
    const double outputs = static_cast<double>(ofm_.height * ofm_.width) *
                           RoundUp(ofm_.depth, chip_.micro_block.depth);
    return outputs * CyclesPerOutput() * 128 / chip_.macs;
  }

  double FetchInputs() {
    const double second = geometry::ReadsIfm2(operation_) ? FetchSecondInput() : 0;
    if (!geometry::ReadsIfm(operation_)) return second;
    if (operation_.command == Command::kElementwise)
      return second + FetchOperand(operation_.ifm, operation_.ifm_broadcast);
    Fetches columns = FetchesAlong(columns_, block_.width);
    double rows = FetchesAlong(rows_, block_.height).positions;
    if (operation_.command == Command::kResize) {
      const Shape input = geometry::IfmShape(operation_);
      rows = input.height;
      columns.positions = std::max<double>(input.width, columns.stretches);
    }
    // A convolution reads its whole input again for each block of output channels.
    const bool reads_all = geometry::SumsChannels(operation_);
    const Runs runs = RunsOf(operation_.ifm, reads_all ? rows * depth_blocks_ : rows, columns,
                             reads_all ? operation_.ifm_depth : ofm_.depth,
                             geometry::IfmBlockDepth(operation_, chip_));
    return second + ports_.Read(Reader::kWindowInput, operation_.ifm.region, runs);
  }

  double FetchSecondInput() {
    if (!operation_.has_weights_in_ifm2)
      return FetchOperand(operation_.ifm2, operation_.ifm2_broadcast);
    return ports_.Read(
        Reader::kOperand, operation_.ifm2.region,
        RunsOf(operation_.ifm2, spatial_blocks_, FetchesAlong({ofm_.depth}, block_.depth),
               operation_.ifm_depth, geometry::IfmBlockDepth(operation_, chip_)));
  }

  // Each block reads one position of an axis that is broadcast.
  double FetchOperand(const FeatureMap& map, const Broadcast& broadcast) {
    const double rows = broadcast.height ? DivideUp(ofm_.height, block_.height) : ofm_.height;
    Fetches columns = FetchesAlong({ofm_.width}, block_.width);
    if (broadcast.width) columns.positions = columns.stretches;
    return ports_.Read(Reader::kOperand, map.region,
                       broadcast.depth ? RunsOf(map, rows * depth_blocks_, columns, 1, 1)
                                       : RunsOf(map, rows, columns, ofm_.depth, block_.depth));
  }

  double StoreOutput() {
    if (!geometry::WritesOfm(operation_)) return 0;
    const Shape whole = geometry::StoredShape(operation_);
    const Shape block = geometry::ShapeOf(geometry::StoredBox(operation_, geometry::Whole(block_)));
    return ports_.Write(operation_.ofm.region,
                        RunsOf(operation_.ofm, whole.height,
                               FetchesAlong({whole.width}, block.width), whole.depth, block.depth));
  }

  // The NPU keeps none of them from one block to the next.
  void FetchWeights() {
    if (!geometry::HasWeights(operation_)) return;
    const double times = spatial_blocks_;
    for (const Stream& stream : operation_.weights)
      ports_.Read(operation_.has_fast_weights ? Reader::kFastWeights : Reader::kWeights,
                  operation_.weight_region, {times, stream.bytes});
    for (const Stream& stream : operation_.records)
      ports_.Read(Reader::kRecords, operation_.record_region, {times, stream.bytes});
  }

  const KernelOperation& operation_;
  const Chip& chip_;
  const Shape& ofm_;
  const Shape& block_;
  Axis rows_;
  Axis columns_;
  int64_t spatial_blocks_;
  int64_t depth_blocks_;
  bool is_u85_;
  Ports ports_;
};

}  // namespace

const std::vector<std::string>& MemoryModeNames() {
  static const std::vector<std::string> kNames = {"Shared_Sram", "Sram_Only", "Dedicated_Sram"};
  return kNames;
}

Traffic& Traffic::operator+=(const Traffic& other) {
  sram_read += other.sram_read;
  sram_written += other.sram_written;
  external_read += other.external_read;
  external_written += other.external_written;
  return *this;
}

Cost EstimateKernel(const KernelOperation& operation, const Chip& chip, MemoryMode mode) {
  return KernelEstimate(operation, chip, mode).Run();
}

Cost Chained(const Cost& chain, const Cost& follower) {
  Cost sum = chain;
  sum.traffic += follower.traffic;
  for (const auto unit : {&Cost::sram_cycles, &Cost::external_cycles, &Cost::output_cycles}) {
    sum.*unit += follower.*unit;
    sum.cycles = std::max(sum.cycles, sum.*unit + Whole(kCyclesToStart));
  }
  return sum;
}

Cost EstimateDma(const Dma& dma, const Chip& chip, MemoryMode mode) {
  Ports ports(chip, mode);
  const Runs runs = {static_cast<double>(dma.rows * dma.planes), dma.bytes};
  ports.Read(Reader::kDma, dma.source_region, runs);
  if (dma.destination_region != kShramRegion) ports.Write(dma.destination_region, runs);
  return ports.Finish(0, ports.MemoryOf(dma.source_region).latency_cycles);
}

}  // namespace regraft::backends::ethos_u
