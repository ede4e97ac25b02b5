#ifndef REGRAFT_TOOLS_QUANTIZE_EQUALIZATION_H_
#define REGRAFT_TOOLS_QUANTIZE_EQUALIZATION_H_

#include "tools/quantize/ranges.h"

namespace regraft::quantize {

// Makes the narrow channels between layers wider, so that they get more of their tensor's steps.
// The layers that write a channel multiply it, and those that read it divide. No tensor's range
// grows, so a clamp cuts no value that was seen. What was observed is multiplied too.
void Equalize(const ir::Graph& graph, Observations& observations, Scheme& scheme);

}  // namespace regraft::quantize

#endif  // REGRAFT_TOOLS_QUANTIZE_EQUALIZATION_H_
