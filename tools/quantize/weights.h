// Fits the integers of the weights to what each layer is given.

#ifndef REGRAFT_TOOLS_QUANTIZE_WEIGHTS_H_
#define REGRAFT_TOOLS_QUANTIZE_WEIGHTS_H_

#include "tools/quantize/running/feed.h"
#include "tools/quantize/scheme/scheme.h"

namespace regraft::quantize {

// The float model with the scheme's weights and biases, before any rounding.
Changes FloatWeightsOf(const Scheme& scheme);

// Gathers each filter's `moments` from about so many pixels, and sets its `rounded`. It takes one
// layer after another, so that each makes up for the errors before it. `floats` are the scheme's
// float weights. Returns the model that the integers stand for.
Changes FitWeights(Scheme& scheme, const Feed& feed, const Changes& floats, int64_t pixels);

// From the filter's moments.
RoundedWeights RoundedAs(ir::DType dtype, const Filter& filter, const Scheme& scheme);

// Adds only the errors of rounding the weights.
void AddErrors(const Filter& filter, const RoundedWeights& rounded, Changes& changes);

}  // namespace regraft::quantize

#endif  // REGRAFT_TOOLS_QUANTIZE_WEIGHTS_H_
