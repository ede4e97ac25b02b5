#include "backends/ethos_u/compiler/u85_layers.h"

#include <algorithm>
#include <utility>

#include "backends/ethos_u/stream/curve_table.h"

namespace regraft::backends::ethos_u {

namespace {

// A unit scale, in the form that Vela's streams have for an average and for the positive side of
// LRELU.
constexpr Scale kFullUnit = {1 << 30, 30};

void AdaptPool(Layer& layer) {
  KernelOperation& operation = layer.operation;
  operation.accumulator = Accumulator::kInt32;
  if (operation.pool_mode != PoolMode::kAverage) return;
  const bool is_small =
      std::max(operation.window.height, operation.window.width) <= kSubKernelExtent;
  if (std::exchange(layer.is_mean, false) && is_small) {
    operation.ofm_scale = kFullUnit;
    operation.rounding = Rounding::kNatural;
  } else {
    operation.pool_mode = PoolMode::kSum;
  }
}

void AdaptOperandScales(const Layer& layer, KernelOperation& operation) {
  const OperandScaling scaled = std::exchange(operation.operand_scaling, OperandScaling::kEach);
  if (operation.elementwise_mode == ElementwiseMode::kLeakyRelu) {
    operation.opa_scale = kFullUnit;
    operation.opb_scale = std::exchange(operation.ofm_scale, {});
    operation.operand_rounding = operation.rounding;
  }
  if (operation.elementwise_mode != ElementwiseMode::kAdd &&
      operation.elementwise_mode != ElementwiseMode::kSub)
    return;
  const int headroom = layer.ifm.dtype.bytes() == 1 ? 20 : 15;
  operation.opa_scale.headroom = operation.opb_scale.headroom = headroom;
  if (scaled == OperandScaling::kBoth) {
    operation.opa_scale.shift = 0;
    return;
  }
  // One operand has the scale that is given, and the other is only shifted left.
  operation.opb_scale = {1 << 30, 31 - headroom, headroom};
  if (scaled == OperandScaling::kSecond) std::swap(operation.opa_scale, operation.opb_scale);
}

void Adapt(Layer& layer) {
  KernelOperation& operation = layer.operation;
  operation.accumulator = layer.ifm.dtype.bytes() == 2 ? Accumulator::kInt48 : Accumulator::kInt32;
  if (operation.command == Command::kPool) AdaptPool(layer);
  if (operation.command == Command::kElementwise) {
    operation.uses_ofm_scale = true;
    if (layer.ifm.dtype == ir::kInt32) operation.ofm_scale.multiplier = 1;
    AdaptOperandScales(layer, operation);
  }
  if (operation.activation == Activation::kTanh || operation.activation == Activation::kSigmoid)
    layer.table = CurveTable(operation.activation);
  if (layer.ofm.dtype == ir::kInt32 && layer.table.empty()) {
    operation.skips_clamp = true;
    operation.ofm.zero_point = 0;
  }
}

// Whether `next` can take the result of `head` as it is made. Its other operand must not be
// repeated.
bool MayChain(const Layer& head, const Layer& next) {
  const bool has_full_operands =
      !next.ifm2 || (next.ifm2->shape == next.ofm.shape && next.ifm2->store != next.ifm.store);
  return geometry::HasWindow(head.operation) && !head.ifm2 && head.followers.empty() &&
         !geometry::Rearranges(head.operation) && next.operation.command == Command::kElementwise &&
         has_full_operands && (next.ifm == head.ofm || next.ifm2 == head.ofm) &&
         (head.table.empty() || next.table.empty());
}

void ChainTo(Layer& head, Layer next) {
  KernelOperation& follower = next.operation;
  if (next.ifm != head.ofm) {
    std::swap(next.ifm, *next.ifm2);
    std::swap(follower.ifm, follower.ifm2);
    follower.swaps_operands = !follower.swaps_operands;
  }
  for (FeatureMap* map : {&head.operation.ofm, &follower.ifm}) {
    map->storage = Storage::kChained;
    map->element_bytes = head.ofm.dtype.bytes();
    map->is_signed = head.ofm.dtype.is_signed();
  }
  head.followers.push_back({next.node, follower, next.ifm2});
  head.ofm = next.ofm;
  head.table += next.table;
}

}  // namespace

void AdaptToU85(Network& network) {
  std::vector<int> uses(network.stores.size());
  for (Layer& layer : network.layers) {
    Adapt(layer);
    ++uses[layer.ofm.store];
    for (const View* input : layer.Inputs()) ++uses[input->store];
  }
  std::vector<Layer> layers;
  for (Layer& layer : network.layers) {
    const auto is_private = [&](size_t store) {
      return uses[store] == 2 && network.stores[store].values.empty();
    };
    if (!layers.empty() && is_private(layers.back().ofm.store) && MayChain(layers.back(), layer)) {
      ChainTo(layers.back(), std::move(layer));
    } else {
      layers.push_back(std::move(layer));
    }
  }
  network.layers = std::move(layers);
}

}  // namespace regraft::backends::ethos_u
