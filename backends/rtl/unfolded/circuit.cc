#include "backends/rtl/unfolded/circuit.h"

#include <algorithm>

namespace regraft::backends::rtl {

Bits ConstantBits(int64_t value, int width) {
  Bits bits(width);
  for (int k = 0; k < width; ++k) bits[k].is_inverted = (value >> std::min(k, 63) & 1) != 0;
  return bits;
}

Bits Slice(const Bits& bits, int from, int to) {
  Bits part(to - from);
  for (int k = from; k < to && k < std::ssize(bits); ++k) part[k - from] = bits[k];
  return part;
}

Bits Inverted(Bits bits) {
  for (Bit& bit : bits) bit = ~bit;
  return bits;
}

Bits Circuit::Add(Gate gate) {
  for (const Bits& operand : gate.operands) gate.level = std::max(gate.level, ReadyAt(operand));
  Bits result(gate.width);
  for (int k = 0; k < gate.width; ++k) result[k] = {static_cast<int>(gates_.size()), k};
  gates_.push_back(std::move(gate));
  return result;
}

int Circuit::ReadyAt(const Bits& bits) const {
  int level = 0;
  for (const Bit bit : bits) {
    if (bit.is_constant()) continue;
    const Gate& gate = gates_[bit.gate];
    level = std::max(level, gate.level + (gate.is_light || gate.op == Gate::Op::kInput ? 0 : 1));
  }
  return level;
}

bool Circuit::IsLight(Bit bit) const { return !bit.is_constant() && gates_[bit.gate].is_light; }

}  // namespace regraft::backends::rtl
