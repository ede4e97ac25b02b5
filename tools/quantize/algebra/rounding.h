// Chooses the integers for a matrix of weights, so that its products with the rounded inputs are
// nearest to the float layer's.

#ifndef REGRAFT_TOOLS_QUANTIZE_ALGEBRA_ROUNDING_H_
#define REGRAFT_TOOLS_QUANTIZE_ALGEBRA_ROUNDING_H_

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

namespace regraft::quantize {

// Each row of weights is multiplied with `depth` inputs. The rows are in equal groups, and each
// group has inputs of its own.
struct MatrixShape {
  int64_t rows = 0;
  int64_t depth = 0;
  int64_t groups = 1;
};

// Sums over the inputs that a matrix was given. A long sum is cut into blocks, which are taken to
// be independent, so that time and memory grow with the depth and not with its square.
class Moments {
 public:
  struct Block {
    int64_t group = 0;
    int64_t first = 0;
    int64_t size = 0;
    double count = 0;
    // Of the rounded inputs, and of their errors.
    std::vector<float> inputs;
    std::vector<float> errors;
    // Of each input times each input, and each input times each error.
    std::vector<float> input_products;
    std::vector<float> error_products;
  };

  Moments() = default;
  explicit Moments(const MatrixShape& shape);

  // Fills the values of one input of a group, before and after rounding, in each product.
  using Reader = std::function<void(int64_t group, int64_t input, std::span<float> exact,
                                    std::span<float> rounded)>;
  // Takes in so many products. It calls `read` from several threads.
  void Add(int64_t count, const Reader& read);

  // Those of each group in turn.
  const std::vector<Block>& blocks() const { return blocks_; }

 private:
  std::vector<Block> blocks_;
};

struct RoundedWeights {
  std::vector<int8_t> stored;
  // These have an entry for each row.
  std::vector<float> scales;
  std::vector<float> bias_changes;
  // What rounding alone adds to each weight and each bias, without what makes up for the inputs.
  std::vector<float> errors;
  std::vector<float> bias_errors;
};

struct WeightLimits {
  int bits = 8;
  // For each row.
  std::vector<float> least_scales;
  // Whether a bias can take up the mean error.
  bool has_bias = false;
  // Larger weights are clipped, unless the least scale says otherwise.
  float most_scale = std::numeric_limits<float>::infinity();
  // For all the rows of a group.
  bool has_one_scale = false;
};

RoundedWeights RoundWeights(std::span<const float> weights, const MatrixShape& shape,
                            const Moments& moments, const WeightLimits& limits);

}  // namespace regraft::quantize

#endif  // REGRAFT_TOOLS_QUANTIZE_ALGEBRA_ROUNDING_H_
