#ifndef REGRAFT_BACKENDS_RTL_UNFOLDED_CIRCUIT_TEXT_H_
#define REGRAFT_BACKENDS_RTL_UNFOLDED_CIRCUIT_TEXT_H_

#include <string>
#include <vector>

#include "backends/rtl/unfolded/circuit.h"
#include "backends/rtl/unfolded/cuts.h"

namespace regraft::backends::rtl {

// The gates before `end` that no earlier part has.
struct CircuitPart {
  std::string title;
  size_t end = 0;
};

// Verilog statements that make `y_data` of `x_data`. The registers load on `advance`.
std::string CircuitText(const Circuit& circuit, const std::vector<Bits>& results, const Cuts& cuts,
                        const std::vector<CircuitPart>& parts);

}  // namespace regraft::backends::rtl

#endif  // REGRAFT_BACKENDS_RTL_UNFOLDED_CIRCUIT_TEXT_H_
