#include "backends/ethos_u/compiler/sequencer.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "backends/ethos_u/stream/geometry.h"
#include "backends/memory/rounding.h"

namespace regraft::backends::ethos_u {
namespace {

using Footprint = Sequencer::Footprint;

constexpr int kMostBlockDependency = 3;

using geometry::Box;
using geometry::Whole;

// The maps that the compiler makes have positive strides, and at most two tiles.
int64_t AddressOf(const FeatureMap& map, int64_t y, int64_t x, int64_t c) {
  const int64_t row = x >= map.width0 ? map.bases[1] + y * map.stride_y - map.width0 * map.stride_x
                      : y < map.height0 ? map.bases[0] + y * map.stride_y
                                        : map.bases[2] + (y - map.height0) * map.stride_y;
  const int64_t brick = map.layout == Layout::kNhwc ? 0 : c / kBrickDepth;
  return row + x * map.stride_x + brick * map.stride_c +
         (c - brick * kBrickDepth) * map.element_bytes;
}

// From the first byte to the last, for each tile or else for each row.
void AddBox(const FeatureMap& map, const Box& box, bool writes, bool by_rows,
            Footprint& footprint) {
  if (box.columns.empty() || map.storage != Storage::kMemory) return;
  if (box.columns.begin < map.width0 && map.width0 < box.columns.end) {
    AddBox(map, {box.rows, {box.columns.begin, map.width0}, box.channels}, writes, by_rows,
           footprint);
    AddBox(map, {box.rows, {map.width0, box.columns.end}, box.channels}, writes, by_rows,
           footprint);
    return;
  }
  for (int64_t y = box.rows.begin; y < box.rows.end;) {
    const int64_t end = by_rows           ? y + 1
                        : y < map.height0 ? std::min(box.rows.end, map.height0)
                                          : box.rows.end;
    footprint.push_back(
        {map.region,
         {AddressOf(map, y, box.columns.begin, box.channels.begin),
          AddressOf(map, end - 1, box.columns.end - 1, box.channels.end - 1) + map.element_bytes},
         writes});
    y = end;
  }
}

void AddSecondInput(const KernelOperation& operation, const Box& output, bool by_rows,
                    Footprint& footprint) {
  if (geometry::ReadsIfm2(operation))
    AddBox(operation.ifm2, geometry::Ifm2Box(operation, output), false, by_rows, footprint);
}

Footprint WritesOf(const KernelOperation& operation) {
  Footprint writes;
  AddBox(operation.ofm, Whole(geometry::StoredShape(operation)), true, false, writes);
  return writes;
}

Footprint ReadsOf(const KernelOperation& operation) {
  Footprint reads;
  const Box output = Whole(operation.ofm_shape);
  AddBox(operation.ifm, geometry::IfmBox(operation, output), false, false, reads);
  AddSecondInput(operation, output, false, reads);
  return reads;
}

void AddFootprint(const KernelOperation& operation, const Chip& chip, Footprint& footprint) {
  std::ranges::copy(ReadsOf(operation), std::back_inserter(footprint));
  std::ranges::copy(WritesOf(operation), std::back_inserter(footprint));
  const auto add = [&](const Stream& stream) {
    footprint.push_back({operation.weight_region, {stream.base, stream.base + stream.bytes}});
  };
  std::ranges::for_each(operation.weights, add);
  std::ranges::for_each(operation.records, add);
  const int64_t table = chip.table_address() + geometry::TableOffset(operation);
  // Where the banks are shared, Vela lets no table load while any operation runs.
  footprint.push_back(
      {kShramRegion, chip.shares_table_banks()
                         ? Interval{chip.table_address(), chip.banks * kBankBytes}
                         : Interval{table, table + geometry::TableBytes(operation, chip)}});
}

Footprint FootprintOf(const Dma& dma) {
  const auto reach = [&](int64_t first, int64_t rows, const Dma::Strides& strides) {
    return Interval{
        first, first + (dma.planes - 1) * strides.plane + (rows - 1) * strides.row + dma.bytes};
  };
  const bool gathers = dma.indexed == Dma::Indexed::kSource;
  Footprint footprint = {
      {dma.destination_region, reach(dma.destination, dma.rows, dma.destination_strides), true},
      {dma.source_region,
       reach(dma.source, gathers ? dma.largest_index + 1 : dma.rows, dma.source_strides)}};
  if (gathers)
    footprint.push_back({dma.index_region, {dma.indices, dma.indices + 4 * dma.planes * dma.rows}});
  return footprint;
}

bool Conflict(const Footprint& a, const Footprint& b) {
  return std::ranges::any_of(a, [&](const Sequencer::Access& one) {
    return std::ranges::any_of(b, [&](const Sequencer::Access& other) {
      return (one.writes || other.writes) && one.region == other.region &&
             one.bytes.Meets(other.bytes);
    });
  });
}

Shape BlockCounts(const KernelOperation& operation) {
  const Shape& output = operation.ofm_shape;
  return {DivideUp(output.height, operation.block.height),
          DivideUp(output.width, operation.block.width),
          DivideUp(output.depth, operation.block.depth)};
}

int64_t BlockCount(const KernelOperation& operation) {
  const Shape counts = BlockCounts(operation);
  return counts.height * counts.width * counts.depth;
}

Interval Cut(int64_t index, int64_t size, int64_t whole) {
  return {index * size, std::min((index + 1) * size, whole)};
}

// Blocks go through the channels first, then the columns, then the rows.
Box BlockAt(const KernelOperation& operation, int64_t index) {
  const Shape counts = BlockCounts(operation);
  const Shape& output = operation.ofm_shape;
  return {Cut(index / counts.depth / counts.width, operation.block.height, output.height),
          Cut(index / counts.depth % counts.width, operation.block.width, output.width),
          Cut(index % counts.depth, operation.block.depth, output.depth)};
}

// A job is a block or, where channels mix, one block of input channels for it. For a U85, Vela
// counts those inputs once, however many blocks of output channels read them.
Footprint ReadsOfJob(const KernelOperation& operation, const Chip& chip, int64_t job) {
  const bool mixes = geometry::SumsChannels(operation);
  const int64_t depth = geometry::IfmBlockDepth(operation, chip);
  const int64_t jobs_per_block = mixes ? DivideUp(operation.ifm_depth, depth) : 1;
  const int64_t block =
      job / jobs_per_block * (mixes && chip.is_u85() ? BlockCounts(operation).depth : 1);
  if (block >= BlockCount(operation)) return chip.is_u85() ? ReadsOf(operation) : Footprint{};
  const Box output = BlockAt(operation, block);
  Box input = geometry::IfmBox(operation, output);
  if (mixes) input.channels = Cut(job % jobs_per_block, depth, operation.ifm_depth);
  Footprint reads;
  AddBox(operation.ifm, input, false, true, reads);
  AddSecondInput(operation, output, true, reads);
  return reads;
}

// Whether an operation reads the result before it in another shape, or repeats it.
bool ReinterpretsResult(const KernelOperation& operation, const KernelOperation& previous) {
  const auto form = [](const FeatureMap& map) {
    return std::tuple(map.layout, map.element_bytes, map.stride_y, map.stride_x, map.width0);
  };
  Footprint reads;
  const Box output = Whole(operation.ofm_shape);
  if (operation.ifm_broadcast.any() || form(operation.ifm) != form(previous.ofm) ||
      operation.command == Command::kResize)
    AddBox(operation.ifm, geometry::IfmBox(operation, output), false, false, reads);
  if (operation.ifm2_broadcast.any() || operation.has_weights_in_ifm2 ||
      form(operation.ifm2) != form(previous.ofm))
    AddSecondInput(operation, output, false, reads);
  return Conflict(reads, WritesOf(previous));
}

}  // namespace

void Sequencer::Add(Chain chain) {
  chain.ShareBlock();
  Footprint footprint;
  AddFootprint(chain.head, chip_, footprint);
  chain.head.block_dependency = BlockDependency(chain.head);
  for (const KernelOperation& follower : chain.followers) {
    AddFootprint(follower, chip_, footprint);
    chain.head.block_dependency = std::min(chain.head.block_dependency, BlockDependency(follower));
  }
  chain.ShareBlock();
  WaitFor(Wait::Queue::kDma, footprint);
  operations_.emplace_back(chain.head);
  operations_.insert(operations_.end(), chain.followers.begin(), chain.followers.end());
  previous_ = chain.last();
  kernels_.push_back(std::move(footprint));
  if (kernels_.size() > kKernelsInFlight) kernels_.pop_front();
}

void Sequencer::Add(const Dma& dma) {
  Footprint footprint = FootprintOf(dma);
  WaitFor(Wait::Queue::kKernel, footprint);
  if (chip_.dmas_in_flight > 1) WaitFor(Wait::Queue::kDma, footprint);
  operations_.emplace_back(dma);
  dmas_.push_back(std::move(footprint));
  if (std::ssize(dmas_) > chip_.dmas_in_flight) dmas_.pop_front();
}

void Sequencer::WaitFor(Wait::Queue queue, const Footprint& footprint) {
  std::deque<Footprint>& in_flight = queue == Wait::Queue::kDma ? dmas_ : kernels_;
  const auto latest =
      std::find_if(in_flight.rbegin(), in_flight.rend(),
                   [&](const Footprint& other) { return Conflict(footprint, other); });
  if (latest == in_flight.rend()) return;
  in_flight.erase(in_flight.begin(), latest.base());
  operations_.emplace_back(Wait{queue, static_cast<int>(in_flight.size())});
}

int Sequencer::BlockDependency(const KernelOperation& operation) const {
  if (!previous_ || geometry::Rearranges(*previous_)) return 0;
  const bool overwrites_table = chip_.shares_table_banks() &&
                                previous_->activation == Activation::kTable &&
                                operation.activation != Activation::kTable;
  // The bound below is inferred from Vela's streams, so it is trusted only for the plain case.
  if (overwrites_table || ReinterpretsResult(operation, *previous_)) return 0;
  const int64_t blocks = BlockCount(*previous_);
  int most = kMostBlockDependency;
  // Vela lets no more blocks be unfinished than a result that is read has.
  if (blocks < most && Conflict(ReadsOf(operation), WritesOf(*previous_)))
    most = static_cast<int>(blocks);
  for (int job = 0; job < most; ++job) {
    const Footprint reads = ReadsOfJob(operation, chip_, job);
    for (int back = 0; back < blocks && job + back < most; ++back) {
      Footprint writes;
      AddBox(previous_->ofm, BlockAt(*previous_, blocks - 1 - back), true, true, writes);
      if (Conflict(reads, writes)) most = job + back;
    }
  }
  return most;
}

}  // namespace regraft::backends::ethos_u
