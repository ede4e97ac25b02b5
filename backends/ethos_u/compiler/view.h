// Where a feature map is: a store is a piece of memory, and a view is a strided part of one.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_VIEW_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_VIEW_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "backends/ethos_u/stream/operation.h"
#include "engine/base/interval.h"
#include "engine/ir/graph.h"

namespace regraft::backends::ethos_u {

struct Store {
  Shape shape;
  int element_bytes = 1;
  Layout layout = Layout::kNhwc;
  std::optional<ir::Tensor> constant;
  // The values that the CPU sees here.
  std::vector<const ir::Value*> values;
  // Whether it is filled before the first layer, and needed after the last.
  bool is_given = false;
  bool is_kept = false;
  // Whether it is among Run::fed.
  bool is_fed = false;
  // Whether a layer that is on its side uses it.
  bool is_sideways = false;
  // By position, in order.
  std::vector<size_t> writers;
  std::vector<size_t> readers;

  int64_t pixel_bytes() const { return shape.depth * element_bytes; }
  int64_t row_bytes() const { return shape.width * pixel_bytes(); }
  int64_t bytes() const { return shape.height * row_bytes(); }
};

// Row y of a view lies within the row `first + y * step` of its store.
struct RowMap {
  int64_t first = 0;
  int64_t step = 1;

  Interval InStore(const Interval& rows) const;
  // Those of a view of `height` rows that lie there. If none do, it is at the view's nearer end.
  Interval InView(const Interval& store_rows, int64_t height) const;
};

// The offset and the strides are in bytes, as if the store were NHWC.
struct View {
  size_t store = 0;
  ir::DType dtype;
  Shape shape;
  int64_t offset = 0;
  int64_t stride_y = 0;
  int64_t stride_x = 0;

  static View Dense(size_t store, ir::DType dtype, const Shape& shape);

  View Part(const Shape& starts, const Shape& size, const Shape& steps) const;
  View Transposed() const;
  // Empty if strides cannot express it.
  std::optional<View> Reshaped(const Shape& wanted) const;

  // From the first byte of these rows to their last.
  Interval Reach(const Interval& rows) const;
  // Whether it is all of the store's bytes, in their order.
  bool Covers(const Store& whole) const;
  // Whether its rows, columns and channels are some of the store's own, without gaps.
  bool IsBoxOf(const Store& whole) const;
  // Empty if its rows do not each lie within one of the store's.
  std::optional<RowMap> RowsIn(const Store& whole) const;

  bool operator==(const View&) const = default;
};

// As View::Reach(), but in the store's own layout.
Interval BytesReached(const View& view, const Store& store, const Interval& rows);

// Where a store is during a run. A ring holds only so many rows, with row y at y % ring_rows.
struct Address {
  int region = kArenaRegion;
  int64_t base = 0;
  std::optional<int64_t> ring_rows;
};

// The registers for these rows of a view, from a channel on. The zero point is left as it is.
void Locate(const View& view, const Store& store, const Address& address, const Interval& rows,
            int64_t first_channel, FeatureMap& map);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_VIEW_H_
