// Convolutions and pools.

#include <algorithm>
#include <limits>

#include "absl/strings/str_cat.h"
#include "backends/ethos_u/simulator/filter.h"
#include "backends/ethos_u/simulator/units.h"
#include "backends/ethos_u/stream/geometry.h"
#include "engine/base/error.h"

namespace regraft::backends::ethos_u::simulator {
namespace {

struct Tap {
  int64_t index;
  // Of the input that it reads.
  int64_t position;
};

// Leaves out the taps on padding and on inserted zeros.
void FindTaps(const geometry::Axis& axis, Upscale upscale, int64_t output, std::vector<Tap>& taps) {
  taps.clear();
  for (int64_t k = 0; k < axis.taps(); ++k) {
    const int64_t at = output * axis.stride + k * axis.dilation - axis.pad_before;
    if (at < 0 || at >= axis.upscaled_inputs() || (upscale == Upscale::kZeros && at % 2 != 0))
      continue;
    taps.push_back({k, at / axis.upscale});
  }
}

// Calls `compute` for each output pixel, with its channels and the taps of its window. Those count
// row-major, in the kernel and in the input's pixels.
template <typename Compute>
Elements Slide(const KernelOperation& operation, const Compute& compute) {
  const geometry::Axis rows = geometry::Rows(operation);
  const geometry::Axis columns = geometry::Columns(operation);
  const int64_t input_width = geometry::IfmShape(operation).width;
  Elements output(operation.ofm_shape);
  std::vector<Tap> row_taps;
  std::vector<Tap> column_taps;
  std::vector<Tap> taps;
  for (int64_t y = 0; y < rows.outputs; ++y) {
    FindTaps(rows, operation.upscale, y, row_taps);
    for (int64_t x = 0; x < columns.outputs; ++x) {
      FindTaps(columns, operation.upscale, x, column_taps);
      taps.clear();
      for (const Tap& row : row_taps) {
        for (const Tap& column : column_taps) {
          taps.push_back({row.index * columns.taps() + column.index,
                          row.position * input_width + column.position});
        }
      }
      compute(std::span(output.Pixel(y, x), output.shape.depth), taps);
    }
  }
  return output;
}

int64_t Accumulated(int64_t sum, const KernelOperation& operation) {
  const int bits = operation.accumulator == Accumulator::kInt40 ? 40 : 32;
  const int64_t limit = int64_t{1} << (bits - 1);
  if (sum >= -limit && sum < limit) return sum;
  throw Error(absl::StrCat("a sum of ", sum, " overflows the ", bits,
                           "-bit accumulator, and what the NPU does then is not known."));
}

// The count is a multiple of 8, and saying so lets the compiler use vector instructions.
template <typename Input, typename Sum>
Sum Dot(const Input* inputs, const int16_t* weights, int64_t count) {
  Sum sum = 0;
  for (int64_t k = 0; k < (count & ~int64_t{7}); ++k) sum += Sum{inputs[k]} * weights[k];
  return sum;
}

template <typename Input, typename Sum>
Elements SumProducts(const KernelOperation& operation, const Elements& input,
                     const Filter& filter) {
  const int64_t pixels = input.shape.height * input.shape.width;
  std::vector<Input> padded(pixels * filter.depth);
  for (int64_t k = 0; k < pixels; ++k) {
    std::copy_n(&input.values[k * input.shape.depth], input.shape.depth, &padded[k * filter.depth]);
  }
  return Slide(operation, [&](std::span<int64_t> sums, const std::vector<Tap>& taps) {
    for (const Tap& tap : taps) {
      const Input* inputs = &padded[tap.position * filter.depth];
      const int16_t* weights = &filter.weights[tap.index * sums.size() * filter.depth];
      for (int64_t& sum : sums) {
        sum += Dot<Input, Sum>(inputs, weights, filter.depth);
        weights += filter.depth;
      }
    }
  });
}

Elements SumsOfConv(const KernelOperation& operation, const Elements& input, const Filter& filter) {
  // Nine bits times nine bits, that many times, fits 32.
  const bool is_narrow =
      filter.depth <= 32768 && std::ranges::all_of(input.values, [](int64_t value) {
        return value >= -255 && value <= 255;
      });
  return is_narrow ? SumProducts<int16_t, int32_t>(operation, input, filter)
                   : SumProducts<int32_t, int64_t>(operation, input, filter);
}

Elements SumsOfDepthwise(const KernelOperation& operation, const Elements& input,
                         const Filter& filter) {
  return Slide(operation, [&](std::span<int64_t> sums, const std::vector<Tap>& taps) {
    for (const Tap& tap : taps) {
      const int64_t* inputs = &input.values[tap.position * sums.size()];
      const int16_t* weights = &filter.weights[tap.index * sums.size()];
      for (size_t c = 0; c < sums.size(); ++c) sums[c] += inputs[c] * weights[c];
    }
  });
}

// Ties go away from zero.
int64_t Divided(int64_t sum, int64_t count) {
  return (2 * sum + (sum < 0 ? -count : count)) / (2 * count);
}

}  // namespace

Elements Convolve(const KernelOperation& operation, const Chip& chip, Memory& memory) {
  const Filter filter = LoadFilter(operation, chip, memory);
  const Elements input = memory.Load(operation.ifm, geometry::IfmShape(operation));
  Elements output = operation.command == Command::kConv ? SumsOfConv(operation, input, filter)
                                                        : SumsOfDepthwise(operation, input, filter);
  for (auto value = output.values.begin(); value != output.values.end();) {
    for (const Record& record : filter.records) {
      *value =
          Rescale(Accumulated(*value, operation) + record.bias, record.scale, operation.rounding);
      ++value;
    }
  }
  return output;
}

Elements Pool(const KernelOperation& operation, Memory& memory) {
  const Elements input = memory.Load(operation.ifm, geometry::IfmShape(operation));
  const int64_t depth = input.shape.depth;
  const bool is_max = operation.pool_mode == PoolMode::kMax;
  const bool is_padded = geometry::IsPadded(operation.window);
  return Slide(operation, [&](std::span<int64_t> results, const std::vector<Tap>& taps) {
    if (is_max) std::ranges::fill(results, std::numeric_limits<int64_t>::min());
    for (const Tap& tap : taps) {
      const int64_t* inputs = &input.values[tap.position * depth];
      for (int64_t c = 0; c < depth; ++c) {
        int64_t& result = results[operation.pool_mode == PoolMode::kReduceSum ? 0 : c];
        result = is_max ? std::max(result, inputs[c]) : result + inputs[c];
      }
    }
    if (is_max) return;
    for (int64_t& result : results) {
      const int64_t sum = Accumulated(result, operation);
      result = is_padded ? Divided(sum, std::ssize(taps))
                         : Rescale(sum, operation.ofm_scale, operation.rounding);
    }
  });
}

}  // namespace regraft::backends::ethos_u::simulator
