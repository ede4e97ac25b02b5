// Integers in a circuit. Each is some unsigned bits plus a constant that takes no hardware. So no
// sign is ever extended, a negation only inverts bits, and an adder needs LUTs only where both of
// its operands have bits. All sizes must stay below 2^60.

#ifndef REGRAFT_BACKENDS_RTL_UNFOLDED_NUMBER_H_
#define REGRAFT_BACKENDS_RTL_UNFOLDED_NUMBER_H_

#include <array>
#include <cstdint>
#include <optional>

#include "backends/rtl/unfolded/circuit.h"
#include "engine/ir/dtype.h"
#include "engine/loops/range.h"

namespace regraft::backends::rtl {

struct Number {
  // Any constant among them is 0, and the highest is not constant.
  Bits bits;
  int64_t offset = 0;
  // Of the whole number.
  loops::Range range = {0, 0};

  // The places of its lowest bit that is not constant, and of the one above its highest.
  int first() const;
  int end() const { return static_cast<int>(bits.size()); }
};

Number ConstantNumber(int64_t value);
// Leaves out the bits that the range shows to be 0.
Number MakeNumber(Bits bits, int64_t offset, loops::Range range);

// The bits of the narrowest integer type, signed or not, that holds the range.
int WidthOf(loops::Range range);
// From the low bits of a number in two's complement. There must be WidthOf(range) of them.
Number FromCode(const Bits& code, loops::Range range);
Bits CodeOf(Circuit& circuit, const Number& number, int width);
// The same for an element of a stream. One that is outside its dtype wraps.
Number FromElement(const Bits& code, ir::DType dtype, loops::Range range);
Bits ElementOf(Circuit& circuit, const Number& number, ir::DType dtype);

Number Negated(const Number& number);
Number Shifted(Number number, int places);
Number Plus(Number number, int64_t constant);

// `range` is that of the sum, if the caller knows better than that it is the sum of the ranges.
Number Add(Circuit& circuit, const Number& a, const Number& b,
           std::optional<loops::Range> range = std::nullopt);

// Two numbers with the same sum as the three, by a full adder for each place. An adder at `level`
// takes their logic into its own LUTs.
std::array<Number, 2> CarrySave(Circuit& circuit, const std::array<Number, 3>& terms, int level);

}  // namespace regraft::backends::rtl

#endif  // REGRAFT_BACKENDS_RTL_UNFOLDED_NUMBER_H_
