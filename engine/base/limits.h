// The stated limits. Each is far above real use, and input past one is refused.

#ifndef REGRAFT_ENGINE_BASE_LIMITS_H_
#define REGRAFT_ENGINE_BASE_LIMITS_H_

#include <cstdint>

namespace regraft::limits {

inline constexpr int64_t kFileBytes = (int64_t{1} << 31) - 1;
inline constexpr int64_t kTensorBytes = int64_t{1} << 30;
inline constexpr int64_t kRank = 16;

// Brackets in YAML and in expressions, and operators that expand into each other.
inline constexpr int kNesting = 64;
// Values in one rule file, with its aliases written out.
inline constexpr int64_t kYamlNodes = 1 << 20;
inline constexpr int64_t kListLength = 1 << 22;
// Expressions evaluated for one node or one rule.
inline constexpr int64_t kEvaluationSteps = int64_t{1} << 26;
// Loop iterations of one computation at compile time.
inline constexpr int64_t kCompileTimeIterations = int64_t{1} << 28;

}  // namespace regraft::limits

#endif  // REGRAFT_ENGINE_BASE_LIMITS_H_
