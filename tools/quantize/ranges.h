// Finds what values the tensors take, and which of them their integers should cover.

#ifndef REGRAFT_TOOLS_QUANTIZE_RANGES_H_
#define REGRAFT_TOOLS_QUANTIZE_RANGES_H_

#include <array>
#include <unordered_map>
#include <vector>

#include "tools/quantize/running/feed.h"
#include "tools/quantize/scheme/scheme.h"

namespace regraft::quantize {

// What is kept of one tensor's values. Each list has the tensor's size, or a multiple of it.
struct Observed {
  // For each element, in the first half of the samples and in the second. Where they differ much,
  // new samples may go well beyond both.
  std::array<std::vector<float>, 2> lows;
  std::array<std::vector<float>, 2> highs;
  // Each element as it was in a few samples, and in other samples than the elements around it.
  std::vector<float> picks;
  double samples_per_pick = 1;
};
using Observations = std::unordered_map<const ir::Value*, Observed>;

// Of each float32 tensor of a fixed size, whose extremes it also notes as `seen`. Throws if one has
// a NaN.
Observations Observe(const ir::Graph& graph, const Feed& feed);

// Sets each group's `narrow_range`.
void ChooseRanges(Scheme& scheme, const Observations& observations);

}  // namespace regraft::quantize

#endif  // REGRAFT_TOOLS_QUANTIZE_RANGES_H_
