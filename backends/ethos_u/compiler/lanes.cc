#include "backends/ethos_u/compiler/lanes.h"

#include <algorithm>
#include <vector>

#include "backends/memory/rounding.h"

namespace regraft::backends::ethos_u {
namespace {

// A block holds no more channels than this, and a pixel that is cut up is read in short bursts.
constexpr int64_t kDeepestPixel = 128;
constexpr int64_t kWidestRow = 65535;
// To save fewer is not worth the commands that set another shape than the neighbours have.
constexpr int64_t kLeastSavedSlots = 64;

// Those of a layer that treats all elements alike, and has no gaps in its rows. Otherwise none.
std::vector<View*> RecuttableViews(Layer& layer) {
  const KernelOperation& operation = layer.operation;
  if (!geometry::IsPointwise(operation) || geometry::Rearranges(operation) || layer.is_gather ||
      geometry::IsPadded(operation.window))
    return {};
  std::vector<View*> views = layer.Views();
  for (const Follower& follower : layer.followers) {
    if (geometry::Rearranges(follower.operation)) return {};
  }
  const auto is_whole = [&](const View* view) {
    return view->shape == layer.ofm.shape &&
           (view->shape.width == 1 || view->stride_x == view->shape.depth * view->dtype.bytes());
  };
  return std::ranges::all_of(views, is_whole) ? views : std::vector<View*>{};
}

}  // namespace

void FillLanes(const Chip& chip, Layer& layer) {
  const Shape shape = layer.ofm.shape;
  // Its maps may become bricks, which need their own shape.
  if (shape.depth % kBrickDepth == 0) return;
  const int64_t row = shape.width * shape.depth;
  const bool is_pool = layer.operation.command == Command::kPool;
  const int64_t u85_lanes = is_pool ? kBrickDepth : kBrickDepth / 2;
  const int64_t lanes = chip.is_u85() ? u85_lanes : chip.micro_block.depth;
  const auto slots = [&](int64_t depth) { return RoundUp(row / depth, 2) * RoundUp(depth, lanes); };
  int64_t best = shape.depth;
  for (int64_t depth = 1; depth <= std::min(row, kDeepestPixel); ++depth) {
    if (row % depth == 0 && row / depth <= kWidestRow && slots(depth) < slots(best)) best = depth;
  }
  if (8 * slots(best) > 7 * slots(shape.depth)) return;
  if (shape.height * (slots(shape.depth) - slots(best)) < kLeastSavedSlots) return;
  for (View* view : RecuttableViews(layer)) {
    view->shape = {shape.height, row / best, best};
    view->stride_x = best * view->dtype.bytes();
  }
}

}  // namespace regraft::backends::ethos_u
