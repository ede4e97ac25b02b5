#include "backends/c/schedule/schedule.h"

#include <algorithm>
#include <span>

#include "backends/c/schedule/stage_options.h"
#include "backends/memory/arena_alignment.h"
#include "backends/memory/arena_map.h"
#include "backends/memory/node_order.h"
#include "backends/strips/search.h"
#include "backends/toolchain/runner.h"

namespace regraft::backends::c {
namespace {

// What an overlap may add to the estimated time, and still count as free.
constexpr double kFreeShare = 0.0025;
// Estimates of peaks can be too low, so several selections are packed. Each takes a search.
constexpr int kAttempts = 6;

struct Attempt {
  std::vector<Stage> stages;
  MemoryPlan plan;
  std::vector<const ir::Node*> nodes_by_tick;

  MemoryMap arena() const { return ArenaMap(plan, nodes_by_tick); }
};

std::vector<const ir::Node*> NodesAtWork(const std::vector<NodeFunction>& functions,
                                         const std::vector<Stage>& stages) {
  std::vector<const ir::Node*> nodes;
  for (const Stage& stage : stages) {
    if (!stage.chain) {
      nodes.push_back(&functions[stage.first].node());
      continue;
    }
    for (const strips::Turn& turn : stage.chain->turns)
      nodes.push_back(stage.chain->members[turn.member].node);
  }
  return nodes;
}

std::vector<const ir::Node*> NodesOf(const std::vector<NodeFunction>& functions) {
  std::vector<const ir::Node*> nodes;
  nodes.reserve(functions.size());
  for (const NodeFunction& function : functions) nodes.push_back(&function.node());
  return nodes;
}

Attempt Plan(const Job& job, const std::vector<NodeFunction>& functions, std::vector<Stage> stages,
             States states) {
  std::vector<Step> steps;
  for (const Stage& stage : stages) {
    const NodeFunction& function = functions[stage.first];
    steps.push_back(stage.chain ? stage.chain->step
                                : Step{.node = &function.node(),
                                       .scratch_bytes = function.scratch_bytes(stage.is_lean),
                                       .copies = function.copies()});
    steps.back().can_fail = std::ranges::any_of(
        std::span(functions).subspan(stage.first, stage.chain ? stage.chain->members.size() : 1),
        [](const NodeFunction& each) { return each.program().can_fail; });
  }
  std::vector<const ir::Node*> nodes = NodesAtWork(functions, stages);
  return {std::move(stages),
          PlanMemory(job.graph, steps, TensorAlignment(job.target, sizeof(int32_t)),
                     Outputs::kMayMove, states),
          std::move(nodes)};
}

// Puts the functions into a better order, if there is one, and plans them all to run whole.
Attempt Reorder(const Job& job, std::vector<NodeFunction>& functions,
                const std::vector<Stage>& stages, States states) {
  Attempt own = Plan(job, functions, stages, states);
  const std::vector<const ir::Node*> order = LeanOrder(job.graph);
  if (order == NodesOf(functions)) return own;
  std::unordered_map<const ir::Node*, const NodeFunction*> by_node;
  for (const NodeFunction& function : functions) by_node[&function.node()] = &function;
  std::vector<NodeFunction> reordered;
  reordered.reserve(order.size());
  for (const ir::Node* node : order) reordered.push_back(*by_node.at(node));
  Attempt other = Plan(job, reordered, stages, states);
  if (other.plan.arena_bytes >= own.plan.arena_bytes) return own;
  functions = std::move(reordered);
  return other;
}

class Search {
 public:
  Search(const Job& job, const Schedule& schedule, Attempt whole, States states)
      : job_(job),
        states_(states),
        functions_(schedule.functions),
        lifetimes_(job.graph, NodesOf(functions_)),
        options_(functions_, lifetimes_, *schedule.forms,
                 {whole.plan.live_bytes.begin() + 1, whole.plan.live_bytes.end() - 1}, job.target),
        smallest_(std::move(whole)) {
    tried_.push_back(options_.Fastest(smallest_.plan.arena_bytes));
  }

  Attempt Run() && {
    const std::optional<int64_t> limit = job_.settings.ram_limit;
    TryWhatIsFree();
    const bool wants_least = job_.settings.goal == Goal::kRam;
    if (!wants_least && Fits(limit.value_or(smallest_.plan.arena_bytes)))
      return std::move(smallest_);
    // No plan gets below what is alive before the first node, or after the last.
    options_.AddChains(
        std::max(smallest_.plan.live_bytes.front(), smallest_.plan.live_bytes.back()));
    const auto smallest = [&] {
      TryForLeast();
      DropNeedlessLeanForms();
      return std::move(smallest_);
    };
    if (!limit) return smallest();
    return strips::FastestThatFits(
        *limit, job_.graph, wants_least ? std::vector<Selection>() : Hopefuls(*limit),
        [&](const Selection& selection) { return Build(selection); }, smallest);
  }

 private:
  bool Fits(int64_t limit) const { return smallest_.plan.arena_bytes <= limit; }

  Attempt Build(const Selection& selection) const {
    return Plan(job_, functions_, options_.StagesOf(selection), states_);
  }

  void Try(const Selection& selection) {
    if (std::ranges::count(tried_, selection) > 0) return;
    tried_.push_back(selection);
    Attempt attempt = Build(selection);
    if (attempt.plan.arena_bytes >= smallest_.plan.arena_bytes) return;
    smallest_ = std::move(attempt);
    chosen_ = selection;
  }

  // A lean form is slow, and may have been chosen only to make packing easier.
  void DropNeedlessLeanForms() {
    int attempts = 0;
    for (StageOption& option : chosen_) {
      if (!option.is_lean || ++attempts > kAttempts) continue;
      option.is_lean = false;
      Attempt attempt = Build(chosen_);
      option.is_lean = attempt.plan.arena_bytes > smallest_.plan.arena_bytes;
      if (!option.is_lean) smallest_ = std::move(attempt);
    }
  }

  void TryWhatIsFree() {
    const double budget = kFreeShare * options_.WholeTime();
    options_.AddOverlaps(budget);
    const std::vector<int64_t> peaks = options_.Peaks();
    const auto least = std::ranges::partition_point(peaks, [&](int64_t peak) {
      double time = 0;
      for (const StageOption& option : options_.Fastest(peak)) time += option.extra_time;
      return time > budget;
    });
    Try(options_.Fastest(*least));
  }

  // They aim lower and lower.
  std::vector<Selection> Hopefuls(int64_t limit) const {
    const int64_t least = options_.Peaks().front();
    std::vector<Selection> selections;
    for (int k = 0; k < kAttempts && least <= limit; ++k) {
      Selection next = options_.Fastest(limit - (limit - least) * k * k / (kAttempts * kAttempts));
      if (std::ranges::count(selections, next) + std::ranges::count(tried_, next) == 0)
        selections.push_back(std::move(next));
    }
    return selections;
  }

  // Aims higher and higher, while that could still pack smaller than the best so far.
  void TryForLeast() {
    const int64_t least = options_.Peaks().front();
    const int64_t near_enough = least + least / 100;
    for (int k = 0; k < kAttempts && !Fits(near_enough); ++k) {
      const int64_t aim = least + (smallest_.plan.arena_bytes - least) * k / kAttempts;
      Try(options_.Fastest(aim));
      if (!Fits(near_enough)) Try(options_.Roomiest(aim));
    }
  }

  const Job& job_;
  const States states_;
  const std::vector<NodeFunction>& functions_;
  const Lifetimes lifetimes_;
  StageOptions options_;
  Attempt smallest_;
  // What made `smallest_`, unless all nodes run whole there.
  Selection chosen_;
  std::vector<Selection> tried_;
};

}  // namespace

std::vector<const ir::Node*> Schedule::NodesByTick() const {
  return NodesAtWork(functions, stages);
}

Schedule MakeSchedule(const Job& job) {
  Schedule schedule;
  for (const ir::Node* node : job.graph.Nodes()) {
    schedule.stages.push_back({schedule.functions.size()});
    WithContext([&] { return node->Describe(); },
                [&] { schedule.functions.emplace_back(job, *node); });
  }
  if (job.plan != nullptr) {
    schedule.plan = *job.plan;
  } else {
    States states = job.settings.goal == Goal::kRam ? States::kStay : States::kMaySlide;
    Attempt whole = Reorder(job, schedule.functions, schedule.stages, states);
    // The slack of delay lines is the first thing to give up.
    if (!whole.plan.slides.empty() &&
        whole.plan.arena_bytes > job.settings.ram_limit.value_or(INT64_MAX)) {
      states = States::kStay;
      whole = Reorder(job, schedule.functions, schedule.stages, states);
    }
    // A fenced call makes its own strips.
    Attempt best = toolchain::IsFenced(job) ? std::move(whole)
                                            : Search(job, schedule, std::move(whole), states).Run();
    schedule.stages = std::move(best.stages);
    schedule.plan = std::move(best.plan);
  }
  return schedule;
}

}  // namespace regraft::backends::c
