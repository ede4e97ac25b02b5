#include "backends/rtl/unfolded/cuts.h"

#include <algorithm>

namespace regraft::backends::rtl {

std::vector<std::vector<int>> LastReads(const Circuit& circuit, const std::vector<Bits>& results) {
  const std::vector<Gate>& gates = circuit.gates();
  std::vector<std::vector<int>> reads(gates.size());
  const auto read = [&](const std::vector<Bits>& operands, int level) {
    for (const Bits& bits : operands) {
      for (const Bit bit : bits) {
        if (bit.is_constant()) continue;
        reads[bit.gate].resize(gates[bit.gate].width);
        reads[bit.gate][bit.index] = std::max(reads[bit.gate][bit.index], level);
      }
    }
  };
  read(results, kToTheEnd);
  for (size_t k = gates.size(); k-- > 0;) {
    if (!reads[k].empty()) read(gates[k].operands, gates[k].level);
  }
  return reads;
}

int CycleOf(const Cuts& cuts, int level) {
  return static_cast<int>(std::ranges::lower_bound(cuts, level) - cuts.begin());
}

Cuts CutsOf(const Circuit& circuit, const std::vector<Bits>& results, Pace pace,
            bool ends_in_registers) {
  const std::vector<Gate>& gates = circuit.gates();
  const std::vector<std::vector<int>> reads = LastReads(circuit, results);
  int levels = 1;
  for (size_t k = 0; k < gates.size(); ++k)
    levels = std::max(levels, reads[k].empty() ? 0 : gates[k].level + 1);
  std::vector<int64_t> delays(levels, pace.level);
  // The bits that a cut after each level would hold.
  std::vector<int64_t> held(levels);
  for (size_t k = 0; k < gates.size(); ++k) {
    const Gate& gate = gates[k];
    if (!reads[k].empty() && gate.is_adder())
      delays[gate.level] = std::max(delays[gate.level], pace.level + gate.width * pace.carry);
    for (const int last : reads[k]) {
      for (int level = gate.level; level < std::min(last, levels); ++level) ++held[level];
    }
  }

  // For each count of levels, the best way to end a cycle after them.
  struct Way {
    Cuts cuts;
    int64_t flip_flops = 0;
  };
  std::vector<Way> best(levels + 1);
  const auto price = [](const Way& way) { return std::pair(way.cuts.size(), way.flip_flops); };
  for (int end = 1; end <= levels; ++end) {
    best[end] = best[end - 1];
    int64_t delay = delays[end - 1];
    for (int first = end - 2; first >= 0 && (delay += delays[first]) <= pace.cycle; --first) {
      if (price(best[first]) < price(best[end])) best[end] = best[first];
    }
    if (end == levels && !ends_in_registers) break;
    best[end].cuts.push_back(end - 1);
    best[end].flip_flops += held[end - 1];
  }
  return best[levels].cuts;
}

std::vector<GateCosts> CostsOf(const Circuit& circuit, const std::vector<Bits>& results,
                               const Cuts& cuts, bool has_wide_luts) {
  const std::vector<std::vector<int>> reads = LastReads(circuit, results);
  std::vector<GateCosts> costs(reads.size());
  for (size_t k = 0; k < reads.size(); ++k) {
    if (reads[k].empty()) continue;
    const Gate& gate = circuit.gates()[k];
    costs[k].luts = has_wide_luts ? gate.luts : gate.is_adder() ? gate.width : gate.luts * 3 / 2;
    for (const int last : reads[k])
      costs[k].flip_flops += std::max(CycleOf(cuts, last) - CycleOf(cuts, gate.level), 0);
  }
  return costs;
}

}  // namespace regraft::backends::rtl
