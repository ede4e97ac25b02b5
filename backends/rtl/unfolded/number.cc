#include "backends/rtl/unfolded/number.h"

#include <algorithm>
#include <bit>
#include <tuple>

namespace regraft::backends::rtl {
namespace {

using loops::Range;
using Op = Gate::Op;

int Length(int64_t value) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(value))); }

// The most that these bits can stand for.
int64_t MaskOf(const Bits& bits) {
  int64_t mask = 0;
  for (size_t k = 0; k < bits.size(); ++k) mask |= bits[k].is_constant() ? 0 : int64_t{1} << k;
  return mask;
}

// One way to build an adder. A carry chain reads `direct` as it is, beside the LUTs, while `other`
// passes only through the LUTs, which can invert it or take in a light gate.
struct Adder {
  Adder(const Circuit& circuit, const Number& a, const Number& b, Range sum)
      : direct(&a), other(&b), first(std::max(a.first(), b.first())), range(sum) {
    const auto needs_logic = [&](Bit bit) { return bit.is_inverted || circuit.IsLight(bit); };
    // A synthesiser may swap the operands of a sum, but not those of a - ~b, which is a + b + 1.
    subtracts = std::ranges::any_of(Slice(b.bits, first, std::max(first, b.end())), needs_logic);
    offset = a.offset + b.offset - (subtracts ? int64_t{1} << first : 0);
    end = std::max(Length(range.high - offset), first + 1);
    const Bits left = Slice(a.bits, first, end);
    const Bits right = Slice(b.bits, first, end);
    for (size_t k = 0; k < left.size(); ++k) {
      const bool meet = !left[k].is_constant() && !right[k].is_constant();
      luts += meet && !circuit.IsLight(right[k]) ? 1 : 0;
      inverters += left[k].is_inverted || (!meet && right[k].is_inverted) ? 1 : 0;
    }
  }

  int Price() const { return 4 * (luts + end) + inverters; }

  Number Build(Circuit& circuit) const {
    Bits bits = Slice((direct->first() < first ? direct : other)->bits, 0, first);
    const Bits right = Slice(other->bits, first, end);
    // So short a sum gets no carry chain.
    const bool is_short = end - first <= 2;
    const Bits sum = circuit.Add(
        {.op = subtracts ? Op::kSubtract : Op::kAdd,
         .width = end - first,
         .operands = {Slice(direct->bits, first, end), subtracts ? Inverted(right) : right},
         .luts = is_short ? end - first : luts});
    bits.insert(bits.end(), sum.begin(), sum.end());
    return MakeNumber(std::move(bits), offset, range);
  }

  const Number* direct;
  const Number* other;
  int first;
  Range range;
  int end = 0;
  bool subtracts = false;
  int64_t offset = 0;
  int luts = 0;
  int inverters = 0;
};

}  // namespace

int Number::first() const {
  return static_cast<int>(std::ranges::find_if_not(bits, &Bit::is_constant) - bits.begin());
}

Number ConstantNumber(int64_t value) { return {{}, value, {value, value}}; }

Number MakeNumber(Bits bits, int64_t offset, Range range) {
  if (range.low == range.high) return ConstantNumber(range.low);
  for (size_t k = 0; k < bits.size(); ++k) {
    if (bits[k] != ~Bit()) continue;
    offset += int64_t{1} << k;
    bits[k] = {};
  }
  bits.resize(std::min<size_t>(bits.size(), Length(range.high - offset)));
  while (!bits.empty() && bits.back().is_constant()) bits.pop_back();
  range = {std::max(range.low, offset), std::min(range.high, offset + MaskOf(bits))};
  return {std::move(bits), offset, range};
}

int WidthOf(Range range) {
  if (range.low >= 0) return std::max(Length(range.high), 1);
  return Length(std::max(range.high, ~range.low)) + 1;
}

Number FromCode(const Bits& code, Range range) {
  const int width = WidthOf(range);
  Bits bits = Slice(code, 0, width);
  if (range.low >= 0) return MakeNumber(std::move(bits), 0, range);
  bits.back() = ~bits.back();
  return MakeNumber(std::move(bits), -(int64_t{1} << (width - 1)), range);
}

Bits CodeOf(Circuit& circuit, const Number& number, int width) {
  const int own = std::min(width, WidthOf(number.range));
  Bits code = Slice(number.bits, 0, own);
  const Bits constant = ConstantBits(number.offset, own);
  // Nothing is carried until a 1 of the constant meets a bit of the number.
  int first = 0;
  for (; first < own && (code[first].is_constant() || !constant[first].is_inverted); ++first) {
    if (code[first].is_constant()) code[first] = constant[first];
  }
  if (first == own - 1) {
    code.back() = ~code.back();
  } else if (first < own) {
    const int rest = own - first;
    std::ranges::copy(
        circuit.Add({.op = Op::kAdd,
                     .width = rest,
                     .operands = {Slice(code, first, own), Slice(constant, first, own)},
                     .luts = rest == 2 ? 1 : 0}),
        code.begin() + first);
  }
  code.resize(width, number.range.low < 0 ? code.back() : Bit());
  return code;
}

Number FromElement(const Bits& code, ir::DType dtype, Range range) {
  return dtype == ir::kBipolar ? MakeNumber({Bit(), code[0]}, -1, range) : FromCode(code, range);
}

Bits ElementOf(Circuit& circuit, const Number& number, ir::DType dtype) {
  if (dtype == ir::kBipolar) return {CodeOf(circuit, Plus(number, 1), 2)[1]};
  return CodeOf(circuit, number, dtype.bits);
}

Number Negated(const Number& number) {
  Number negated{
      number.bits, -number.offset - MaskOf(number.bits), {-number.range.high, -number.range.low}};
  for (Bit& bit : negated.bits) bit = bit.is_constant() ? bit : ~bit;
  return negated;
}

Number Shifted(Number number, int places) {
  if (!number.bits.empty()) number.bits.insert(number.bits.begin(), places, Bit());
  for (int64_t* part : {&number.offset, &number.range.low, &number.range.high}) *part <<= places;
  return number;
}

Number Plus(Number number, int64_t constant) {
  for (int64_t* part : {&number.offset, &number.range.low, &number.range.high}) *part += constant;
  return number;
}

Number Add(Circuit& circuit, const Number& a, const Number& b, std::optional<Range> range) {
  const Range sum = range.value_or(Range{a.range.low + b.range.low, a.range.high + b.range.high});
  if ((MaskOf(a.bits) & MaskOf(b.bits)) == 0) {
    Bits bits = Slice(a.bits, 0, std::max(a.end(), b.end()));
    for (int k = 0; k < b.end(); ++k) bits[k] = bits[k].is_constant() ? b.bits[k] : bits[k];
    return MakeNumber(std::move(bits), a.offset + b.offset, sum);
  }
  const Number minus_a = Negated(a);
  const Number minus_b = Negated(b);
  const Range minus_sum = {-sum.high, -sum.low};
  const std::array<Adder, 4> ways = {Adder(circuit, a, b, sum), Adder(circuit, b, a, sum),
                                     Adder(circuit, minus_a, minus_b, minus_sum),
                                     Adder(circuit, minus_b, minus_a, minus_sum)};
  const auto best = std::ranges::min_element(ways, {}, &Adder::Price);
  const Number result = best->Build(circuit);
  return best - ways.begin() < 2 ? result : Negated(result);
}

std::array<Number, 2> CarrySave(Circuit& circuit, const std::array<Number, 3>& terms, int level) {
  const auto& [a, b, c] = terms;
  const auto shared = static_cast<uint64_t>((MaskOf(a.bits) & MaskOf(b.bits)) |
                                            (MaskOf(c.bits) & (MaskOf(a.bits) | MaskOf(b.bits))));
  const int end = static_cast<int>(std::bit_width(shared));
  const int first = std::min(std::countr_zero(shared), end);
  Bits sums(std::max({a.end(), b.end(), c.end()}));
  Gate gate{.width = end - first, .luts = end - first, .is_light = true, .level = level};
  int64_t most = 0;
  for (const Number& term : terms) {
    for (int k = 0; k < term.end(); ++k) sums[k] = sums[k].is_constant() ? term.bits[k] : sums[k];
    gate.operands.push_back(Slice(term.bits, first, end));
    most += term.range.high - term.offset;
  }
  Bits carries(end + 1);
  gate.op = Op::kParity;
  std::ranges::copy(circuit.Add(gate), sums.begin() + first);
  gate.op = Op::kMajority;
  std::ranges::copy(circuit.Add(gate), carries.begin() + first + 1);
  return {Plus(MakeNumber(sums, 0, {0, most}), a.offset + b.offset + c.offset),
          MakeNumber(carries, 0, {0, most})};
}

}  // namespace regraft::backends::rtl
