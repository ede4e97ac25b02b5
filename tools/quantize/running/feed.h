// Takes samples through a float model, a few at a time.

#ifndef REGRAFT_TOOLS_QUANTIZE_RUNNING_FEED_H_
#define REGRAFT_TOOLS_QUANTIZE_RUNNING_FEED_H_

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "tools/quantize/loss.h"
#include "tools/quantize/running/machine.h"

namespace regraft::quantize {

// Hears how far a step has come. `total` is 0 if that is not known.
using Progress = std::function<void(const std::string& step, int64_t done, int64_t total)>;

struct Feed {
  using Runs = std::span<const Machine::Values>;

  const Machine& machine;
  int64_t size = 0;
  // Any thread may call this.
  std::function<std::vector<ir::Tensor>(int64_t)> sample;
  Progress progress;

  // At most so many of its samples, evenly spaced.
  Feed Some(int64_t count) const;

  // Runs each sample, and calls `take` with each number below `tasks` for each few runs. Tasks run
  // side by side, and each gets the runs in order, so no result depends on the number of cores.
  void Run(const std::string& step, const Changes& changes, size_t tasks,
           const std::function<void(size_t task, Runs runs)>& take) const;

  // What a model that gives these outputs for these inputs loses beside the float one.
  using Model = std::function<std::vector<ir::Tensor>(const std::vector<ir::Tensor>&)>;
  Loss LossOf(const Model& model) const;
};

}  // namespace regraft::quantize

#endif  // REGRAFT_TOOLS_QUANTIZE_RUNNING_FEED_H_
