// Chooses between memory and speed. It finds the fastest strategy under each of a ladder of limits,
// and builds the most promising ones.

#include "backends/ethos_u/compiler/program.h"

#include <algorithm>
#include <cmath>
#include <list>

#include "backends/ethos_u/compiler/assembly.h"
#include "backends/ethos_u/compiler/fast_weights.h"
#include "backends/ethos_u/compiler/forms.h"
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
      : job_(job),
        settings_(job.settings),
        machine_(machine),
        packer_(machine_.chip),
        partition_(PartitionOf(job.graph, job.target.name)) {}

  Program Run() && {
    const bool wants_stripes =
        settings_.goal == Goal::kRam || machine_.private_region() == kFastRegion;
    FindCandidates(wants_stripes);
    Assembly best = Best();
    if (settings_.ram_limit && best.program.plan.arena_bytes > *settings_.ram_limit) {
      if (!wants_stripes) FindCandidates(true);
      best = FastestThatFits(*settings_.ram_limit, std::move(best));
    }
    for (const Form& form : forms_) {
      for (const bool takes_all : {false, true}) TryKeepingWeights(form, takes_all, best);
    }
    best.program.graph = std::move(partition_.graph);
    best.program.originals = std::move(partition_.originals);
    best.program.runs = std::move(partition_.runs);
    best.program.chip = machine_.chip;
    return std::move(best.program);
  }

 private:
  struct Form {
    // For each run.
    std::vector<Network> networks;
    std::optional<Assembler> assembler;
    // An estimate of what all its candidates need.
    int64_t flash_bytes = 0;
    // What a byte of commands is worth.
    double cycles_per_byte = 1;
  };

  struct Candidate {
    const Form* form = nullptr;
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
    return settings_.goal == Goal::kRam ? Rates{1, 0.33, 1.5} : Rates{0.33, 1, 1};
  }

  Candidate CandidateWithin(const Form& form, const std::vector<strips::Options<Group>>& groups,
                            int64_t limit, int gaps = 1) const {
    Candidate candidate{&form};
    for (const auto& [id, run] : partition_.runs) {
      const Strategy& strategy = candidate.strategies.emplace_back(
          FastestWithin(groups[candidate.strategies.size()], limit - run.bystander_bytes,
                        form.cycles_per_byte, gaps, machine_));
      candidate.least_bytes =
          std::max(candidate.least_bytes, strategy.least_bytes + run.bystander_bytes);
      candidate.bytes = std::max(candidate.bytes, strategy.bytes + run.bystander_bytes);
      candidate.cycles += strategy.cycles;
      candidate.command_bytes += strategy.command_bytes;
    }
    return candidate;
  }

  void FindCandidates(bool may_stripe) {
    std::vector<ethos_u::Run> runs;
    runs.reserve(partition_.runs.size());
    for (const auto& [id, run] : partition_.runs)
      runs.push_back(machine_.has_io_regions ? WithOwnEnds(run) : run);
    candidates_.clear();
    forms_.clear();
    for (std::vector<Network>& networks :
         FormsOf(job_.graph, std::move(runs), machine_.chip, may_stripe)) {
      for (Network& network : networks)
        ChooseFastWeights(network, machine_, packer_, rates().flash / rates().cycles);
      Form& form = forms_.emplace_back(std::move(networks));
      form.assembler.emplace(job_, partition_, form.networks, machine_, packer_);
      std::ranges::move(LadderOf(form, may_stripe), std::back_inserter(candidates_));
    }
  }

  // From the fastest to the smallest.
  std::vector<Candidate> LadderOf(Form& form, bool may_stripe) {
    std::vector<strips::Options<Group>> groups;
    int64_t floor = 0;
    may_stripe_ = may_stripe;
    for (const auto& [id, run] : partition_.runs) {
      const Network& network = form.networks[groups.size()];
      Costs costs(network, machine_, packer_);
      groups.push_back(GroupsOf(network, costs, may_stripe));
      floor = std::max(floor, strips::LeastPeak(groups.back()) + run.bystander_bytes);
      form.flash_bytes += costs.FlashBytes();
    }
    const Candidate fastest = CandidateWithin(form, groups, INT64_MAX / 2);
    form.cycles_per_byte = rates().flash / rates().cycles * static_cast<double>(fastest.cycles) /
                           (form.flash_bytes + 1);
    int64_t limit = fastest.bytes;
    if (machine_.private_region() == kFastRegion)
      limit = std::min(limit, std::max(fastest.least_bytes, machine_.fast_bytes));
    std::vector<Candidate> ladder;
    while (ladder.empty() || ladder.back().bytes > floor) {
      Candidate candidate = CandidateWithin(form, groups, limit);
      const auto [least, bytes] = std::pair(candidate.least_bytes, candidate.bytes);
      limit = least < bytes ? std::max(least, static_cast<int64_t>(kRung * kRung * bytes))
                            : std::max(floor, static_cast<int64_t>(kRung * bytes));
      // Memory that gains nothing is left free.
      if (!ladder.empty() && ladder.back().least_bytes == least &&
          ladder.back().cycles >= candidate.cycles &&
          ladder.back().command_bytes >= candidate.command_bytes)
        ladder.pop_back();
      ladder.push_back(std::move(candidate));
    }
    // The free bytes may lie in several gaps, which no estimate sees, and thinner slices fit those.
    if (may_stripe) return ladder;
    const int64_t usual =
        std::ranges::min(ladder, {}, [&](const Candidate& c) { return Hope(&c); }).least_bytes;
    for (const int gaps : {3, 9}) ladder.push_back(CandidateWithin(form, groups, usual, gaps));
    return ladder;
  }

  template <typename Key>
  std::vector<const Candidate*> CandidatesBy(const Key& key) const {
    std::vector<const Candidate*> order;
    order.reserve(candidates_.size());
    for (const Candidate& candidate : candidates_) order.push_back(&candidate);
    std::ranges::stable_sort(order, {}, key);
    return order;
  }

  // Lower is better.
  double Score(int64_t ram, int64_t cycles, int64_t flash) const {
    // Fast memory is the NPU's alone, so nothing is gained by leaving it empty.
    if (settings_.goal != Goal::kRam) ram = std::max(ram, machine_.fast_bytes);
    return rates().ram * std::log1p(ram) + rates().cycles * std::log1p(cycles) +
           rates().flash * std::log1p(flash);
  }

  double Hope(const Candidate* c) const {
    return Score(c->bytes, c->cycles, c->form->flash_bytes + c->command_bytes);
  }

  double Score(const Assembly& assembly) const {
    return Score(RamOf(assembly), assembly.cycles, FlashOf(assembly));
  }

  // Sliding results can leave the arena's free bytes where the next group has no use for them.
  // Sending a result to the other end may mend that.
  Assembly Build(const Candidate& candidate) const {
    std::vector<Strategy> strategies = candidate.strategies;
    const auto assemble = [&](Weights weights) {
      return candidate.form->assembler->Assemble(strategies, candidate.bytes, weights);
    };
    Assembly best = assemble(Weights::kReserved);
    int turns_left = kTurnsTried;
    for (size_t run = 0; run < strategies.size(); ++run) {
      for (Group& group : strategies[run].groups) {
        const bool is_striped =
            group.stripe_rows < candidate.form->networks[run].layers[group.last].ofm.shape.height;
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
    const auto hope = [&](const Candidate* c) { return Hope(c); };
    const std::vector<const Candidate*> order = CandidatesBy(hope);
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
  void TryKeepingWeights(const Form& form, bool takes_all, Assembly& best) {
    const auto has_some = [&](const Network& network) {
      return RepeatedWeights(network, takes_all).size() >
             (takes_all ? RepeatedWeights(network, false).size() : 0);
    };
    if (std::ranges::none_of(form.networks, has_some)) return;
    std::vector<strips::Options<Group>> groups;
    int64_t bytes = RamOf(best);
    for (const auto& [id, run] : partition_.runs) {
      const Network& network = form.networks[groups.size()];
      Costs costs(network, machine_, packer_);
      groups.push_back(GroupsOf(network, costs, may_stripe_, RepeatedWeights(network, takes_all)));
      bytes = std::max(bytes, strips::LeastPeak(groups.back()) + run.bystander_bytes);
    }
    const int64_t limit = settings_.ram_limit.value_or(best.program.plan.arena_bytes);
    if (bytes > limit + machine_.fast_bytes) return;
    Assembly other = Build(CandidateWithin(form, groups, bytes));
    if (other.program.plan.arena_bytes <= limit && Score(other) < Score(best))
      best = std::move(other);
  }

  // The smallest few are tried under any limit, so that the least that an error names is then met.
  Assembly FastestThatFits(int64_t limit, Assembly smallest) const {
    std::vector<const Candidate*> small = CandidatesBy(&Candidate::bytes);
    small.resize(std::min(small.size(), kFinalists));
    std::vector<const Candidate*> hopeful =
        CandidatesBy([](const Candidate* c) { return c->cycles + c->command_bytes; });
    const double room = static_cast<double>(limit) + machine_.fast_bytes;
    std::erase_if(hopeful, [&](const Candidate* c) {
      return kRung * c->bytes > room && std::ranges::count(small, c) == 0;
    });
    const auto build = [&](const Candidate* c) { return Build(*c); };
    return strips::FastestThatFits(limit, job_.graph, hopeful, build, [&] {
      for (const Candidate* candidate : small) {
        if (Assembly other = build(candidate); other.arena().bytes < smallest.arena().bytes)
          smallest = std::move(other);
      }
      return std::move(smallest);
    });
  }

  const Job& job_;
  const Settings& settings_;
  const Machine& machine_;
  WeightPacker packer_;
  Partition partition_;
  std::list<Form> forms_;
  std::vector<Candidate> candidates_;
  // How those were found.
  bool may_stripe_ = false;
};

}  // namespace

Program CompileProgram(const Job& job, const Machine& machine) {
  return Search(job, machine).Run();
}

}  // namespace regraft::backends::ethos_u
