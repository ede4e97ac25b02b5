// Chooses between memory and speed. It finds the fastest strategy under each of a ladder of limits,
// and builds the most promising ones.

#include "backends/ethos_u/compiler/program.h"

#include <algorithm>
#include <cmath>

#include "backends/ethos_u/compiler/assembly.h"
#include "backends/ethos_u/compiler/fast_weights.h"
#include "backends/ethos_u/compiler/io_regions.h"
#include "backends/strips/search.h"

namespace regraft::backends::ethos_u {
namespace {

// Each limit of the ladder is this much of the one before.
constexpr double kRung = 0.98;
// Estimates are a little off, so several candidates are built before one is chosen.
constexpr size_t kFinalists = 4;
constexpr size_t kMostFinalists = 16;
constexpr int kTurnsTried = 6;
constexpr int kSqueezes = 4;

int64_t RamOf(const Assembly& assembly) {
  return assembly.program.plan.arena_bytes + assembly.program.fast_bytes;
}

int64_t FlashOf(const Assembly& assembly) {
  return std::ssize(assembly.program.constants) + assembly.command_bytes;
}

class Search {
 public:
  Search(const Job& job, const Machine& machine)
      : graph_(job.graph),
        settings_(job.settings),
        machine_(machine),
        packer_(machine_.chip),
        partition_(PartitionOf(job.graph, job.target.name)),
        assembler_(job, partition_, networks_, machine_, packer_) {
    for (const auto& [id, run] : partition_.runs) {
      networks_.push_back(
          NetworkOf(machine.has_io_regions ? WithOwnEnds(run) : run, machine_.chip));
      ChooseFastWeights(networks_.back(), machine_, packer_, rates().flash / rates().cycles);
    }
  }

  Program Run() && {
    const bool wants_stripes =
        settings_.goal == Goal::kRam || machine_.private_region() == kFastRegion;
    FindCandidates(wants_stripes);
    Assembly best = Best();
    if (settings_.ram_limit && best.program.plan.arena_bytes > *settings_.ram_limit) {
      if (!wants_stripes) FindCandidates(true);
      best = FastestThatFits(*settings_.ram_limit, std::move(best));
    }
    for (const bool takes_all : {false, true}) TryKeepingWeights(takes_all, best);
    best.program.graph = std::move(partition_.graph);
    best.program.originals = std::move(partition_.originals);
    best.program.runs = std::move(partition_.runs);
    best.program.chip = machine_.chip;
    return std::move(best.program);
  }

 private:
  struct Candidate {
    // For each run.
    std::vector<Strategy> strategies;
    // As in Strategy.
    int64_t least_bytes = 0;
    int64_t bytes = 0;
    int64_t cycles = 0;
    int64_t command_bytes = 0;
  };

  // What a percent of each quantity is worth.
  struct Rates {
    double ram;
    double cycles;
    double flash;
  };

  Rates rates() const {
    return settings_.goal == Goal::kRam ? Rates{1, 0.5, 3} : Rates{0.33, 1, 1};
  }

  Candidate CandidateWithin(const std::vector<strips::Options<Group>>& groups, int64_t limit,
                            double cycles_per_byte) const {
    Candidate candidate;
    for (const auto& [id, run] : partition_.runs) {
      const Strategy& strategy = candidate.strategies.emplace_back(
          FastestWithin(groups[candidate.strategies.size()], limit - run.bystander_bytes,
                        cycles_per_byte, machine_));
      candidate.least_bytes =
          std::max(candidate.least_bytes, strategy.least_bytes + run.bystander_bytes);
      candidate.bytes = std::max(candidate.bytes, strategy.bytes + run.bystander_bytes);
      candidate.cycles += strategy.cycles;
      candidate.command_bytes += strategy.command_bytes;
    }
    return candidate;
  }

  // From the fastest to the smallest.
  void FindCandidates(bool may_stripe) {
    std::vector<strips::Options<Group>> groups;
    int64_t floor = 0;
    may_stripe_ = may_stripe;
    fixed_flash_ = 0;
    for (const auto& [id, run] : partition_.runs) {
      const Network& network = networks_[groups.size()];
      Costs costs(network, machine_, packer_);
      groups.push_back(GroupsOf(network, costs, may_stripe));
      floor = std::max(floor, strips::LeastPeak(groups.back()) + run.bystander_bytes);
      fixed_flash_ += costs.FlashBytes();
    }
    const Candidate fastest = CandidateWithin(groups, INT64_MAX / 2, 1);
    cycles_per_byte_ =
        rates().flash / rates().cycles * static_cast<double>(fastest.cycles) / (fixed_flash_ + 1);
    int64_t limit = fastest.bytes;
    if (machine_.private_region() == kFastRegion)
      limit = std::min(limit, std::max(fastest.least_bytes, machine_.fast_bytes));
    candidates_.clear();
    while (candidates_.empty() || candidates_.back().bytes > floor) {
      Candidate candidate = CandidateWithin(groups, limit, cycles_per_byte_);
      const auto [least, bytes] = std::pair(candidate.least_bytes, candidate.bytes);
      limit = least < bytes ? std::max(least, static_cast<int64_t>(kRung * kRung * bytes))
                            : std::max(floor, static_cast<int64_t>(kRung * bytes));
      // Memory that gains nothing is left free.
      if (!candidates_.empty() && candidates_.back().least_bytes == least &&
          candidates_.back().cycles >= candidate.cycles &&
          candidates_.back().command_bytes >= candidate.command_bytes)
        candidates_.pop_back();
      candidates_.push_back(std::move(candidate));
    }
  }

  // Lower is better.
  double Score(int64_t ram, int64_t cycles, int64_t flash) const {
    // Fast memory is the NPU's alone, so nothing is gained by leaving it empty.
    if (settings_.goal != Goal::kRam) ram = std::max(ram, machine_.fast_bytes);
    return rates().ram * std::log1p(ram) + rates().cycles * std::log1p(cycles) +
           rates().flash * std::log1p(flash);
  }

  double Score(const Assembly& assembly) const {
    return Score(RamOf(assembly), assembly.cycles, FlashOf(assembly));
  }

  // Sliding results can leave the arena's free bytes where the next group has no use for them.
  // Sending a result to the other end may mend that.
  Assembly Build(const Candidate& candidate) const {
    std::vector<Strategy> strategies = candidate.strategies;
    const auto assemble = [&](Weights weights) {
      return assembler_.Assemble(strategies, candidate.bytes, weights);
    };
    Assembly best = assemble(Weights::kReserved);
    int turns_left = kTurnsTried;
    for (size_t run = 0; run < strategies.size(); ++run) {
      for (Group& group : strategies[run].groups) {
        const bool is_striped =
            group.stripe_rows < networks_[run].layers[group.last].ofm.shape.height;
        if (kRung * RamOf(best) <= candidate.bytes || !is_striped || turns_left-- <= 0) continue;
        group.keeps_end = true;
        Assembly other = assemble(Weights::kReserved);
        group.keeps_end = RamOf(other) < RamOf(best);
        if (group.keeps_end) best = std::move(other);
      }
    }
    if (machine_.private_region() == kFastRegion) return best;
    Assembly other = assemble(Weights::kLeftOut);
    const bool is_better =
        RamOf(other) <= std::max(RamOf(best), candidate.bytes) && Score(other) < Score(best);
    return is_better ? std::move(other) : std::move(best);
  }

  Assembly Best() const {
    const auto hope = [&](const Candidate* c) {
      return Score(c->bytes, c->cycles, fixed_flash_ + c->command_bytes);
    };
    std::vector<const Candidate*> order;
    for (const Candidate& candidate : candidates_) order.push_back(&candidate);
    std::ranges::stable_sort(order, {}, hope);
    const Candidate* chosen = order[0];
    Assembly best = Build(*chosen);
    // The estimates of cycles and flash are off by about as much for all candidates.
    const double bias = Score(order[0]->bytes, best.cycles, FlashOf(best)) - hope(order[0]);
    for (size_t k = 1; k < std::min(order.size(), kMostFinalists); ++k) {
      if (k >= kFinalists && hope(order[k]) + bias >= Score(best)) break;
      Assembly assembly = Build(*order[k]);
      if (Score(assembly) >= Score(best)) continue;
      best = std::move(assembly);
      chosen = order[k];
    }
    // Weights may have filled bytes that they did not need.
    Candidate tighter = *chosen;
    for (int step = 0; step < kSqueezes && tighter.bytes > tighter.least_bytes; ++step) {
      tighter.bytes = static_cast<int64_t>(kRung * std::min(tighter.bytes, RamOf(best)));
      if (Assembly other = Build(tighter); Score(other) < Score(best)) best = std::move(other);
    }
    return best;
  }

  // Weights that many layers use are often larger than all feature maps together. So they stay in
  // SRAM only where the arena has room anyway, or the user has said how much there is.
  void TryKeepingWeights(bool takes_all, Assembly& best) {
    const auto has_some = [&](const Network& network) {
      return RepeatedWeights(network, takes_all).size() >
             (takes_all ? RepeatedWeights(network, false).size() : 0);
    };
    if (std::ranges::none_of(networks_, has_some)) return;
    std::vector<strips::Options<Group>> groups;
    int64_t bytes = RamOf(best);
    for (const auto& [id, run] : partition_.runs) {
      const Network& network = networks_[groups.size()];
      Costs costs(network, machine_, packer_);
      groups.push_back(GroupsOf(network, costs, may_stripe_, RepeatedWeights(network, takes_all)));
      bytes = std::max(bytes, strips::LeastPeak(groups.back()) + run.bystander_bytes);
    }
    const int64_t limit = settings_.ram_limit.value_or(best.program.plan.arena_bytes);
    if (bytes > limit + machine_.fast_bytes) return;
    Assembly other = Build(CandidateWithin(groups, bytes, cycles_per_byte_));
    if (other.program.plan.arena_bytes <= limit && Score(other) < Score(best))
      best = std::move(other);
  }

  // The smallest few are tried under any limit, so that the least that an error names is then met.
  Assembly FastestThatFits(int64_t limit, Assembly smallest) const {
    const size_t first_small = candidates_.size() - std::min(candidates_.size(), kFinalists);
    std::vector<size_t> hopeful;
    for (size_t k = 0; k < candidates_.size(); ++k) {
      const double room = static_cast<double>(limit) + machine_.fast_bytes;
      if (k >= first_small || kRung * candidates_[k].bytes <= room) hopeful.push_back(k);
    }
    const auto build = [&](size_t k) { return Build(candidates_[k]); };
    return strips::FastestThatFits(limit, graph_, hopeful, build, [&] {
      for (size_t k = first_small; k < candidates_.size(); ++k) {
        if (Assembly other = build(k); other.arena().bytes < smallest.arena().bytes)
          smallest = std::move(other);
      }
      return std::move(smallest);
    });
  }

  const ir::Graph& graph_;
  const Settings& settings_;
  const Machine& machine_;
  WeightPacker packer_;
  Partition partition_;
  std::vector<Network> networks_;
  Assembler assembler_;
  std::vector<Candidate> candidates_;
  // How those were found.
  bool may_stripe_ = false;
  double cycles_per_byte_ = 1;
  // An estimate of what all of them need.
  int64_t fixed_flash_ = 0;
};

}  // namespace

Program CompileProgram(const Job& job, const Machine& machine) {
  return Search(job, machine).Run();
}

}  // namespace regraft::backends::ethos_u
