#include "backends/ethos_u/compiler/layer.h"

#include <algorithm>

namespace regraft::backends::ethos_u {
namespace {

// In the upscaled input, with padding.
Interval RowsUnderWindows(const Window& window, const Interval& rows) {
  return {rows.begin * window.stride_y - window.pad_top,
          (rows.end - 1) * window.stride_y - window.pad_top + window.height};
}

}  // namespace

std::vector<const View*> Layer::Inputs() const {
  if (ifm2) return {&ifm, &*ifm2};
  return {&ifm};
}

Interval Layer::RowsNeeded(const View& input, const Interval& rows) const {
  if (operation.command == Command::kElementwise)
    return input.shape.height == 1 ? Interval{0, 1} : rows;
  const Interval needed = RowsUnderWindows(operation.window, rows).Intersection({0, extent_rows});
  return operation.upscale == Upscale::kNone ? needed
                                             : Interval{needed.begin / 2, (needed.end + 1) / 2};
}

int64_t Layer::RowGranule() const {
  const int64_t height = ofm.shape.height;
  if (RowsNeeded(ifm, {height - 1, height}).empty()) return height;
  if (operation.upscale == Upscale::kNone) return 1;
  // No register can start an upscaled input on the second half of a row.
  return operation.upscale == Upscale::kNearest && operation.window.pad_top == 0 ? 2 : height;
}

KernelOperation OperationFor(const Network& network, const Piece& piece,
                             const std::vector<Address>& addresses) {
  const Layer& layer = network.layers[piece.layer];
  KernelOperation operation = layer.operation;
  const auto locate = [&](const View& view, const Interval& rows, int64_t channel,
                          FeatureMap& map) {
    Locate(view, network.stores[view.store], addresses[view.store], rows, channel, map);
  };
  const bool is_by_channel = operation.command == Command::kDepthwise;
  locate(layer.ofm, piece.rows, piece.channels.begin, operation.ofm);
  locate(layer.ifm, layer.RowsNeeded(layer.ifm, piece.rows),
         is_by_channel ? piece.channels.begin : 0, operation.ifm);
  if (layer.ifm2) locate(*layer.ifm2, layer.RowsNeeded(*layer.ifm2, piece.rows), 0, operation.ifm2);
  operation.ofm_shape = {piece.rows.size(), layer.ofm.shape.width, piece.channels.size()};
  operation.ifm_depth = is_by_channel ? piece.channels.size() : layer.ifm.shape.depth;
  if (operation.command == Command::kElementwise) return operation;

  Window& window = operation.window;
  const Interval covered = RowsUnderWindows(window, piece.rows);
  window.pad_top = std::max<int64_t>(-covered.begin, 0);
  window.pad_bottom = std::max<int64_t>(covered.end - layer.extent_rows, 0);
  if (layer.is_mean &&
      window.pad_top + window.pad_left + window.pad_bottom + window.pad_right > 0) {
    operation.ofm_scale = {};
  }
  return operation;
}

}  // namespace regraft::backends::ethos_u
