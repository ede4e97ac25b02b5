#include "backends/ethos_u/compiler/layer.h"

#include <algorithm>
#include <array>

#include "backends/ethos_u/compiler/sideways.h"

namespace regraft::backends::ethos_u {
namespace {

// In the upscaled input, with padding.
Interval RowsUnderWindows(const Window& window, const Interval& rows) {
  return {rows.begin * window.stride_y - window.pad_top,
          (rows.end - 1) * window.stride_y - window.pad_top + window.height};
}

void CutWindow(const Layer& layer, const Interval& rows, KernelOperation& operation) {
  Window& window = operation.window;
  const Interval covered = RowsUnderWindows(window, rows);
  window.pad_top = std::max<int64_t>(-covered.begin, 0);
  window.pad_bottom = std::max<int64_t>(covered.end - layer.extent_rows, 0);
  if (layer.is_mean && geometry::IsPadded(window)) operation.ofm_scale = {};
}

void CutSampling(const Interval& outputs, Sampling& sampling) {
  const Interval inputs = geometry::InputsOf(sampling, outputs);
  sampling.offset += outputs.begin * sampling.step - inputs.begin * sampling.parts;
  sampling.inputs = inputs.size();
}

// Whether a row of the output may come from any row of the input.
bool MixesRows(const Layer& layer) {
  return layer.is_gather || geometry::Rearranges(layer.operation);
}

// The shape of a result before it is transposed.
Shape ComputedShape(const Shape& stored, Transposition transposition) {
  constexpr std::array kAxes = {&Shape::height, &Shape::width, &Shape::depth};
  Shape shape;
  for (size_t k = 0; k < 3; ++k)
    shape.*kAxes[geometry::StoredAxes(transposition)[k]] = stored.*kAxes[k];
  return shape;
}

}  // namespace

std::vector<const View*> Layer::Inputs() const {
  std::vector<const View*> inputs = {&ifm};
  if (ifm2) inputs.push_back(&*ifm2);
  for (const Follower& follower : followers) {
    if (follower.ifm2) inputs.push_back(&*follower.ifm2);
  }
  return inputs;
}

std::vector<View*> Layer::Views() {
  std::vector<View*> views = {&ifm, &ofm};
  if (ifm2) views.push_back(&*ifm2);
  for (Follower& follower : followers) {
    if (follower.ifm2) views.push_back(&*follower.ifm2);
  }
  return views;
}

Interval Layer::RowsNeeded(const View& input, const Interval& rows) const {
  if (MixesRows(*this)) return {0, input.shape.height};
  if (operation.command == Command::kElementwise || &input != &ifm)
    return input.shape.height == 1 ? Interval{0, 1} : rows;
  if (operation.command == Command::kResize)
    return geometry::InputsOf(operation.row_sampling, rows);
  const Interval needed = RowsUnderWindows(operation.window, rows).Intersection({0, extent_rows});
  return operation.upscale == Upscale::kNone ? needed
                                             : Interval{needed.begin / 2, (needed.end + 1) / 2};
}

int64_t Layer::RowGranule() const {
  const int64_t height = ofm.shape.height;
  if (MixesRows(*this) || RowsNeeded(ifm, {height - 1, height}).empty()) return height;
  if (operation.upscale == Upscale::kNone) return 1;
  // No register can start an upscaled input on the second half of a row.
  return operation.upscale == Upscale::kNearest && operation.window.pad_top == 0 ? 2 : height;
}

bool Layer::ReadsInPlace(const View& input) const {
  const auto is_harmless = [&](const View* other) {
    const bool is_own = other == &ifm || (ifm2 && other == &*ifm2);
    return other->store != input.store ||
           (*other == input && (!is_own || geometry::IsPointwise(operation)));
  };
  return !MixesRows(*this) && input.shape == ofm.shape &&
         std::ranges::all_of(Inputs(), is_harmless);
}

void Chain::ShareBlock() {
  for (KernelOperation& follower : followers) {
    follower.block = head.block;
    follower.micro_block = head.micro_block;
    follower.accumulator = head.accumulator;
    follower.block_dependency = head.block_dependency;
  }
}

Chain ChainFor(const Network& network, const Piece& piece, const std::vector<Address>& addresses) {
  const Layer& layer = network.layers[piece.layer];
  Chain chain = {layer.operation};
  KernelOperation& head = chain.head;
  const auto locate = [&](const View& view, const Interval& rows, int64_t channel,
                          FeatureMap& map) {
    Locate(view, network.stores[view.store], addresses[view.store], rows, channel, map);
  };
  const auto locate_second = [&](const std::optional<View>& view, KernelOperation& reader) {
    if (!view) return;
    locate(*view, layer.RowsNeeded(*view, piece.rows),
           reader.ifm2_broadcast.depth ? 0 : piece.channels.begin, reader.ifm2);
  };
  const bool is_by_channel = head.command == Command::kDepthwise;
  locate(layer.ifm, layer.RowsNeeded(layer.ifm, piece.rows),
         is_by_channel ? piece.channels.begin : 0, head.ifm);
  locate_second(layer.ifm2, head);
  head.ofm_shape = ComputedShape({piece.rows.size(), layer.ofm.shape.width, piece.channels.size()},
                                 head.transposition);
  head.ifm_depth = is_by_channel ? piece.channels.size() : layer.ifm.shape.depth;
  for (const Follower& follower : layer.followers) {
    KernelOperation& operation = chain.followers.emplace_back(follower.operation);
    locate_second(follower.ifm2, operation);
    operation.ofm_shape = head.ofm_shape;
    operation.ifm_depth = head.ofm_shape.depth;
  }
  locate(layer.ofm, piece.rows, piece.channels.begin,
         (chain.followers.empty() ? head : chain.followers.back()).ofm);
  const Interval rows = MixesRows(layer) ? Interval{0, head.ofm_shape.height} : piece.rows;
  if (geometry::HasWindow(head)) {
    CutWindow(layer, rows, head);
  } else if (head.command == Command::kResize) {
    CutSampling(rows, head.row_sampling);
    CutSampling({0, head.ofm_shape.width}, head.column_sampling);
  }
  if (layer.is_sideways) {
    TurnBack(head);
    std::ranges::for_each(chain.followers, TurnBack);
  }
  return chain;
}

Dma DmaFor(const Network& network, const Layer& layer, const std::vector<Address>& addresses) {
  const auto locate = [&](const View& view) {
    FeatureMap map;
    Locate(view, network.stores[view.store], addresses[view.store], {0, view.shape.height}, 0, map);
    return map;
  };
  const FeatureMap from = locate(layer.ifm);
  const FeatureMap to = locate(layer.ofm);
  const FeatureMap indices = locate(*layer.ifm2);
  return {.source_region = from.region,
          .source = from.bases[0],
          .destination_region = to.region,
          .destination = to.bases[0],
          .bytes = layer.ofm.shape.depth * to.element_bytes,
          .rows = layer.ofm.shape.width,
          .planes = layer.ofm.shape.height,
          .source_strides = {from.stride_x, from.stride_y},
          .destination_strides = {to.stride_x, to.stride_y},
          .indexed = Dma::Indexed::kSource,
          .index_region = indices.region,
          .indices = indices.bases[0],
          .largest_index = layer.ifm.shape.width - 1};
}

}  // namespace regraft::backends::ethos_u
