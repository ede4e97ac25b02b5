#include "backends/ethos_u/compiler/sideways.h"

#include <algorithm>
#include <utility>

namespace regraft::backends::ethos_u {
namespace {

void SwapAxes(Window& window) {
  std::swap(window.height, window.width);
  std::swap(window.stride_y, window.stride_x);
  std::swap(window.dilation_y, window.dilation_x);
  std::swap(window.pad_top, window.pad_left);
  std::swap(window.pad_bottom, window.pad_right);
}

bool SlidesAlongItsRow(const Layer& layer) {
  const KernelOperation& operation = layer.operation;
  return layer.ofm.shape.width > 1 && !layer.is_gather && !geometry::Rearranges(operation) &&
         operation.command != Command::kResize && operation.upscale == Upscale::kNone &&
         !operation.has_weights_in_ifm2;
}

}  // namespace

void TurnSideways(int64_t least_bytes, Network& network) {
  for (Layer& layer : network.layers) {
    const std::vector<View*> views = layer.Views();
    const auto is_row = [](const View* view) { return view->shape.height == 1; };
    const auto is_large = [&](const View* view) {
      return network.stores[view->store].bytes() >= least_bytes;
    };
    if (!SlidesAlongItsRow(layer) || !std::ranges::all_of(views, is_row) ||
        std::ranges::none_of(views, is_large))
      continue;
    Window& window = layer.operation.window;
    if (geometry::HasWindow(layer.operation))
      window.pad_bottom = std::max<int64_t>(window.height - window.pad_top - layer.extent_rows, 0);
    layer.extent_rows = (layer.ofm.shape.width - 1) * window.stride_x + window.width -
                        window.pad_left - window.pad_right;
    SwapAxes(window);
    layer.is_sideways = true;
    for (View* view : views) {
      *view = view->Transposed();
      Store& store = network.stores[view->store];
      if (store.shape.height == 1) std::swap(store.shape.height, store.shape.width);
      store.is_sideways = true;
    }
  }
}

void TurnBack(KernelOperation& operation) {
  SwapAxes(operation.window);
  std::swap(operation.ofm_shape.height, operation.ofm_shape.width);
  for (FeatureMap* map : {&operation.ifm, &operation.ifm2, &operation.ofm}) {
    std::swap(map->stride_y, map->stride_x);
    std::swap(map->bases[1], map->bases[2]);
    std::swap(map->width0, map->height0);
    map->height1 = map->height0;
  }
}

}  // namespace regraft::backends::ethos_u
