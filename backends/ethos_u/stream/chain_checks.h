// What passes from one operation of a U85 to the next without memory: chained results, and sums.

#ifndef REGRAFT_BACKENDS_ETHOS_U_STREAM_CHAIN_CHECKS_H_
#define REGRAFT_BACKENDS_ETHOS_U_STREAM_CHAIN_CHECKS_H_

#include <vector>

#include "backends/ethos_u/stream/operation_checks.h"

namespace regraft::backends::ethos_u {

inline constexpr size_t kLongestChain = 4;
// Of the feature maps that a chain reads from memory.
inline constexpr int kMostChainInputs = 3;

class ChainCheck {
 public:
  explicit ChainCheck(const Objection& object) : object_(object) {}

  // Whether the latest kernel operation has a chained result.
  bool is_open() const { return !members_.empty(); }

  // The operation must outlive it.
  void Add(const KernelOperation& operation);
  // For what cannot come between the operations of a chain.
  void Interrupt(const char* what);

 private:
  void CheckFollower(const KernelOperation& operation) const;
  void CheckSums(const KernelOperation& operation);

  const Objection& object_;
  std::vector<const KernelOperation*> members_;
  // The operation whose sums are in the accumulators.
  const KernelOperation* keeper_ = nullptr;
};

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_STREAM_CHAIN_CHECKS_H_
