#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/ethos_u/simulator/units.h"
#include "backends/ethos_u/stream/geometry.h"
#include "engine/base/error.h"

namespace regraft::backends::ethos_u::simulator {
namespace {

int ShiftAmount(int64_t amount) {
  if (amount >= 0 && amount <= 31) return static_cast<int>(amount);
  throw Error(absl::StrCat("it shifts by ", amount,
                           ", and what the NPU does outside 0 to 31 is not known."));
}

int64_t ShiftedLeft(int64_t value, int64_t amount) {
  const int64_t shifted = value * (int64_t{1} << ShiftAmount(amount));
  if (std::in_range<int32_t>(shifted)) return shifted;
  throw Error(
      absl::StrCat(value, " << ", amount, " overflows, and what the NPU does then is not known."));
}

class Unit {
 public:
  explicit Unit(const KernelOperation& operation)
      : operation_(operation),
        scale_(operation.ofm_scale),
        headroom_(operation.ifm.element_bytes == 1 ? 20 : 15) {
    // With 32-bit operands, the multiplier is busy with them.
    if (operation.ifm.element_bytes == 4) scale_.multiplier = 1;
  }

  int64_t Apply(int64_t a, int64_t b) const {
    switch (operation_.elementwise_mode) {
      case ElementwiseMode::kMul:
        return Scaled(a * b);
      case ElementwiseMode::kAdd:
        return Scaled(First(a) + Second(b));
      case ElementwiseMode::kSub:
        return Scaled(First(a) - Second(b));
      case ElementwiseMode::kMin:
        return std::min(a, b);
      case ElementwiseMode::kMax:
        return std::max(a, b);
      case ElementwiseMode::kLeakyRelu:
        return a < 0 ? Scaled(a) : a;
      case ElementwiseMode::kAbs:
        return Scaled(a < 0 ? -a : a);
      case ElementwiseMode::kClz:
        return std::countl_zero(static_cast<uint32_t>(a));
      case ElementwiseMode::kShr:
        return Rescale(a, {1, ShiftAmount(b)}, operation_.rounding);
      case ElementwiseMode::kShl:
        return ShiftedLeft(a, b);
    }
    return 0;
  }

 private:
  int64_t Scaled(int64_t value) const { return Rescale(value, scale_, operation_.rounding); }

  int64_t First(int64_t a) const {
    return Operand(a, OperandScaling::kFirst, operation_.opa_scale.multiplier);
  }
  int64_t Second(int64_t b) const {
    return Operand(b, OperandScaling::kSecond, operation_.opb_multiplier);
  }

  int64_t Operand(int64_t value, OperandScaling side, uint32_t multiplier) const {
    if (operation_.operand_scaling == OperandScaling::kBoth) return value * multiplier;
    const int64_t widened = value * (int64_t{1} << headroom_);
    if (operation_.operand_scaling != side) return widened / 2;
    const Scale& scale = operation_.opa_scale;
    return Rescale(widened, {scale.multiplier, scale.shift + headroom_},
                   operation_.operand_rounding);
  }

  const KernelOperation& operation_;
  Scale scale_;
  int headroom_;
};

Elements LoadSecondOperand(const KernelOperation& operation, Memory& memory) {
  if (geometry::ReadsIfm2(operation))
    return memory.Load(operation.ifm2, geometry::Ifm2Shape(operation));
  Elements scalar({1, 1, 1});
  scalar.values[0] = operation.ifm2_scalar - operation.ifm2.zero_point;
  return scalar;
}

}  // namespace

Elements Combine(const KernelOperation& operation, Memory& memory) {
  Elements elements = memory.Load(operation.ifm, operation.ofm_shape);
  const Elements second = LoadSecondOperand(operation, memory);
  const Unit unit(operation);
  for (int64_t y = 0; y < elements.shape.height; ++y) {
    for (int64_t x = 0; x < elements.shape.width; ++x) {
      int64_t* values = elements.Pixel(y, x);
      const int64_t* others = second.Pixel(y % second.shape.height, x % second.shape.width);
      for (int64_t c = 0; c < elements.shape.depth; ++c) {
        const int64_t other = others[second.shape.depth == 1 ? 0 : c];
        values[c] =
            operation.swaps_operands ? unit.Apply(other, values[c]) : unit.Apply(values[c], other);
      }
    }
  }
  return elements;
}

}  // namespace regraft::backends::ethos_u::simulator
