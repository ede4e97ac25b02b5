// A row is a slice of a tensor along one axis, and a strip is a run of rows.

#ifndef REGRAFT_BACKENDS_C_ROWS_ROWS_H_
#define REGRAFT_BACKENDS_C_ROWS_ROWS_H_

#include <algorithm>
#include <compare>
#include <cstdint>

#include "engine/ir/tensor.h"

namespace regraft::backends::c {

struct Strip {
  int64_t first = 0;
  int64_t end = 0;

  int64_t size() const { return std::max<int64_t>(end - first, 0); }
  Strip Union(Strip other) const {
    return {std::min(first, other.first), std::max(end, other.end)};
  }
  auto operator<=>(const Strip&) const = default;
};

// A tensor as `planes` times `rows` runs of bytes. With channels last it has one plane.
struct RowLayout {
  int64_t planes = 1;
  int64_t rows = 1;
  int64_t row_bytes = 0;

  static RowLayout Of(const ir::TensorType& type, size_t axis) {
    RowLayout layout{1, type.shape[axis].size, type.dtype.bytes()};
    for (size_t k = 0; k < type.shape.size(); ++k) {
      if (k != axis) (k < axis ? layout.planes : layout.row_bytes) *= type.shape[k].size;
    }
    return layout;
  }

  bool operator==(const RowLayout&) const = default;
};

}  // namespace regraft::backends::c

#endif  // REGRAFT_BACKENDS_C_ROWS_ROWS_H_
