// How a float model is quantised: what the rules say of it, and the integers that are chosen.

#ifndef REGRAFT_TOOLS_QUANTIZE_SCHEME_SCHEME_H_
#define REGRAFT_TOOLS_QUANTIZE_SCHEME_SCHEME_H_

#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tools/quantize/algebra/rounding.h"
#include "tools/quantize/running/machine.h"

namespace regraft::quantize {

struct Range {
  float low = 0;
  float high = 0;
};

// The quantisation that a tensor must have, by its number of bits.
using Fixed = std::map<int, ir::QuantPtr>;

// Tensors that share one scale.
struct Group {
  // In the graph's order.
  std::vector<const ir::Value*> tensors;
  // Those whose values are not just moved from the others, with the range beyond which their
  // readers do not care.
  std::vector<std::pair<const ir::Value*, Range>> sources;
  std::vector<Operand> constants;
  // Empty unless all its sources agree.
  Fixed fixed;
  // What the rules allow, the narrowest first.
  std::vector<ir::DType> dtypes;

  // What its values span, with zero.
  Range range;
  // What 8 bits cover, and what 16 do.
  Range narrow_range;
  Range wide_range;
  ir::DType dtype;
  // Only for 16 bits. A layer's result must not be finer than its sums.
  float least_step = 0;

  // Whether its integers may cover less than its `range`.
  bool MayClip() const;
  ir::Quantization QuantFor(ir::DType type) const;
  ir::Quantization quant() const;
};

// A node that multiplies an input by constant weights.
struct Layer {
  Operand input;
  Operand weights;
  std::optional<Operand> bias;
  // How many elements lie between two channels of the input, and of the output.
  int64_t input_stride = 1;
  int64_t output_stride = 1;
  // For each pixel of the output and each tap: where the first channel is read, or -1 for a zero.
  std::vector<int32_t> windows;
  // Equalising changes these.
  std::vector<float> biases;

  const ir::Value& output() const { return *input.node->outputs[0]; }
};

// Weights, and the layers that share them.
struct Filter {
  std::vector<Layer> layers;
  // The axes of the weights along which the input's channels and the output's run.
  int input_axis = 0;
  int output_axis = 0;
  // A row has each tap for the first channel of its group, and then for the next.
  MatrixShape shape;
  int64_t taps = 1;
  // Equalising changes this.
  std::vector<float> matrix;
  // What the rules allow, the widest first, and what they allow beside 16-bit tensors.
  std::vector<ir::DType> dtypes;
  std::vector<ir::DType> wide_dtypes;
  // The dtypes in which all its channels must share a scale.
  std::vector<ir::DType> one_scale;

  ir::DType dtype;
  Moments moments;
  RoundedWeights rounded;

  const ir::Value& weights() const { return layers[0].weights.value(); }
  int64_t channels() const { return shape.groups * shape.depth / taps; }
  // For each element of the matrix: its place in the weights' tensor.
  std::vector<int32_t> Places() const;

  template <typename Element>
  ir::Tensor AsWeights(const std::vector<Element>& elements, ir::DType type,
                       ir::QuantPtr quant = nullptr) const {
    const std::vector<int32_t> places = Places();
    std::vector<Element> placed(elements.size());
    for (size_t k = 0; k < places.size(); ++k) placed[places[k]] = elements[k];
    return TensorOf({type, weights().type.shape, std::move(quant)}, placed);
  }
};

// If a channel of each input is multiplied by a positive number, so is that of the first output.
struct Proportion {
  const ir::Node* node = nullptr;
  std::vector<const ir::Value*> inputs;
  // For each axis of the inputs: its place in the output, or -1. Empty if elements keep their
  // order.
  std::vector<int64_t> axes;
};

struct Scheme {
  std::vector<Group> groups;
  std::vector<Filter> filters;
  std::vector<Proportion> proportions;
  // Into `groups`. Any other tensor is not stored, or stays as it is.
  std::unordered_map<const ir::Value*, size_t> group_numbers;
  // Constants that rules list among their `tensors`, for a format whose operators need integers.
  std::vector<Operand> constants;
  // The nodes that rules say can work on integers.
  std::unordered_set<const ir::Node*> integer_nodes;
  // What the rules ask of each tensor, also where its group cannot follow that.
  std::unordered_map<const ir::Value*, Fixed> fixed;

  // Null if it has none.
  const Group* GroupOf(const ir::Value& value) const {
    const auto number = group_numbers.find(&value);
    return number == group_numbers.end() ? nullptr : &groups[number->second];
  }
  // The number of its group, or else of that of what is made from it before anything is stored.
  std::optional<size_t> GroupAfter(const ir::Value& value) const;
};

// With zero among its levels. That of 16 bits has the zero point 0, as TFLite asks.
ir::Quantization QuantCovering(Range range, ir::DType dtype);
// Of the finite elements of a float32 tensor, and zero.
Range RangeOf(const ir::Tensor& tensor);

// These have their quantisations in their types.
ir::Tensor Quantized(const ir::Tensor& tensor, ir::DType dtype, const ir::Quantization& quant);
ir::Tensor QuantizedWeights(const Filter& filter);
// For an input with this scale.
ir::Tensor QuantizedBias(const Filter& filter, const Layer& layer, float scale, ir::DType dtype);

}  // namespace regraft::quantize

#endif  // REGRAFT_TOOLS_QUANTIZE_SCHEME_SCHEME_H_
