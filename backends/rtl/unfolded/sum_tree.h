#ifndef REGRAFT_BACKENDS_RTL_UNFOLDED_SUM_TREE_H_
#define REGRAFT_BACKENDS_RTL_UNFOLDED_SUM_TREE_H_

#include <vector>

#include "backends/rtl/unfolded/number.h"

namespace regraft::backends::rtl {

// Adds the terms in few levels, and pairs those whose bits are in about the same places. `range` is
// that of the sum.
//
// With `has_wide_luts`, an adder's LUTs have room for a full adder before one operand. Then two
// adders make two terms of five, where they would otherwise make three.
Number Sum(Circuit& circuit, std::vector<Number> terms, loops::Range range, bool has_wide_luts);

}  // namespace regraft::backends::rtl

#endif  // REGRAFT_BACKENDS_RTL_UNFOLDED_SUM_TREE_H_
