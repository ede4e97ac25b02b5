// A stream, cut wherever the NPU turns to another layer. A self-test runs the segments one after
// another, and looks at each result before a later one overwrites it. They have the stream's own
// operations, addresses and waits, but nothing overlaps across a cut.

#ifndef REGRAFT_BACKENDS_ETHOS_U_OUTPUT_SEGMENTS_H_
#define REGRAFT_BACKENDS_ETHOS_U_OUTPUT_SEGMENTS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "backends/ethos_u/compiler/emission.h"

namespace regraft::backends::ethos_u {

// Each of `rows` rows has `runs` runs of `bytes`.
struct Patch {
  int region = 0;
  int64_t start = 0;
  int64_t rows = 1;
  int64_t row_stride = 0;
  int64_t runs = 1;
  int64_t run_stride = 0;
  int64_t bytes = 0;
};

struct Segment {
  // Several if they are chained, since only the last one's result is then in memory.
  std::vector<const ir::Node*> nodes;
  // The numbers of its operations in the whole stream.
  Interval operations;
  // A stream of its own, since the driver resets the NPU before each.
  std::vector<uint32_t> words;
  std::vector<Patch> results;
};

std::vector<Segment> CutIntoSegments(const Emission& emission, const Chip& chip);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_OUTPUT_SEGMENTS_H_
