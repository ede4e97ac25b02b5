// Valid operations for an Ethos-U55 with 128 MACs, for tests to change one thing in.

#ifndef REGRAFT_TESTS_SUPPORT_NPU_OPERATIONS_H_
#define REGRAFT_TESTS_SUPPORT_NPU_OPERATIONS_H_

#include "backends/ethos_u/stream/operation.h"

namespace regraft::backends::ethos_u {

// int8, in NHWC.
inline FeatureMap DenseMap(int64_t base, const Shape& shape) {
  return {.region = kArenaRegion,
          .bases = {base},
          .width0 = shape.width,
          .height0 = shape.height,
          .height1 = shape.height,
          .stride_x = shape.depth,
          .stride_y = shape.width * shape.depth};
}

// In blocks of two rows.
inline KernelOperation CopyOperation(int64_t from, int64_t to, const Shape& shape = {8, 8, 16}) {
  return {.ifm = DenseMap(from, shape),
          .ifm_depth = shape.depth,
          .ofm = DenseMap(to, shape),
          .ofm_shape = shape,
          .uses_ofm_scale = true,
          .activation_min = -128,
          .activation_max = 127,
          .block = {2, 8, 16},
          .ifm_buffer_end = 6,
          .accumulator_start = 14};
}

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_TESTS_SUPPORT_NPU_OPERATIONS_H_
