#include "tools/quantize/running/feed.h"

#include <algorithm>

#include "engine/base/parallel.h"

namespace regraft::quantize {

Feed Feed::Some(int64_t count) const {
  if (count >= size) return *this;
  return {machine, count,
          [all = *this, count](int64_t k) { return all.sample(k * all.size / count); }, progress};
}

void Feed::Run(const std::string& step, const Changes& changes, size_t tasks,
               const std::function<void(size_t, Runs)>& take) const {
  constexpr int64_t kMostBytes = 128 << 20;
  const int64_t at_once = std::clamp<int64_t>(kMostBytes / (machine.bytes() + 1), 2, 8);
  for (int64_t first = 0; first < size; first += at_once) {
    if (progress) progress(step, first, size);
    std::vector<Machine::Values> runs(std::min(at_once, size - first));
    InParallel(runs.size(), [&](size_t k) {
      runs[k] = machine.Run(sample(first + static_cast<int64_t>(k)), changes);
    });
    InParallel(tasks, [&](size_t task) { take(task, runs); });
  }
}

Loss Feed::LossOf(const Model& model) const {
  std::vector<Loss> losses(size);
  InParallel(losses.size(), [&](size_t k) {
    const std::vector<ir::Tensor> inputs = sample(static_cast<int64_t>(k));
    losses[k].Add(model(inputs), machine.OutputsOf(machine.Run(inputs)));
  });
  Loss total;
  for (const Loss& loss : losses) total.Add(loss);
  return total;
}

}  // namespace regraft::quantize
