// The cost of a whole stream, from playing its two queues against each other.

#include <algorithm>
#include <cmath>
#include <deque>

#include "backends/ethos_u/stream/estimate.h"
#include "backends/ethos_u/stream/geometry.h"

namespace regraft::backends::ethos_u {
namespace {

class Timeline {
 public:
  Timeline(const Chip& chip, MemoryMode mode) : chip_(chip), mode_(mode) {}

  void operator()(const KernelOperation& operation) {
    const Cost cost = EstimateKernel(operation, chip_, mode_);
    if (!geometry::ContinuesChain(operation) || kernels_.empty())
      return Start(cost, kernels_, kKernelsInFlight);
    Job& chain = kernels_.back();
    const Cost longer = Chained(chain.cost, cost);
    chain.cycles_left += static_cast<double>(longer.cycles - chain.cost.cycles);
    chain.cost = longer;
    estimate_.steps.push_back({cost});
  }
  void operator()(const Dma& dma) {
    Start(EstimateDma(dma, chip_, mode_), dmas_, chip_.dmas_in_flight);
  }
  void operator()(const Wait& wait) {
    Drain(wait.queue == Wait::Queue::kKernel ? kernels_ : dmas_, wait.in_flight);
    estimate_.steps.emplace_back();
  }

  StreamEstimate Finish() && {
    Drain(kernels_, 0);
    Drain(dmas_, 0);
    Cost& total = estimate_.total;
    for (const StreamEstimate::Step& step : estimate_.steps) {
      total.cycles += step.added_cycles;
      total.macs += step.alone.macs;
      total.traffic += step.alone.traffic;
      total.sram_cycles += step.alone.sram_cycles;
      total.external_cycles += step.alone.external_cycles;
    }
    return std::move(estimate_);
  }

 private:
  struct Job {
    size_t step;
    // If it had the NPU to itself.
    double cycles_left;
    Cost cost;
  };
  using Queue = std::deque<Job>;

  void Start(const Cost& cost, Queue& queue, int capacity) {
    Drain(queue, capacity - 1);
    queue.push_back({estimate_.steps.size(), static_cast<double>(cost.cycles), cost});
    estimate_.steps.push_back({cost});
  }

  void Drain(const Queue& queue, size_t in_flight) {
    while (queue.size() > in_flight) FinishOneJob();
  }

  void FinishOneJob() {
    if (kernels_.empty() || dmas_.empty()) {
      Queue& queue = kernels_.empty() ? dmas_ : kernels_;
      Spend(queue.front(), queue.front().cycles_left);
      queue.pop_front();
      return;
    }
    Job& kernel = kernels_.front();
    Job& dma = dmas_.front();
    const double speed = DmaSpeed(dma.cost, kernel.cost);
    if (dma.cycles_left < kernel.cycles_left * speed) {
      Spend(kernel, dma.cycles_left / speed);
      dmas_.pop_front();
    } else {
      dma.cycles_left -= kernel.cycles_left * speed;
      Spend(kernel, kernel.cycles_left);
      kernels_.pop_front();
    }
  }

  void Spend(Job& job, double cycles) {
    const double whole_cycles = std::round(cycles);
    estimate_.steps[job.step].added_cycles += static_cast<int64_t>(whole_cycles);
    job.cycles_left -= whole_cycles;
  }

  const Chip& chip_;
  MemoryMode mode_;
  Queue kernels_;
  Queue dmas_;
  StreamEstimate estimate_;
};

}  // namespace

double DmaSpeed(const Cost& dma, const Cost& kernel) {
  double speed = 1;
  for (const auto port : {&Cost::sram_cycles, &Cost::external_cycles}) {
    if (dma.*port == 0) continue;
    const double spare = 1 - static_cast<double>(kernel.*port) / kernel.cycles;
    speed = std::min(speed, std::max(spare, 0.0) * dma.cycles / dma.*port);
  }
  return speed;
}

StreamEstimate EstimateStream(std::span<const Operation> operations, const Chip& chip,
                              MemoryMode mode) {
  Timeline timeline(chip, mode);
  for (const Operation& operation : operations) std::visit(timeline, operation);
  return std::move(timeline).Finish();
}

}  // namespace regraft::backends::ethos_u
