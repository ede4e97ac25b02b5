// Cuts a circuit into the cycles of a pipeline, and works out what it then takes.

#ifndef REGRAFT_BACKENDS_RTL_UNFOLDED_CUTS_H_
#define REGRAFT_BACKENDS_RTL_UNFOLDED_CUTS_H_

#include <cstdint>
#include <limits>
#include <vector>

#include "backends/rtl/unfolded/circuit.h"

namespace regraft::backends::rtl {

// The level at which a circuit's results are read.
inline constexpr int kToTheEnd = std::numeric_limits<int>::max();

// For each bit of each gate, the last level that reads it. A gate that is not needed has no bits.
std::vector<std::vector<int>> LastReads(const Circuit& circuit, const std::vector<Bits>& results);

// In picoseconds.
struct Pace {
  // What is left of a cycle for logic.
  int64_t cycle = 0;
  // For each level, and for each bit of its longest carry chain.
  int64_t level = 0;
  int64_t carry = 0;
};

// Registers come after each of these levels.
using Cuts = std::vector<int>;

int CycleOf(const Cuts& cuts, int level);

// The fewest cuts that keep the pace, in the places that need the fewest flip-flops. A level that
// is too slow by itself gets a cycle of its own.
Cuts CutsOf(const Circuit& circuit, const std::vector<Bits>& results, Pace pace,
            bool ends_in_registers);

struct GateCosts {
  int64_t luts = 0;
  int64_t flip_flops = 0;
};

// Estimates for each gate. Without `has_wide_luts`, they are for LUTs of four inputs, of which a
// carry chain takes one for each bit.
std::vector<GateCosts> CostsOf(const Circuit& circuit, const std::vector<Bits>& results,
                               const Cuts& cuts, bool has_wide_luts);

}  // namespace regraft::backends::rtl

#endif  // REGRAFT_BACKENDS_RTL_UNFOLDED_CUTS_H_
