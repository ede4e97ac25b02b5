#include "backends/ethos_u/compiler/node_layers.h"

#include <algorithm>
#include <array>
#include <bit>

#include "backends/ethos_u/compiler/weights.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace regraft::backends::ethos_u {
namespace {

using Ints = std::vector<int64_t>;

// `words` are in the order of the enumerators.
template <typename Choice>
Choice Choose(const ir::Node& node, const std::string& name,
              std::initializer_list<const char*> words) {
  const auto* found = std::ranges::find(words, Get<std::string>(node, name));
  if (found == words.end()) throw Error("The NPU has no such " + name + ".");
  return static_cast<Choice>(found - words.begin());
}

Scale ScaleOf(const ir::Node& node) {
  return {static_cast<uint32_t>(Get<int64_t>(node, "multiplier")),
          static_cast<int>(Get<int64_t>(node, "shift"))};
}

// Just over 1 / taps, so that ties go away from zero. A U85's multiplier has a bit less.
Scale Reciprocal(int64_t taps, const Chip& chip) {
  const int bits = std::bit_width(static_cast<uint64_t>(taps - 1));
  const int precision = chip.is_u85() ? 30 : 31;
  return {static_cast<uint32_t>((((int64_t{1} << precision) + 1) << bits) / taps),
          precision + bits};
}

// Up to a shift of 31 the two roundings are one, and this is the one that Vela's streams vouch for.
void PreferNaturalRounding(int64_t shift, KernelOperation& operation) {
  if (shift <= 31) operation.rounding = Rounding::kNatural;
}

void ReadOutputStage(const ir::Node& node, Layer& layer) {
  KernelOperation& operation = layer.operation;
  operation.ifm.zero_point = Get<int64_t>(node, "x_zero_point");
  operation.ofm.zero_point = Get<int64_t>(node, "y_zero_point");
  operation.rounding =
      Choose<Rounding>(node, "rounding", {"double", "truncate", "natural", "", "away"});
  operation.activation_min = Get<Ints>(node, "clamp").at(0);
  operation.activation_max = Get<Ints>(node, "clamp").at(1);
  const auto& activation = Get<std::string>(node, "activation");
  if (activation == "tanh") operation.activation = Activation::kTanh;
  if (activation == "sigmoid") operation.activation = Activation::kSigmoid;
  if (activation == "table") {
    operation.activation = Activation::kTable;
    layer.table = Get<ir::Tensor>(node, "table").bytes();
    if (layer.ofm.dtype == ir::kInt32) operation.table_range = TableRange::kInt8;
  }
}

void ReadWindow(const ir::Node& node, const Ints& taps, const Ints& dilations, Layer& layer) {
  const auto& strides = Get<Ints>(node, "strides");
  const auto& pads = Get<Ints>(node, "pads");
  const auto& extent = Get<Ints>(node, "extent");
  Window& window = layer.operation.window;
  window = {.height = dilations[0] * (taps[0] - 1) + 1,
            .width = dilations[1] * (taps[1] - 1) + 1,
            .stride_y = strides[0],
            .stride_x = strides[1],
            .dilation_y = dilations[0],
            .dilation_x = dilations[1],
            .pad_top = pads[0],
            .pad_left = pads[1]};
  const int64_t reach = (layer.ofm.shape.width - 1) * window.stride_x + window.width - pads[1];
  window.pad_right = std::max<int64_t>(reach - extent[1], 0);
  layer.extent_rows = extent[0];
  layer.operation.upscale = Choose<Upscale>(node, "upscale", {"none", "nearest", "zeros"});
}

void ReadConvolution(const ir::Node& node, Command command, const Chip& chip, Layer& layer) {
  layer.operation.command = command;
  const Ints weights = node.inputs[1]->type.Sizes();
  ReadWindow(node, {weights[1], weights[2]}, Get<Ints>(node, "dilations"), layer);
  if (command == Command::kConv) ChooseWeightOrder(chip, layer);
  if (layer.ifm.dtype.bytes() != 2) return;
  const ir::Tensor& shifts = *node.inputs[4]->constant;
  int64_t shift = 0;
  for (int64_t k = 0; k < shifts.size(); ++k) shift = std::max(shift, shifts.At(k).integer);
  PreferNaturalRounding(shift, layer.operation);
  // Vela never rounds 40-bit sums twice. The target takes only layers that then fit in 32 bits.
  if (layer.operation.rounding == Rounding::kNatural)
    layer.operation.accumulator = Accumulator::kInt40;
}

void ReadProduct(const ir::Node& node, const View& second, Layer& layer) {
  KernelOperation& operation = layer.operation;
  operation.command = Command::kConv;
  operation.has_weights_in_ifm2 = operation.uses_ofm_scale = true;
  operation.ofm_scale = ScaleOf(node);
  operation.ifm2.zero_point = Get<int64_t>(node, "x2_zero_point");
  layer.ifm2 = second;
  layer.extent_rows = 1;
}

void ReadResize(const ir::Node& node, Layer& layer) {
  KernelOperation& operation = layer.operation;
  const auto sampling = [&](size_t axis, int64_t inputs) {
    return Sampling{inputs, Get<Ints>(node, "parts")[axis], Get<Ints>(node, "steps")[axis],
                    Get<Ints>(node, "offsets")[axis]};
  };
  operation.command = Command::kResize;
  operation.resize_mode = Choose<ResizeMode>(node, "mode", {"bilinear", "", "nearest"});
  operation.row_sampling = sampling(0, layer.ifm.shape.height);
  operation.column_sampling = sampling(1, layer.ifm.shape.width);
  operation.uses_ofm_scale = true;
  // The hardware's sum has 16 more fractional bits.
  operation.ofm_scale = {1, 16 + static_cast<int>(Get<int64_t>(node, "shift"))};
}

void ReadPool(const ir::Node& node, const Chip& chip, Layer& layer) {
  KernelOperation& operation = layer.operation;
  const auto& mode = Get<std::string>(node, "mode");
  ReadWindow(node, Get<Ints>(node, "kernel"), {1, 1}, layer);
  layer.is_mean = mode == "mean";
  operation.uses_ofm_scale = true;
  operation.ofm_scale = layer.is_mean
                            ? Reciprocal(operation.window.height * operation.window.width, chip)
                            : ScaleOf(node);
  if (mode == "max" || mode == "min") {
    operation.pool_mode = mode == "max" ? PoolMode::kMax : PoolMode::kMin;
    operation.ofm_scale = {};
  }
  PreferNaturalRounding(operation.ofm_scale.shift, operation);
  if (mode == "reduce_sum") {
    operation.pool_mode = PoolMode::kReduceSum;
    if (layer.ifm.dtype.bytes() == 2) operation.accumulator = Accumulator::kInt40;
  }
}

void ReadSecondOperand(const ir::Node& node, const View& second, const Chip& chip, Layer& layer) {
  KernelOperation& operation = layer.operation;
  layer.ifm2 = second;
  // Only IFM2 can be a number in a register, or be repeated on a U55.
  operation.swaps_operands = second.shape == layer.ofm.shape &&
                             (layer.ifm.shape != layer.ofm.shape || node.inputs[0]->constant);
  if (operation.swaps_operands) {
    std::swap(layer.ifm, *layer.ifm2);
    std::swap(operation.ifm.zero_point, operation.ifm2.zero_point);
  }
  const std::optional<ir::Tensor>& constant =
      node.inputs[operation.swaps_operands ? 0 : 1]->constant;
  // No stream of Vela's shows what the register does with a 16-bit number that has a zero point.
  const int widest = chip.is_u85() ? 4 : operation.ifm2.zero_point == 0 ? 2 : 1;
  if (constant && constant->size() == 1 && constant->dtype().bytes() <= widest) {
    operation.is_ifm2_scalar = true;
    operation.ifm2_scalar = constant->At(0).integer;
    operation.ifm2.element_bytes = constant->dtype().bytes();
    operation.ifm2.is_signed = constant->dtype().is_signed();
    layer.ifm2.reset();
    return;
  }
  const auto broadcast = [&whole = layer.ofm.shape](const Shape& part) {
    return Broadcast{part.height != whole.height, part.width != whole.width,
                     part.depth != whole.depth};
  };
  operation.ifm_broadcast = broadcast(layer.ifm.shape);
  operation.ifm2_broadcast = broadcast(layer.ifm2->shape);
}

void ReadElementwise(const ir::Node& node, const std::vector<View>& inputs, const Chip& chip,
                     Layer& layer) {
  using enum ElementwiseMode;
  KernelOperation& operation = layer.operation;
  operation.command = Command::kElementwise;
  const auto mode = operation.elementwise_mode = Choose<ElementwiseMode>(
      node, "mode", {"mul", "add", "sub", "min", "max", "leaky_relu", "abs", "clz", "shr", "shl"});
  operation.uses_ofm_scale = mode <= kSub || mode == kLeakyRelu || mode == kAbs;
  operation.ofm_scale = ScaleOf(node);
  // As Vela has it, though nothing is accumulated.
  if (layer.ifm.dtype.bytes() == 2) operation.accumulator = Accumulator::kInt40;
  if (mode == kAdd || mode == kSub) {
    const auto& scales = Get<Ints>(node, "operand_scales");
    operation.operand_scaling = Choose<OperandScaling>(node, "scaled", {"both", "first", "second"});
    operation.opa_scale = {static_cast<uint32_t>(scales[0]), static_cast<int>(scales[1])};
    operation.opb_scale.multiplier = scales[2];
  }
  if (inputs.size() == 1) return;
  operation.ifm2.zero_point = Get<int64_t>(node, "x2_zero_point");
  ReadSecondOperand(node, inputs[1], chip, layer);
}

void ReadLogic(const ir::Node& node, const View& second, const Chip& chip, Layer& layer) {
  using enum ElementwiseMode;
  constexpr std::array kModes = {kEqual, kNotEqual, kAtLeast, kGreater, kAnd,
                                 kOr,    kXor,      kAndNot,  kDiv};
  layer.operation.command = Command::kElementwise;
  layer.operation.elementwise_mode = kModes[Choose<size_t>(
      node, "mode",
      {"equal", "not_equal", "at_least", "greater", "and", "or", "xor", "and_not", "divide"})];
  ReadSecondOperand(node, second, chip, layer);
}

void ReadArgMax(Layer& layer) {
  KernelOperation& operation = layer.operation;
  operation.pool_mode = PoolMode::kArgMaxX;
  operation.window.width = layer.ifm.shape.width;
  // The hardware gives the place above 16 bits of the value.
  operation.ofm_scale = {1, 16};
  operation.rounding = Rounding::kFloor;
}

// A copy, until it is given another operation. Its clamp changes nothing.
Layer PlainLayer(const ir::Node& node, const View& from, const View& to) {
  const ir::DType range = to.dtype.bytes() > 2 ? ir::kInt16 : to.dtype;
  return {.node = &node,
          .operation = {.uses_ofm_scale = true,
                        .activation_min = range.Lowest(),
                        .activation_max = range.Highest()},
          .ifm = from,
          .ofm = to,
          .extent_rows = from.shape.height};
}

}  // namespace

const ir::Attribute& AttributeOf(const ir::Node& node, const std::string& name) {
  const int index = IndexOfName(node.op->attributes, name);
  if (index < 0) throw Error("The Ethos-U back end needs the attribute `" + name + "`.");
  return node.attributes[index];
}

Layer LayerOf(const ir::Node& node, const std::vector<View>& inputs, const View& output,
              const Chip& chip) {
  const std::string& op = node.op_name();
  if (op == "npu.Logic" || op == "npu.ArgMax") {
    Layer layer = PlainLayer(node, inputs[0], output);
    op == "npu.Logic" ? ReadLogic(node, inputs[1], chip, layer) : ReadArgMax(layer);
    return layer;
  }
  Layer layer{.node = &node, .ifm = inputs[0], .ofm = output};
  ReadOutputStage(node, layer);
  if (op == "npu.Conv" || op == "npu.Depthwise") {
    ReadConvolution(node, op == "npu.Conv" ? Command::kConv : Command::kDepthwise, chip, layer);
  } else if (op == "npu.Pool") {
    ReadPool(node, chip, layer);
  } else if (op == "npu.MatMul") {
    ReadProduct(node, inputs[1], layer);
  } else if (op == "npu.Resize") {
    ReadResize(node, layer);
  } else {
    ReadElementwise(node, inputs, chip, layer);
  }
  return layer;
}

Layer CopyLayer(const ir::Node& node, View from, View to) {
  // Pooling takes at most 16 bits, so wider numbers go in parts.
  if (const int parts = to.dtype.bytes() / 2; parts > 1) {
    from.dtype = to.dtype = ir::kInt16;
    from.shape.depth *= parts;
    to.shape.depth *= parts;
  }
  return PlainLayer(node, from, to);
}

Layer PermutingLayer(const ir::Node& node, const View& from, const View& to,
                     const std::vector<int64_t>& order) {
  using enum Transposition;
  Layer layer = CopyLayer(node, from, to);
  for (const Transposition each : {kWhc, kHcw, kWch, kChw, kCwh}) {
    if (std::ranges::equal(geometry::StoredAxes(each), order)) layer.operation.transposition = each;
  }
  return layer;
}

Layer ReversingLayer(const ir::Node& node, const View& from, const View& to, int64_t axis) {
  Layer layer = CopyLayer(node, from, to);
  layer.operation.reversal = static_cast<Reversal>(1 + axis);
  return layer;
}

Layer GatheringLayer(const ir::Node& node, const View& from, const View& indices, const View& to) {
  Layer layer = CopyLayer(node, from, to);
  layer.ifm2 = indices;
  layer.is_gather = true;
  return layer;
}

Layer LimitingLayer(const ir::Node& node, ElementwiseMode mode, int64_t limit, const View& from,
                    const View& to) {
  Layer layer = PlainLayer(node, from, to);
  KernelOperation& operation = layer.operation;
  operation.command = Command::kElementwise;
  operation.elementwise_mode = mode;
  operation.is_ifm2_scalar = true;
  operation.ifm2_scalar = limit;
  operation.ifm2.element_bytes = from.dtype.bytes();
  return layer;
}

Layer FillLayer(const ir::Node& node, int64_t value, const View& to) {
  // Whatever is there already, clamped to the value. That takes no constant.
  Layer layer = CopyLayer(node, to, to);
  layer.operation.activation_min = layer.operation.activation_max = value;
  return layer;
}

}  // namespace regraft::backends::ethos_u
