#include "backends/memory_plan.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <set>

#include "engine/rules/operator.h"
#include "engine/semantics/staging.h"

namespace regraft::backends {
namespace {

// Time 0 is before the first step, time k + 1 is step k, and the last time is after them all.
struct Region {
  int64_t bytes = 0;
  int64_t alignment = 1;
  size_t first = 0;
  size_t last = 0;
  // What a kernel may read past its end.
  int64_t overread = 0;
};

struct Layout {
  std::vector<int64_t> offsets;
  int64_t bytes = 0;
};

int64_t RoundUp(int64_t value, int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// Puts each region, in the given order, at the lowest offset that is free for its whole life.
Layout FirstFit(const std::vector<Region>& regions, const std::vector<size_t>& order,
                size_t times) {
  Layout layout{std::vector<int64_t>(regions.size())};
  std::vector<std::vector<size_t>> placed_at(times);
  for (const size_t index : order) {
    const Region& region = regions[index];
    std::set<std::pair<int64_t, int64_t>> taken;
    for (size_t time = region.first; time <= region.last; ++time) {
      for (const size_t other : placed_at[time]) {
        taken.emplace(layout.offsets[other], layout.offsets[other] + regions[other].bytes);
      }
      placed_at[time].push_back(index);
    }
    int64_t offset = 0;
    for (const auto& [begin, end] : taken) {
      if (offset + region.bytes <= begin) break;
      offset = std::max(offset, RoundUp(end, region.alignment));
    }
    layout.offsets[index] = offset;
    layout.bytes = std::max(layout.bytes, offset + region.bytes + region.overread);
  }
  return layout;
}

class Planner {
 public:
  Planner(const ir::Graph& graph, const std::vector<Step>& steps, int64_t alignment)
      : graph_(graph), steps_(steps), alignment_(alignment), end_(steps.size() + 1) {}

  MemoryPlan Run() && {
    FindLastUses();
    for (const ir::Port& input : graph_.inputs()) Hold(*input.value, std::nullopt, 0);
    for (const ir::State& state : graph_.states()) {
      Hold(*state.current, std::nullopt, 0);
      claimed_.insert(region_of_.at(state.current));
    }
    std::vector<size_t> scratch;
    for (size_t k = 0; k < steps_.size(); ++k) {
      AddOutputs(*steps_[k].node, k + 1);
      scratch.push_back(NewRegion(steps_[k].scratch_bytes, sizeof(int64_t), k + 1, k + 1));
      NoteOverread(*steps_[k].node, scratch.back());
    }
    std::vector<size_t> outputs;
    for (const ir::Port& output : graph_.outputs()) outputs.push_back(FinalRegion(*output.value));
    std::vector<size_t> next_states;
    for (const ir::State& state : graph_.states()) next_states.push_back(FinalRegion(*state.next));

    const Layout layout = Pack();
    MemoryPlan plan{.arena_bytes = std::max<int64_t>(layout.bytes, 1), .busiest = Busiest()};
    for (const auto& [value, region] : region_of_) plan.tensors[value] = layout.offsets[region];
    for (const auto& [value, region] : sizes_of_) plan.sizes[value] = layout.offsets[region];
    for (const size_t region : scratch) plan.scratch.push_back(layout.offsets[region]);
    for (const size_t region : outputs) plan.outputs.push_back(layout.offsets[region]);
    for (const size_t region : next_states) plan.next_states.push_back(layout.offsets[region]);
    return plan;
  }

 private:
  void FindLastUses() {
    for (size_t k = 0; k < steps_.size(); ++k) {
      for (const ir::Value* input : steps_[k].node->inputs) last_use_[input] = k + 1;
    }
    for (const ir::Port& output : graph_.outputs()) last_use_[output.value] = end_;
    for (const ir::State& state : graph_.states())
      last_use_[state.current] = last_use_[state.next] = end_;
  }

  size_t NewRegion(int64_t bytes, int64_t width, size_t first, size_t last) {
    regions_.push_back({bytes, std::max(alignment_, width), first, last});
    return regions_.size() - 1;
  }

  // Keeps the value, from `now` to its last use, in the given region or a new one.
  void Hold(const ir::Value& value, std::optional<size_t> shared, size_t now) {
    const size_t last = std::max(now, last_use_[&value]);
    const size_t index = shared ? *shared : NewRegion(0, 1, now, last);
    Region& region = regions_[index];
    region.bytes = std::max(region.bytes, value.type.ByteCount());
    region.alignment = std::max<int64_t>(region.alignment, value.type.dtype.bytes());
    region.last = std::max(region.last, last);
    region_of_[&value] = index;
    if (!value.type.is_fixed()) {
      const int64_t width = sizeof(int32_t);
      sizes_of_[&value] = NewRegion(width * std::ssize(value.type.shape), width, now, last);
    }
  }

  // Where a value is when the run ends: in its own region, unless it has none or that is claimed.
  size_t FinalRegion(const ir::Value& value) {
    const auto own = region_of_.find(&value);
    if (own != region_of_.end() && claimed_.insert(own->second).second) return own->second;
    return NewRegion(value.type.ByteCount(), value.type.dtype.bytes(), end_, end_);
  }

  void AddOutputs(const ir::Node& node, size_t now) {
    for (size_t k = 0; k < node.outputs.size(); ++k) {
      if (!semantics::IsComputed(node, k)) continue;
      Hold(*node.outputs[k], k == 0 ? RegionToReuse(node, now) : std::nullopt, now);
    }
  }

  std::optional<size_t> RegionToReuse(const ir::Node& node, size_t now) const {
    const rules::Operator& op = rules::OperatorOf(node);
    if (op.view) {
      const ir::Value* viewed = node.inputs[*op.view];
      return viewed->constant ? std::nullopt : std::optional(region_of_.at(viewed));
    }
    const std::vector<size_t>& allowed = node.kernel ? node.kernel->in_place : op.in_place;
    const ir::TensorType& result = node.outputs[0]->type;
    const auto may_overwrite = [&](size_t k) {
      const ir::TensorType& type = node.inputs[k]->type;
      return std::ranges::count(allowed, k) > 0 && type.shape == result.shape &&
             type.dtype.bytes() == result.dtype.bytes();
    };
    for (const size_t candidate : allowed) {
      const auto region = candidate < node.inputs.size() ? region_of_.find(node.inputs[candidate])
                                                         : region_of_.end();
      if (region == region_of_.end() || regions_[region->second].last > now) continue;
      // The same bytes may also come in as another operand.
      bool is_safe = true;
      for (size_t k = 0; k < node.inputs.size(); ++k) {
        const auto other = region_of_.find(node.inputs[k]);
        if (other != region_of_.end() && other->second == region->second && !may_overwrite(k))
          is_safe = false;
      }
      if (is_safe) return region->second;
    }
    return std::nullopt;
  }

  void NoteOverread(const ir::Node& node, size_t scratch) {
    if (!node.kernel) return;
    const auto note = [&](size_t index) {
      regions_[index].overread = std::max(regions_[index].overread, node.kernel->overread_bytes);
    };
    note(scratch);
    for (const auto* values : {&node.inputs, &node.outputs}) {
      for (const ir::Value* value : *values) {
        if (const auto region = region_of_.find(value); region != region_of_.end())
          note(region->second);
      }
    }
  }

  // Packing is hard in general, so this takes the best of a few orders.
  Layout Pack() const {
    const auto in_order_of = [&](const auto& key) {
      std::vector<size_t> order(regions_.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [&](size_t index) { return key(regions_[index]); });
      return FirstFit(regions_, order, end_ + 1);
    };
    return std::ranges::min(
        {in_order_of([](const Region& r) { return -r.bytes; }),
         in_order_of([](const Region& r) { return std::pair(r.first == r.last, -r.bytes); }),
         in_order_of([](const Region& r) { return std::pair(r.first == r.last, r.first); })},
        {}, &Layout::bytes);
  }

  const ir::Node* Busiest() const {
    if (steps_.empty()) return nullptr;
    std::vector<int64_t> alive(end_ + 2);
    for (const Region& region : regions_) {
      alive[region.first] += region.bytes;
      alive[region.last + 1] -= region.bytes;
    }
    std::partial_sum(alive.begin(), alive.end(), alive.begin());
    return steps_[std::max_element(alive.begin() + 1, alive.end() - 2) - alive.begin() - 1].node;
  }

  const ir::Graph& graph_;
  const std::vector<Step>& steps_;
  const int64_t alignment_;
  const size_t end_;
  std::vector<Region> regions_;
  // By a state or an output.
  std::set<size_t> claimed_;
  std::unordered_map<const ir::Value*, size_t> last_use_;
  std::unordered_map<const ir::Value*, size_t> region_of_;
  std::unordered_map<const ir::Value*, size_t> sizes_of_;
};

}  // namespace

MemoryPlan PlanMemory(const ir::Graph& graph, const std::vector<Step>& steps, int64_t alignment) {
  return Planner(graph, steps, alignment).Run();
}

}  // namespace regraft::backends
