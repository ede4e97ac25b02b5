// Arithmetic on whole tensors of floats.

#ifndef REGRAFT_TOOLS_QUANTIZE_ALGEBRA_ARRAYS_H_
#define REGRAFT_TOOLS_QUANTIZE_ALGEBRA_ARRAYS_H_

#include <span>
#include <vector>

#include "engine/ir/tensor.h"

namespace regraft::quantize {

// The first `count` of these are each number below it once, in an order that scatters them.
inline int64_t Scattered(int64_t k, int64_t count) {
  constexpr int64_t kLargePrime = 2'654'435'761;
  return k * kLargePrime % count;
}

// The tensor must be float32.
inline std::span<const float> FloatsOf(const ir::Tensor& tensor) {
  return {reinterpret_cast<const float*>(tensor.bytes().data()),
          tensor.bytes().size() / sizeof(float)};
}

template <typename Element>
ir::Tensor TensorOf(const ir::TensorType& type, const std::vector<Element>& elements) {
  return {type, std::string(reinterpret_cast<const char*>(elements.data()),
                            elements.size() * sizeof(Element))};
}

// Lowers `low` and raises `high` to take in `values`, element by element. Returns false for a NaN.
bool TakeIn(std::span<const float> values, std::span<float> low, std::span<float> high);

// The multiples of `step`, from `lowest` to `highest` steps, that integers can stand for.
struct Levels {
  static Levels Of(ir::DType dtype, const ir::Quantization& quant);

  float step = 1;
  float lowest = 0;
  float highest = 0;
};

// Puts the nearest level of each value in `rounded`.
void RoundTo(const Levels& levels, std::span<const float> values, std::span<float> rounded);
ir::Tensor RoundedTo(const Levels& levels, const ir::Tensor& tensor);
// Rounds samples of one tensor, but leaves out of each element the error that all samples share.
// Clipping is left as it is.
std::vector<ir::Tensor> RoundedWithoutBias(const Levels& levels,
                                           const std::vector<ir::Tensor>& samples);

}  // namespace regraft::quantize

#endif  // REGRAFT_TOOLS_QUANTIZE_ALGEBRA_ARRAYS_H_
