// Logic that makes one word of another, as gates on vectors of bits. It has no registers yet. Time
// is counted in levels, each of which is about one addition.

#ifndef REGRAFT_BACKENDS_RTL_UNFOLDED_CIRCUIT_H_
#define REGRAFT_BACKENDS_RTL_UNFOLDED_CIRCUIT_H_

#include <cstdint>
#include <vector>

namespace regraft::backends::rtl {

// A bit of a gate's result, or else a constant. The default is 0.
struct Bit {
  int gate = -1;
  int index = 0;
  bool is_inverted = false;

  bool is_constant() const { return gate < 0; }
  Bit operator~() const { return {gate, index, !is_inverted}; }
  bool operator==(const Bit&) const = default;
};

// The lowest comes first.
using Bits = std::vector<Bit>;

Bits ConstantBits(int64_t value, int width);
// It goes on with zeros.
Bits Slice(const Bits& bits, int from, int to);
Bits Inverted(Bits bits);

struct Gate {
  enum class Op : uint8_t {
    // The bits of the input word from constants[0] up.
    kInput,
    // These wrap. Their operands are as wide as the result, and so are those of the next two.
    kAdd,
    kSubtract,
    // Bit by bit, of three operands.
    kParity,
    kMajority,
    // Whether the operand is at least constants[0], which is above 0 and fits its width.
    kAtLeast,
    // constants[operand]
    kTable,
    // constants[0] if the first operand is set, constants[1] if the second is, or else the third.
    kSaturate,
  };

  Op op = Op::kInput;
  int width = 1;
  std::vector<Bits> operands;
  std::vector<int64_t> constants;
  // An estimate, for LUTs of six inputs beside a carry chain.
  int64_t luts = 0;
  // Whether it is so small that a gate which reads it can share its level.
  bool is_light = false;
  // Circuit::Add() raises it to the level at which the operands are ready.
  int level = 0;

  bool is_adder() const { return op == Op::kAdd || op == Op::kSubtract; }
};

class Circuit {
 public:
  // Gives the bits of its result.
  Bits Add(Gate gate);

  // Operands come before their readers.
  const std::vector<Gate>& gates() const { return gates_; }
  // The first level at which a gate can read them.
  int ReadyAt(const Bits& bits) const;
  bool IsLight(Bit bit) const;

 private:
  std::vector<Gate> gates_;
};

}  // namespace regraft::backends::rtl

#endif  // REGRAFT_BACKENDS_RTL_UNFOLDED_CIRCUIT_H_
