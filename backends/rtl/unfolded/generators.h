// What the `call` of a generated block can name. Each makes the elements of one word from those of
// another, and docs/targets/rtl.md lists their arguments.

#ifndef REGRAFT_BACKENDS_RTL_UNFOLDED_GENERATORS_H_
#define REGRAFT_BACKENDS_RTL_UNFOLDED_GENERATORS_H_

#include <vector>

#include "backends/dataflow/design.h"
#include "backends/rtl/unfolded/number.h"

namespace regraft::backends::rtl {

// The elements of the stage's input word, as gates that read it. These throw for a faulty rule.
std::vector<Number> ReadWord(Circuit& circuit, const dataflow::Stage& stage);

// The elements of its output word, each within the port's dtype. `has_wide_luts` is as for Sum().
std::vector<Number> Generate(Circuit& circuit, const dataflow::Stage& stage,
                             const std::vector<Number>& word, bool has_wide_luts);

}  // namespace regraft::backends::rtl

#endif  // REGRAFT_BACKENDS_RTL_UNFOLDED_GENERATORS_H_
