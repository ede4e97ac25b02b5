// What an operation's registers imply: the sizes of its inputs, and where each element is.

#ifndef REGRAFT_BACKENDS_ETHOS_U_STREAM_GEOMETRY_H_
#define REGRAFT_BACKENDS_ETHOS_U_STREAM_GEOMETRY_H_

#include <array>
#include <cstdint>

#include "backends/ethos_u/stream/chip.h"
#include "backends/ethos_u/stream/operation.h"
#include "engine/base/interval.h"

namespace regraft::backends::ethos_u {

// The NPU takes a kernel in parts of at most this extent.
inline constexpr int64_t kSubKernelExtent = 8;

namespace geometry {

// A bias, a multiplier and a shift.
inline constexpr int64_t kRecordBytes = 10;
inline constexpr int64_t kTableSlotBytes = 256;

constexpr int64_t Volume(const Shape& shape) { return shape.height * shape.width * shape.depth; }

struct Box {
  Interval rows;
  Interval columns;
  Interval channels;
};

constexpr Box Whole(const Shape& shape) {
  return {{0, shape.height}, {0, shape.width}, {0, shape.depth}};
}

constexpr Shape ShapeOf(const Box& box) {
  return {box.rows.size(), box.columns.size(), box.channels.size()};
}

// How the kernel slides along the height or the width.
struct Axis {
  int64_t outputs = 1;
  int64_t extent = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;
  int64_t upscale = 1;

  int64_t taps() const { return (extent - 1) / dilation + 1; }
  // The input's size after upscaling. No register holds it.
  int64_t upscaled_inputs() const {
    return (outputs - 1) * stride + extent - pad_before - pad_after;
  }
  // The stored positions that these outputs read.
  Interval InputsOf(const Interval& some_outputs) const;
};

// An operation without a window has a 1x1 kernel, whatever its registers hold.
Axis Rows(const KernelOperation& operation);
Axis Columns(const KernelOperation& operation);

bool HasWindow(const KernelOperation& operation);
bool Convolves(const KernelOperation& operation);
// Whether it reads streams of weights.
bool HasWeights(const KernelOperation& operation);
bool IsPool(const KernelOperation& operation, PoolMode mode);
bool IsElementwise(const KernelOperation& operation, ElementwiseMode mode);
// Whether each output reads every input channel.
bool SumsChannels(const KernelOperation& operation);
// Whether each output is computed from the input in its own place.
bool IsPointwise(const KernelOperation& operation);
bool HasTwoOperands(const KernelOperation& operation);
// On a U85, LRELU has that scale for its negative side.
bool ScalesSecondOperand(const KernelOperation& operation);
bool UsesIfm2(const KernelOperation& operation);
// Whether each of these is in memory.
bool ReadsIfm(const KernelOperation& operation);
bool ReadsIfm2(const KernelOperation& operation);
bool WritesOfm(const KernelOperation& operation);
// Whether it is an operation of a chain, other than the first.
bool ContinuesChain(const KernelOperation& operation);
// Whether the result is transposed or reversed.
bool Rearranges(const KernelOperation& operation);
bool IsPadded(const Window& window);

// The pixels that these outputs of a resize may read.
Interval InputsOf(const Sampling& sampling, const Interval& outputs);

// For each axis of the stored result, which axis of the computed one it is.
std::array<int, 3> StoredAxes(Transposition transposition);
// Where the outputs in a box are stored.
Box StoredBox(const KernelOperation& operation, const Box& outputs);
Shape StoredShape(const KernelOperation& operation);

// What the outputs in a box read.
Box IfmBox(const KernelOperation& operation, const Box& outputs);
Box Ifm2Box(const KernelOperation& operation, const Box& outputs);
Shape IfmShape(const KernelOperation& operation);
Shape Ifm2Shape(const KernelOperation& operation);

// The input channels that the NPU holds at a time.
int64_t IfmBlockDepth(const KernelOperation& operation, const Chip& chip);
// A sub-kernel takes a U85 at least as long as this many taps.
int64_t LeastTaps(const KernelOperation& operation);

// A record has a bias, a multiplier and a byte for the shift, in that order.
struct RecordForm {
  int bias_bytes;
  int multiplier_bytes;
  int multiplier_bits;
};
RecordForm RecordFormOf(const KernelOperation& operation, const Chip& chip);

// Of all its streams.
int64_t WeightBytes(const KernelOperation& operation);
// How many records a core reads, for the channels and for any fill.
int64_t RecordCount(const KernelOperation& operation, const Chip& chip, int core);

int64_t AddressOf(const FeatureMap& map, int64_t y, int64_t x, int64_t channel);

// From the first of the table banks.
inline int64_t TableOffset(const KernelOperation& operation) {
  return kTableSlotBytes * operation.table_index;
}
// 0 if it reads none. On a U85, TANH and SIGMOID have a table too.
int64_t TableBytes(const KernelOperation& operation, const Chip& chip);

}  // namespace geometry

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_STREAM_GEOMETRY_H_
