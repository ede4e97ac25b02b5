#include "backends/ethos_u/compiler/view.h"

#include <algorithm>

#include "backends/memory/rounding.h"

namespace regraft::backends::ethos_u {

Interval RowMap::InStore(const Interval& rows) const {
  return {first + rows.begin * step, first + (rows.end - 1) * step + 1};
}

Interval RowMap::InView(const Interval& store_rows, int64_t height) const {
  const auto rows_before = [&](int64_t row) {
    return std::min(DivideUp(std::max<int64_t>(row - first, 0), step), height);
  };
  return {rows_before(store_rows.begin), rows_before(store_rows.end)};
}

View View::Dense(size_t store, ir::DType dtype, const Shape& shape) {
  const int64_t pixel = shape.depth * dtype.bytes();
  return {store, dtype, shape, 0, shape.width * pixel, pixel};
}

View View::Part(const Shape& starts, const Shape& size, const Shape& steps) const {
  const int64_t skipped =
      starts.height * stride_y + starts.width * stride_x + starts.depth * dtype.bytes();
  return {store, dtype, size, offset + skipped, stride_y * steps.height, stride_x * steps.width};
}

View View::Transposed() const {
  return {store, dtype, {shape.width, shape.height, shape.depth}, offset, stride_x, stride_y};
}

std::optional<View> View::Reshaped(const Shape& wanted) const {
  if (wanted == shape) return *this;
  const int64_t pixel_stride = shape.width == 1 ? stride_y : stride_x;
  if (shape.height > 1 && stride_y != shape.width * pixel_stride) return std::nullopt;
  View result = Dense(store, dtype, wanted);
  result.offset = offset;
  if (shape.height * shape.width == 1 || pixel_stride == shape.depth * dtype.bytes()) return result;
  if (wanted.depth != shape.depth) return std::nullopt;
  result.stride_x = pixel_stride;
  result.stride_y = wanted.width * pixel_stride;
  return result;
}

Interval View::Reach(const Interval& rows) const {
  const int64_t row = (shape.width - 1) * stride_x + shape.depth * dtype.bytes();
  return {offset + rows.begin * stride_y, offset + (rows.end - 1) * stride_y + row};
}

bool View::Covers(const Store& whole) const {
  const std::optional<View> flat = Reshaped({1, 1, shape.height * shape.width * shape.depth});
  return flat && flat->Reach({0, 1}) == Interval{0, whole.bytes()};
}

bool View::IsBoxOf(const Store& whole) const {
  return dtype.bytes() == whole.element_bytes &&
         (shape.height == 1 || stride_y == whole.row_bytes()) &&
         (shape.width == 1 || stride_x == whole.pixel_bytes()) &&
         offset % whole.row_bytes() / whole.pixel_bytes() + shape.width <= whole.shape.width &&
         offset % whole.pixel_bytes() / whole.element_bytes + shape.depth <= whole.shape.depth;
}

Interval BytesReached(const View& view, const Store& store, const Interval& rows) {
  const Interval bytes = view.Reach(rows);
  if (store.layout == Layout::kNhwc) return bytes;
  return {bytes.begin - bytes.begin % store.row_bytes(), RoundUp(bytes.end, store.row_bytes())};
}

std::optional<RowMap> View::RowsIn(const Store& whole) const {
  const int64_t row = whole.row_bytes();
  const int64_t stride = shape.height == 1 ? row : stride_y;
  if (stride <= 0 || stride % row != 0 || offset % row + Reach({0, 1}).size() > row)
    return std::nullopt;
  return RowMap{offset / row, stride / row};
}

void Locate(const View& view, const Store& store, const Address& address, const Interval& rows,
            int64_t first_channel, FeatureMap& map) {
  map.region = address.region;
  map.layout = store.layout;
  map.element_bytes = view.dtype.bytes();
  map.is_signed = view.dtype.is_signed();
  map.stride_y = view.stride_y;
  map.stride_x = view.stride_x;
  map.stride_c = map.element_bytes;
  int64_t offset = view.offset + first_channel * map.element_bytes;
  if (store.layout == Layout::kNhcwb16) {
    map.stride_y = store.row_bytes();
    map.stride_x = kBrickDepth * map.element_bytes;
    map.stride_c = store.shape.width * map.stride_x;
    const int64_t in_row = offset % store.row_bytes();
    const int64_t column = in_row / store.pixel_bytes();
    const int64_t brick = in_row % store.pixel_bytes() / map.stride_x;
    offset += brick * map.stride_c + column * map.stride_x - in_row;
  }
  map.bases = {address.base + offset + rows.begin * map.stride_y, 0, 0, 0};
  map.width0 = view.shape.width;
  map.height0 = map.height1 = rows.size();
  if (!address.ring_rows) return;
  const RowMap places = view.RowsIn(store).value();
  const auto start_of = [&](int64_t row) {
    return address.base + offset % store.row_bytes() + row % *address.ring_rows * store.row_bytes();
  };
  const int64_t first_row = places.InStore(rows).begin % *address.ring_rows;
  const int64_t unwrapped = DivideUp(*address.ring_rows - first_row, places.step);
  map.bases[0] = start_of(first_row);
  if (unwrapped >= rows.size()) return;
  map.bases[2] = start_of(first_row + unwrapped * places.step);
  map.height0 = map.height1 = unwrapped;
}

}  // namespace regraft::backends::ethos_u
