// Takes many samples through the float model and through a rounded one, a node at a time. So each
// layer can be fitted to what the rounded layers before it really give.

#ifndef REGRAFT_TOOLS_QUANTIZE_RUNNING_SWEEP_H_
#define REGRAFT_TOOLS_QUANTIZE_RUNNING_SWEEP_H_

#include <span>
#include <vector>

#include "tools/quantize/running/feed.h"

namespace regraft::quantize {

class Sweep {
 public:
  // The tensors of one sample that are still needed.
  struct Sample {
    Machine::Values exact;
    Machine::Values rounded;
  };

  // All three must outlive this. The caller may add changes for nodes that have not been passed.
  Sweep(const Feed& feed, const Changes& exact, const Changes& rounded);

  // Runs all steps before this one. Where tensors are large, only some samples are held. The others
  // catch up where tensors have become small enough.
  std::span<const Sample> RunUpTo(size_t step);

 private:
  const Feed& feed_;
  const Changes& exact_;
  const Changes& rounded_;
  std::vector<Sample> samples_;
  size_t step_ = 0;
};

}  // namespace regraft::quantize

#endif  // REGRAFT_TOOLS_QUANTIZE_RUNNING_SWEEP_H_
