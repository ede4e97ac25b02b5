#include "backends/rtl/unfolded/staircase.h"

#include <algorithm>
#include <bit>

#include "backends/rtl/unfolded/sum_tree.h"

namespace regraft::backends::rtl {
namespace {

using loops::Range;
using Op = Gate::Op;

// Whether some unsigned bits are at least a constant.
Bit AtLeast(Circuit& circuit, const Bits& bits, int64_t least, bool is_light) {
  const int width = static_cast<int>(bits.size());
  if (least <= 0) return ~Bit();
  if (least >> width != 0) return {};
  const int first = std::countr_zero(static_cast<uint64_t>(least));
  if (first == width - 1) return bits.back();
  return circuit.Add({.op = Op::kAtLeast,
                      .operands = {Slice(bits, first, width)},
                      .constants = {least >> first},
                      .luts = (width - first + 3) / 5,
                      .is_light = is_light})[0];
}

// There are at least three thresholds.
std::optional<Rounding> RoundingOf(const std::vector<int64_t>& thresholds, int64_t lowest) {
  constexpr int kMostBits = 60;
  const auto two_steps = static_cast<uint64_t>(thresholds[2] - thresholds[0]);
  if (two_steps < 2 || !std::has_single_bit(two_steps)) return std::nullopt;
  const int shift = std::countr_zero(two_steps) - 1;
  if (shift + WidthOf({lowest, lowest + std::ssize(thresholds)}) > kMostBits) return std::nullopt;
  for (const auto ties : {Rounding::Ties::kNone, Rounding::Ties::kToEven, Rounding::Ties::kToOdd}) {
    if (shift == 0 && ties != Rounding::Ties::kNone) break;
    Rounding rounding{shift, 0, ties};
    rounding.addend = rounding.StartOf(lowest + 1) - thresholds[0];
    int64_t level = lowest;
    if (std::ranges::all_of(thresholds,
                            [&](int64_t at) { return at == rounding.StartOf(++level); }))
      return rounding;
  }
  return std::nullopt;
}

// Each comparison chooses the threshold of the next, and gives one bit of the count.
Number Search(Circuit& circuit, const Number& x, const std::vector<int64_t>& thresholds) {
  constexpr int kLutInputs = 6;
  const int steps = WidthOf({0, std::ssize(thresholds)});
  const int64_t never = x.range.high + 1;
  Bits path;
  for (int step = 0; step < steps; ++step) {
    Gate table{.op = Op::kTable, .operands = {path}, .is_light = true};
    int64_t varying = 0;
    for (size_t span = 0; span < size_t{1} << step; ++span) {
      const size_t middle = ((2 * span + 1) << (steps - 1 - step)) - 1;
      table.constants.push_back((middle < thresholds.size() ? thresholds[middle] : never) -
                                x.offset);
      varying |= table.constants[0] ^ table.constants.back();
    }
    if (step == 0) {
      path = {AtLeast(circuit, x.bits, table.constants[0], false)};
      continue;
    }
    // One more bit takes the borrow.
    const int width = WidthOf({0, never - x.offset}) + 1;
    table.width = width;
    table.luts = int64_t{std::popcount(static_cast<uint64_t>(varying))} *
                 (step < kLutInputs ? 1 : 1 + (1 << (step - kLutInputs)));
    const Bits difference =
        circuit.Add({.op = Op::kSubtract,
                     .width = width,
                     .operands = {Slice(x.bits, 0, width), circuit.Add(table)}});
    path.insert(path.begin(), ~difference.back());
  }
  return MakeNumber(path, 0, {0, std::ssize(thresholds)});
}

}  // namespace

int64_t Rounding::StartOf(int64_t level) const {
  const int64_t start = (level << shift) - addend;
  if (level % 2 == 0 || ties == Ties::kNone) return start;
  return ties == Ties::kToEven ? start + 1 : start - 1;
}

int64_t Rounding::LevelOf(int64_t x) const {
  const int64_t level = (x + addend) >> shift;
  if (x < StartOf(level)) return level - 1;
  return x < StartOf(level + 1) ? level : level + 1;
}

Number Round(Circuit& circuit, const Number& x, Rounding rounding, Range levels) {
  levels = {std::clamp(rounding.LevelOf(x.range.low), levels.low, levels.high),
            std::clamp(rounding.LevelOf(x.range.high), levels.low, levels.high)};
  if (levels.low == levels.high) return ConstantNumber(levels.low);
  const Number sum = Plus(x, rounding.addend);
  const Range reach = {sum.range.low >> rounding.shift, sum.range.high >> rounding.shift};
  const int width = WidthOf(levels);
  const Bits code = CodeOf(circuit, sum, rounding.shift + std::max(WidthOf(reach), width));
  const Bits whole = Slice(code, rounding.shift, static_cast<int>(code.size()));
  Bits level = Slice(whole, 0, width);

  // The whole parts that stay within the levels, even at a tie.
  Range safe = levels;
  if (rounding.ties != Rounding::Ties::kNone) {
    const bool is_to_even = rounding.ties == Rounding::Ties::kToEven;
    const Bits fraction = Slice(code, 0, rounding.shift);
    const Bit last = is_to_even ? AtLeast(circuit, fraction, 1, true)
                                : ~AtLeast(circuit, Inverted(fraction), 1, true);
    level[0] = circuit.Add({.op = Op::kMajority,
                            .operands = {{level[0]}, {last}, {is_to_even ? Bit() : ~Bit()}},
                            .is_light = true})[0];
    safe.low += is_to_even && levels.low % 2 != 0 ? 1 : 0;
    safe.high -= !is_to_even && levels.high % 2 == 0 ? 1 : 0;
  }
  const Number quotient = FromCode(whole, reach);
  const auto reaches = [&](int64_t least) {
    if (least <= reach.low) return ~Bit();
    return least > reach.high ? Bit()
                              : AtLeast(circuit, quotient.bits, least - quotient.offset, true);
  };
  const Bit is_below = ~reaches(safe.low);
  const Bit is_above = reaches(safe.high + 1);
  if (is_below == Bit() && is_above == Bit()) return FromCode(level, levels);
  return FromCode(circuit.Add({.op = Op::kSaturate,
                               .width = width,
                               .operands = {{is_below}, {is_above}, level},
                               .constants = {levels.low, levels.high},
                               .luts = width}),
                  levels);
}

Number Staircase(Circuit& circuit, const Number& x, std::vector<int64_t> thresholds,
                 int64_t lowest) {
  constexpr int64_t kMostComparisons = 3;
  lowest += static_cast<int64_t>(
      std::erase_if(thresholds, [&](int64_t at) { return at <= x.range.low; }));
  std::erase_if(thresholds, [&](int64_t at) { return at > x.range.high; });
  const int64_t count = std::ssize(thresholds);
  if (count <= kMostComparisons) {
    std::vector<Number> reached;
    reached.reserve(thresholds.size());
    for (const int64_t at : thresholds)
      reached.push_back(MakeNumber({AtLeast(circuit, x.bits, at - x.offset, false)}, 0, {0, 1}));
    return Plus(Sum(circuit, reached, {0, count}, false), lowest);
  }
  if (const std::optional<Rounding> rounding = RoundingOf(thresholds, lowest))
    return Round(circuit, x, *rounding, {lowest, lowest + count});
  return Plus(Search(circuit, x, thresholds), lowest);
}

}  // namespace regraft::backends::rtl
