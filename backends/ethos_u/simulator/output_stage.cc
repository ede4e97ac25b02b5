#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "backends/ethos_u/simulator/units.h"
#include "backends/ethos_u/stream/geometry.h"

namespace regraft::backends::ethos_u::simulator {
namespace {

// Entry j is sigmoid(j / 24) in 16 fractional bits. The hardware's table is not published. This is
// the one that TensorFlow Lite Micro's int16 TANH was measured to use, since Vela maps that to it.
std::array<int64_t, 256> SigmoidTable() {
  constexpr std::array kOneHigher = {
      4,  8,  12, 14, 15, 16, 17, 19, 20, 21, 22, 25, 27, 28, 29, 30, 31,  33,  34,  35,  37,  39,
      40, 41, 43, 44, 45, 46, 49, 50, 54, 62, 63, 64, 66, 82, 86, 93, 100, 103, 112, 116, 135, 255};
  std::array<int64_t, 256> table = {};
  for (int j = 0; j < 256; ++j) table[j] = std::llround(65536 / (1 + std::exp(-j / 24.0)));
  for (const int j : kOneHigher) ++table[j];
  return table;
}

// With `step_bits` more fractional bits than the table.
int64_t Interpolated(int64_t value, int step_bits, int64_t saturated) {
  static const std::array<int64_t, 256> kTable = SigmoidTable();
  const int64_t magnitude = value < 0 ? -value : value;
  const int64_t j = magnitude >> step_bits;
  if (j >= 255) return saturated;
  return (kTable[j] << step_bits) + (magnitude - (j << step_bits)) * (kTable[j + 1] - kTable[j]);
}

// These two take units of 1/12288, and give 15 fractional bits.
int64_t Tanh(int64_t value) {
  const int64_t above_half = Interpolated(value, 8, 0xFFFF << 8) - (1 << 23);
  return (value < 0 ? 127 - above_half : above_half + 128) >> 8;
}

int64_t Sigmoid(int64_t value) {
  const int64_t result = Interpolated(value, 9, 0x7FFF << 10);
  return (value < 0 ? (1 << 25) - result + 511 : result + 512) >> 10;
}

template <typename Function>
void Map(Elements& elements, const Function& function) {
  for (int64_t& value : elements.values) value = function(value);
}

// To the type of that many bytes, and then to the operation's own limits.
void Clamp(const KernelOperation& operation, int bytes, bool is_signed, Elements& elements) {
  const int64_t count = int64_t{1} << 8 * bytes;
  const int64_t type_min = is_signed ? -count / 2 : 0;
  const int64_t type_max = type_min + count - 1;
  const int64_t least = std::clamp(operation.activation_min, type_min, type_max);
  const int64_t most = std::clamp(operation.activation_max, type_min, type_max);
  Map(elements,
      [&](int64_t value) { return std::clamp(value + operation.ofm.zero_point, least, most); });
}

void LookUp(const KernelOperation& operation, std::span<const uint8_t> table, Elements& elements) {
  const FeatureMap& ofm = operation.ofm;
  if (ofm.element_bytes == 2) {
    Clamp(operation, 2, true, elements);
    Map(elements, [&](int64_t value) {
      const std::span<const uint8_t> pair = table.subspan(4 * ((value + 32768) >> 7), 4);
      const int64_t slope = NumberIn(pair.last(2), true);
      const int64_t result = NumberIn(pair.first(2), true) + ((slope * (value & 127) + 64) >> 7);
      return std::clamp<int64_t>(result, -32768, 32767);
    });
    return;
  }
  const bool has_signed_index = ofm.is_signed || ofm.element_bytes == 4;
  Clamp(operation, 1, has_signed_index, elements);
  Map(elements, [&](int64_t value) {
    const int64_t index = has_signed_index ? value + 128 : value;
    return NumberIn(table.subspan(index * ofm.element_bytes, ofm.element_bytes), ofm.is_signed);
  });
}

}  // namespace

void Activate(const KernelOperation& operation, const Chip& chip, Memory& memory,
              Elements& elements) {
  if (operation.activation == Activation::kTable) {
    const int64_t address = chip.table_address() + geometry::TableOffset(operation);
    LookUp(operation, memory.Bytes(kShramRegion, address, geometry::TableBytes(operation)),
           elements);
    return;
  }
  if (operation.ofm.element_bytes == 4) {
    using Limits = std::numeric_limits<int32_t>;
    Map(elements,
        [](int64_t value) { return std::clamp<int64_t>(value, Limits::min(), Limits::max()); });
    return;
  }
  if (operation.activation == Activation::kTanh) Map(elements, Tanh);
  if (operation.activation == Activation::kSigmoid) Map(elements, Sigmoid);
  Clamp(operation, operation.ofm.element_bytes, operation.ofm.is_signed, elements);
}

}  // namespace regraft::backends::ethos_u::simulator
