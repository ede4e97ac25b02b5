#include "backends/ethos_u/compiler/strategy.h"

#include <algorithm>

namespace regraft::backends::ethos_u {
namespace {

// See Crowding(). It was fitted to the estimates of whole streams.
constexpr double kIdleShare = 0.2;

// Where a sequence of groups has got to.
struct Progress {
  double price = 0;
  // For how many cycles the DMA can have worked on weights that are still to be used.
  double lead = 0;
  // The bytes that were free for those during the last phase.
  int64_t room = 0;

  bool operator<(const Progress& other) const { return price < other.price; }
  // A lead saves at most as many cycles. One that is only a little longer is not worth following.
  bool operator<=(const Progress& other) const {
    return price + std::max(other.lead - 1.25 * lead, 0.0) <= other.price;
  }
};

class Pricer {
 public:
  Pricer(int64_t limit, const Machine& machine)
      : limit_(limit),
        latency_(static_cast<double>(StagingCycles(0, machine))),
        cycles_per_byte_((static_cast<double>(StagingCycles(kLongLoad, machine)) - latency_) /
                         kLongLoad) {}

  Progress After(Progress progress, const Group& group) const {
    for (const Phase& phase : group.phases) {
      const int64_t room = limit_ - phase.bytes;
      double lead = std::min(progress.lead, CyclesToFill(room + phase.load_bytes));
      if (phase.first_load_bytes > progress.room) lead = 0;
      const auto load = static_cast<double>(phase.load_cycles);
      progress.price += std::max(load - lead, 0.0) + static_cast<double>(phase.cycles);
      lead = std::max(lead - load, 0.0) + static_cast<double>(phase.spare_cycles);
      progress.lead = std::min(lead, CyclesToFill(room));
      progress.room = room;
    }
    return progress;
  }

  // A load cannot start until all its bytes are free, so the larger its share of the room, the
  // longer the DMA may stand idle.
  double Crowding(const Group& group) const {
    double cycles = 0;
    for (const Phase& phase : group.phases) {
      const auto bytes = static_cast<double>(phase.first_load_bytes);
      if (bytes > 0)
        cycles += kIdleShare * cycles_per_byte_ * bytes * bytes / (limit_ - phase.bytes + bytes);
    }
    return cycles;
  }

 private:
  double CyclesToFill(int64_t bytes) const {
    return latency_ + cycles_per_byte_ * static_cast<double>(bytes);
  }

  int64_t limit_;
  double latency_;
  double cycles_per_byte_;
};

}  // namespace

Strategy FastestWithin(const strips::Options<Group>& groups, int64_t limit, double cycles_per_byte,
                       int gaps, const Machine& machine) {
  const Pricer pricer(limit, machine);
  const auto extend = [&](Progress progress, const Group& group) {
    progress.price += cycles_per_byte * static_cast<double>(group.command_bytes);
    progress.price += pricer.Crowding(group) * gaps;
    return pricer.After(progress, group);
  };
  Strategy strategy{strips::CheapestCover<Progress>(groups, limit, extend)};
  Progress progress;
  int64_t loaded_bytes = 0;
  for (const Group& group : strategy.groups) {
    progress = pricer.After(progress, group);
    strategy.least_bytes = std::max(strategy.least_bytes, group.peak_bytes);
    strategy.command_bytes += group.command_bytes;
    for (const Phase& phase : group.phases) loaded_bytes += phase.load_bytes;
  }
  strategy.bytes = std::min(limit, strategy.least_bytes + loaded_bytes);
  strategy.cycles = static_cast<int64_t>(progress.price);
  return strategy;
}

}  // namespace regraft::backends::ethos_u
