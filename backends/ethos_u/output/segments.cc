#include "backends/ethos_u/output/segments.h"

#include <algorithm>
#include <set>

#include "backends/ethos_u/compiler/encoder.h"

namespace regraft::backends::ethos_u {
namespace {

// The box lies in one tile. The unused channels of a brick may hold anything, and are left out.
void AddTilePatches(const FeatureMap& map, const geometry::Box& box, std::vector<Patch>& patches) {
  if (box.rows.empty() || box.columns.empty()) return;
  const auto add = [&](int64_t channel, int64_t runs, int64_t stride, int64_t elements) {
    if (runs == 0 || elements == 0) return;
    patches.push_back({map.region,
                       geometry::AddressOf(map, box.rows.begin, box.columns.begin, channel),
                       box.rows.size(), map.stride_y, runs, stride, elements * map.element_bytes});
  };
  const int64_t bricks = map.layout == Layout::kNhcwb16 ? box.channels.size() / kBrickDepth : 0;
  const int64_t in_bricks = bricks * kBrickDepth;
  add(0, bricks, map.stride_c, box.columns.size() * kBrickDepth);
  add(in_bricks, box.columns.size(), map.stride_x, box.channels.size() - in_bricks);
}

// None for an operation that only prepares another.
std::vector<Patch> ResultsOf(const Operation& operation) {
  if (const auto* dma = std::get_if<Dma>(&operation)) {
    const bool loads_constants =
        dma->source_region == kConstantRegion && dma->indexed == Dma::Indexed::kNeither;
    if (loads_constants || dma->destination_region == kShramRegion) return {};
    return {{dma->destination_region, dma->destination, dma->planes, dma->destination_strides.plane,
             dma->rows, dma->destination_strides.row, dma->bytes}};
  }
  const auto* kernel = std::get_if<KernelOperation>(&operation);
  if (kernel == nullptr || !geometry::WritesOfm(*kernel)) return {};
  const FeatureMap& map = kernel->ofm;
  const auto [height, width, depth] = geometry::StoredShape(*kernel);
  const Interval left = {0, std::min(map.width0, width)};
  std::vector<Patch> patches;
  for (const auto& [columns, top] :
       {std::pair(left, map.height0), std::pair(Interval{left.end, width}, map.height1)}) {
    AddTilePatches(map, {{0, std::min(top, height)}, columns, {0, depth}}, patches);
    AddTilePatches(map, {{std::min(top, height), height}, columns, {0, depth}}, patches);
  }
  return patches;
}

// The position of the latest DMA before an operation that writes where its table is.
std::optional<int64_t> TableLoadOf(const std::vector<Operation>& operations, int64_t user,
                                   const Chip& chip) {
  const auto* kernel = std::get_if<KernelOperation>(&operations[user]);
  if (kernel == nullptr || geometry::TableBytes(*kernel, chip) == 0) return std::nullopt;
  const int64_t table = chip.table_address() + geometry::TableOffset(*kernel);
  for (int64_t k = user - 1; k >= 0; --k) {
    const auto* dma = std::get_if<Dma>(&operations[k]);
    if (dma != nullptr && dma->destination_region == kShramRegion && dma->destination <= table &&
        table < dma->destination + dma->bytes)
      return k;
  }
  return std::nullopt;
}

// The reset loses the tables, so those from before the cut are loaded again.
std::vector<Operation> AsStream(const std::vector<Operation>& all, const Interval& range,
                                const Chip& chip) {
  std::set<int64_t> loads;
  for (int64_t k = range.begin; k < range.end; ++k) {
    if (const std::optional<int64_t> load = TableLoadOf(all, k, chip); load && *load < range.begin)
      loads.insert(*load);
  }
  std::vector<Operation> operations;
  for (const int64_t load : loads)
    operations.insert(operations.end(), {all[load], Wait{Wait::Queue::kDma}});
  bool has_dma_in_flight = false;
  for (int64_t k = range.begin; k < range.end; ++k) {
    const Operation& operation = operations.emplace_back(all[k]);
    const auto* wait = std::get_if<Wait>(&operation);
    if (std::holds_alternative<Dma>(operation)) has_dma_in_flight = true;
    if (wait != nullptr && wait->queue == Wait::Queue::kDma && wait->in_flight == 0)
      has_dma_in_flight = false;
  }
  if (has_dma_in_flight) operations.emplace_back(Wait{Wait::Queue::kDma});
  // No operation comes before the first, or before its chain.
  for (Operation& operation : operations) {
    auto* kernel = std::get_if<KernelOperation>(&operation);
    if (kernel == nullptr) continue;
    kernel->block_dependency = 0;
    if (geometry::WritesOfm(*kernel)) break;
  }
  return operations;
}

}  // namespace

std::vector<Segment> CutIntoSegments(const Emission& emission, const Chip& chip) {
  std::vector<Segment> segments;
  std::vector<const ir::Node*> nodes;
  for (int64_t k = 0; k < std::ssize(emission.operations); ++k) {
    const Operation& operation = emission.operations[k];
    const std::vector<Patch> results = ResultsOf(operation);
    if (results.empty() && !std::holds_alternative<KernelOperation>(operation)) continue;
    if (std::ranges::count(nodes, emission.nodes[k]) == 0) nodes.push_back(emission.nodes[k]);
    if (results.empty()) continue;
    if (segments.empty() || segments.back().nodes != nodes)
      segments.push_back({nodes, {segments.empty() ? 0 : segments.back().operations.end}});
    Segment& segment = segments.back();
    segment.operations.end = k + 1;
    segment.results.insert(segment.results.end(), results.begin(), results.end());
    nodes.clear();
  }
  for (Segment& segment : segments)
    segment.words = Encode(AsStream(emission.operations, segment.operations, chip), chip);
  return segments;
}

}  // namespace regraft::backends::ethos_u
