#include "backends/ethos_u/stream/operation_text.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "backends/ethos_u/stream/geometry.h"

namespace regraft::backends::ethos_u {
namespace {

template <typename Choice, typename... Names>
const char* Pick(Choice choice, Names... names) {
  return std::array<const char*, sizeof...(Names)>{names...}.at(static_cast<size_t>(choice));
}

const char* KernelName(const KernelOperation& operation) {
  if (operation.command == Command::kConv) return "CONV";
  if (operation.command == Command::kDepthwise) return "DEPTHWISE";
  if (operation.command == Command::kPool) {
    return Pick(operation.pool_mode, "MAX_POOL", "AVERAGE_POOL", "REDUCE_SUM");
  }
  return Pick(operation.elementwise_mode, "MUL", "ADD", "SUB", "MIN", "MAX", "LRELU", "ABS", "CLZ",
              "SHR", "SHL");
}

}  // namespace

std::string NameOf(const Operation& operation) {
  if (const auto* kernel = std::get_if<KernelOperation>(&operation)) return KernelName(*kernel);
  if (const auto* wait = std::get_if<Wait>(&operation))
    return Pick(wait->queue, "KERNEL_WAIT", "DMA_WAIT");
  return "DMA";
}

const char* NameOf(Layout layout) { return Pick(layout, "NHWC", "NHCWB16"); }
const char* NameOf(Rounding rounding) { return Pick(rounding, "double", "truncate", "natural"); }
const char* NameOf(Upscale upscale) { return Pick(upscale, "none", "nearest", "zeros"); }
const char* NameOf(OperandScaling scaling) { return Pick(scaling, "both", "first", "second"); }
const char* NameOf(Accumulator accumulator) {
  return Pick(accumulator, "int32", "int40", "float16");
}

const char* NameOf(Activation activation) {
  if (activation == Activation::kClampOnly) return "clamp";
  if (activation == Activation::kTable) return "table";
  return activation == Activation::kTanh ? "tanh" : "sigmoid";
}

std::string TypeText(const FeatureMap& map) {
  return absl::StrCat(map.is_signed ? "int" : "uint", 8 * map.element_bytes);
}

std::string ShapeText(const Shape& shape) {
  return absl::StrCat(shape.height, "x", shape.width, "x", shape.depth);
}

std::string ModeText(const KernelOperation& operation) {
  std::string text =
      absl::StrCat(KernelName(operation), " ", TypeText(operation.ifm), " to ",
                   TypeText(operation.ofm), ", ", NameOf(operation.rounding), " rounding");
  const auto add = [&](bool is_so, const auto&... words) {
    if (is_so) absl::StrAppend(&text, ", ", words...);
  };
  add(operation.uses_ofm_scale, "OFM_SCALE");
  add(operation.command != Command::kElementwise && operation.accumulator != Accumulator::kInt32,
      NameOf(operation.accumulator), " sums");
  add(operation.upscale != Upscale::kNone, NameOf(operation.upscale), " upscale");
  add(geometry::IsPool(operation, PoolMode::kAverage) && geometry::IsPadded(operation.window),
      "padded");
  add(operation.is_ifm2_scalar, "scalar");
  add(operation.swaps_operands, "swapped");
  add(operation.operand_scaling != OperandScaling::kBoth, NameOf(operation.operand_scaling),
      " operand scaled with ", NameOf(operation.operand_rounding), " rounding");
  add(operation.activation != Activation::kClampOnly, NameOf(operation.activation));
  return text;
}

}  // namespace regraft::backends::ethos_u
