#include "backends/ethos_u/compiler/u85_layers.h"

#include <algorithm>
#include <utility>

#include "backends/ethos_u/compiler/u85_chains.h"
#include "backends/ethos_u/stream/curve_table.h"

namespace regraft::backends::ethos_u {

namespace {

// A unit scale, in the form that Vela's streams have for an average and for the positive side of
// LRELU.
constexpr Scale kFullUnit = {1 << 30, 30};

void AdaptPool(Layer& layer) {
  KernelOperation& operation = layer.operation;
  operation.accumulator = layer.ofm.dtype == ir::kInt64 ? Accumulator::kInt48 : Accumulator::kInt32;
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
  if (layer.ofm.dtype.bytes() >= 4 && layer.table.empty()) {
    operation.skips_clamp = true;
    operation.ofm.zero_point = 0;
  }
}

}  // namespace

void AdaptToU85(Network& network, const Chip& chip) {
  std::ranges::for_each(network.layers, Adapt);
  JoinLayers(network, chip);
}

}  // namespace regraft::backends::ethos_u
