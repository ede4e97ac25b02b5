#ifndef REGRAFT_BACKENDS_RTL_UNFOLDED_MATRIX_H_
#define REGRAFT_BACKENDS_RTL_UNFOLDED_MATRIX_H_

#include <vector>

#include "backends/rtl/unfolded/number.h"
#include "backends/rtl/unfolded/sharing.h"

namespace regraft::backends::rtl {

// A constant matrix times the inputs, as a graph of shared adders. `has_wide_luts` is as for Sum().
std::vector<Number> Multiply(Circuit& circuit, Matrix matrix, const std::vector<Number>& inputs,
                             bool has_wide_luts);

}  // namespace regraft::backends::rtl

#endif  // REGRAFT_BACKENDS_RTL_UNFOLDED_MATRIX_H_
