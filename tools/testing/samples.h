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

// Says how `got` differs from `want`, if it does. Floats may be off by `tolerance` times the
// largest finite magnitude in `want` (or 1), and integers by `tolerance` steps.
std::optional<std::string> Mismatch(const ir::Tensor& got, const ir::Tensor& want,
                                    double tolerance);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_SAMPLES_H_
