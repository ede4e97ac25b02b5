#include "backends/memory_plan.h"

#include <algorithm>
#include <map>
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
  // The times in which only these spans of it are alive, unless they are null.
  std::map<size_t, const std::vector<Span>*> partial;
};

class Planner {
 public:
  Planner(const ir::Graph& graph, const std::vector<Step>& steps, int64_t alignment)
      : graph_(graph), steps_(steps), alignment_(alignment), end_(steps.size() + 1) {
    for (const Step& step : steps) starts_.push_back(starts_.back() + step.ticks);
    starts_.push_back(starts_.back() + 1);
  }

  MemoryPlan Run() && {
    FindLastUses();
    for (const ir::Port& input : graph_.inputs()) Hold(*input.value, std::nullopt, 0);
    for (const ir::State& state : graph_.states()) {
      Hold(*state.current, std::nullopt, 0);
      claimed_.insert(region_of_.at(state.current));
    }
    std::vector<size_t> scratch;
    std::vector<std::vector<size_t>> buffers;
    for (size_t k = 0; k < steps_.size(); ++k) {
      buffers.push_back(AddBuffers(steps_[k], k + 1));
      AddOutputs(steps_[k], k + 1);
      scratch.push_back(NewRegion(steps_[k].scratch_bytes, sizeof(int64_t), k + 1, k + 1));
      NoteOverread(*steps_[k].node, scratch.back());
    }
    std::vector<size_t> outputs;
    for (const ir::Port& output : graph_.outputs()) outputs.push_back(FinalRegion(*output.value));
    std::vector<size_t> next_states;
    for (const ir::State& state : graph_.states()) next_states.push_back(FinalRegion(*state.next));

    std::vector<Block> blocks;
    blocks.reserve(regions_.size());
    for (const Region& region : regions_) blocks.push_back(BlockOf(region));
    const Packing layout = Pack(blocks);
    MemoryPlan plan{.arena_bytes = std::max<int64_t>(layout.bytes, 1)};
    NoteBusiest(blocks, plan);
    for (const std::vector<size_t>& regions : buffers) {
      plan.buffers.emplace_back();
      for (const size_t region : regions) plan.buffers.back().push_back(layout.offsets[region]);
    }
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

  void AddOutputs(const Step& step, size_t now) {
    const ir::Node& node = *step.node;
    for (size_t k = 0; k < node.outputs.size(); ++k) {
      if (region_of_.contains(node.outputs[k])) continue;
      if (node.op != nullptr && !semantics::IsComputed(node, k)) continue;
      const bool may_reuse = k == 0 && node.op != nullptr && step.buffers.empty();
      Hold(*node.outputs[k], may_reuse ? RegionToReuse(node, now) : std::nullopt, now);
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

  size_t AddBuffer(const Buffer& buffer, size_t now) {
    const auto is_held = [&](const ir::Value* value) { return region_of_.contains(value); };
    const auto input = std::ranges::find_if(buffer.values, is_held);
    const size_t index =
        input == buffer.values.end() ? NewRegion(0, 1, now, now) : region_of_.at(*input);
    Region& region = regions_[index];
    region.bytes = std::max(region.bytes, buffer.block.bytes);
    region.alignment = std::max(region.alignment, buffer.block.alignment);
    region.overread = std::max(region.overread, buffer.block.overread);
    // Bytes that come in through two buffers stay whole too.
    const bool is_whole = region.last > now || region.partial.contains(now);
    region.partial[now] = is_whole ? nullptr : &buffer.block.spans;
    for (const ir::Value* value : buffer.values) {
      if (!is_held(value)) Hold(*value, index, now);
    }
    return index;
  }

  std::vector<size_t> AddBuffers(const Step& step, size_t now) {
    std::vector<size_t> indices;
    std::set<const ir::Value*> listed;
    for (const Buffer& buffer : step.buffers) {
      indices.push_back(AddBuffer(buffer, now));
      listed.insert(buffer.values.begin(), buffer.values.end());
    }
    for (const ir::Value* input : step.node->inputs) {
      const auto region = region_of_.find(input);
      if (region != region_of_.end() && !listed.contains(input))
        regions_[region->second].partial.erase(now);
    }
    return indices;
  }

  Block BlockOf(const Region& region) const {
    Block block{region.bytes, region.alignment, {}, region.overread};
    size_t time = region.first;
    const auto keep_whole_until = [&](size_t end) {
      if (time < end) block.spans.push_back({starts_[time], starts_[end] - 1, 0, region.bytes});
    };
    for (const auto& [now, spans] : region.partial) {
      if (spans == nullptr) continue;
      keep_whole_until(now);
      for (const Span& span : *spans) {
        block.spans.push_back(
            {starts_[now] + span.first, starts_[now] + span.last, span.begin, span.end});
      }
      time = now + 1;
    }
    keep_whole_until(region.last + 1);
    return block;
  }

  void NoteBusiest(const std::vector<Block>& blocks, MemoryPlan& plan) const {
    if (steps_.empty()) return;
    std::vector<int64_t> alive = LiveBytes(blocks);
    alive.resize(starts_[end_]);
    const size_t tick = std::max_element(alive.begin() + 1, alive.end()) - alive.begin();
    const size_t time = std::ranges::upper_bound(starts_, tick) - starts_.begin() - 1;
    plan.busiest = steps_[time - 1].node;
    plan.busiest_tick = tick - starts_[time];
  }

  const ir::Graph& graph_;
  const std::vector<Step>& steps_;
  const int64_t alignment_;
  const size_t end_;
  // The first tick of each time, and of the time after the last.
  std::vector<size_t> starts_ = {0, 1};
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
