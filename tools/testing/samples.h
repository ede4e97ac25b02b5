// Tensors for tests: making them, and comparing them.

#ifndef REGRAFT_TOOLS_TESTING_SAMPLES_H_
#define REGRAFT_TOOLS_TESTING_SAMPLES_H_

#include <optional>
#include <random>
#include <string>

#include "engine/rules/test_case.h"

namespace regraft::testing {

// The standard fixes this engine's sequence, so a seed gives the same values everywhere.
using Random = std::mt19937_64;

// The spec's data, or random elements. An open dimension gets a small size.
ir::Tensor Sample(const rules::TensorSpec& spec, Random& random);

// What a tolerance is a share of: the largest finite magnitude of a float tensor, and at least 1.
double Peak(const ir::Tensor& tensor);

// The largest distance between two elements. It is infinite if the types differ, or if only one of
// the two is NaN.
double LargestError(const ir::Tensor& got, const ir::Tensor& want);

// Says where `got` is further from `want` than `allowed`, if it is.
std::optional<std::string> Excess(const ir::Tensor& got, const ir::Tensor& want, double allowed);

// The same, where floats may be off by `tolerance` times the peak of `want`, and integers by
// `tolerance` steps.
std::optional<std::string> Mismatch(const ir::Tensor& got, const ir::Tensor& want,
                                    double tolerance);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_SAMPLES_H_
