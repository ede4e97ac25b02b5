#include "backends/ethos_u/compiler/partition.h"

#include <algorithm>
#include <set>

#include "backends/ethos_u/tflite/npu_states.h"
#include "backends/memory/feedback.h"
#include "backends/memory/lifetimes.h"
#include "engine/rules/operator.h"

namespace regraft::backends::ethos_u {
namespace {

bool IsView(const ir::Node* node) { return rules::OperatorOf(*node).view.has_value(); }

class Partitioner {
 public:
  Partitioner(const ir::Graph& graph, const std::string& target)
      : graph_(graph), nodes_(graph.Nodes()), lifetimes_(graph, nodes_), copier_(result_.graph) {
    for (const FedInput& input : FedInputs(graph)) {
      if (!input.twin || graph.outputs().size() > 1) fed_.insert(input.value);
    }
    FindRuns(target);
    for (const ir::State& state : graph.states()) {
      if (!StaysOnNpu(state)) continue;
      updates_[state.next].push_back(state.current);
      fed_.insert(state.current);
    }
  }

  Partition Split() && {
    for (const ir::Port& input : graph_.inputs())
      Adopt(input.value, result_.graph.AddInput(input.name, input.value->type));
    for (const ir::State& state : graph_.states())
      Adopt(state.current, result_.graph.AddState(state.current->name, state.initial));
    for (size_t first = 0; first < nodes_.size();) {
      if (const auto end = run_ends_.find(nodes_[first]); end != run_ends_.end()) {
        AddRun(first, end->second);
        first = end->second;
      } else {
        ir::Node* copy = copier_.Copy(*nodes_[first]);
        copy->position = position_++;
        result_.originals[copy->id] = nodes_[first++];
      }
    }
    for (const ir::Port& output : graph_.outputs())
      result_.graph.AddOutput(output.name, copier_.Copy(output.value));
    for (size_t k = 0; k < graph_.states().size(); ++k) {
      const ir::State& state = graph_.states()[k];
      result_.graph.UpdateState(k, copier_.Copy(StaysOnNpu(state) ? state.current : state.next));
    }
    return std::move(result_);
  }

 private:
  void FindRuns(const std::string& target) {
    for (auto first = nodes_.begin(); first != nodes_.end();) {
      const auto end = std::find_if_not(first, nodes_.end(), [&](const ir::Node* node) {
        return node->placement->target == target && node->region == (*first)->region;
      });
      // Views alone need no commands.
      if (std::all_of(first, end, IsView)) {
        ++first;
        continue;
      }
      while (first != end) run_ends_[*first++] = end - nodes_.begin();
    }
  }

  bool StaysOnNpu(const ir::State& state) const {
    const auto update = run_ends_.find(state.next->producer);
    const auto is_in_time = [&](const ir::Use& use) {
      return run_ends_.contains(use.node) && run_ends_.at(use.node) <= update->second;
    };
    return update != run_ends_.end() && state.current->notes().ports.empty() &&
           std::ranges::all_of(state.current->uses, is_in_time) && StartsAsOneByte(state);
  }

  void Adopt(const ir::Value* value, ir::Value* copy) {
    copy->name = value->name;
    copy->EditNotes().file_tensors = value->notes().file_tensors;
    copier_.Map(value, copy);
  }

  Run RunOf(size_t first, size_t end) const {
    Run run{{nodes_.begin() + first, nodes_.begin() + end}};
    const std::set<const ir::Node*> inside(run.nodes.begin(), run.nodes.end());
    const auto is_checked = [](const ir::Value* value) {
      return std::ranges::any_of(value->uses,
                                 [](const ir::Use& use) { return ChecksIndices(*use.node); });
    };
    const auto take = [&](const ir::Value* input) {
      const bool is_given =
          input != nullptr && !input->constant && !inside.contains(input->producer);
      if (is_given && std::ranges::count(run.inputs, input) == 0) run.inputs.push_back(input);
    };
    for (const ir::Node* node : run.nodes) {
      std::ranges::for_each(node->inputs, take);
      const auto is_outside = [&](const ir::Use& use) { return !inside.contains(use.node); };
      for (const ir::Value* output : node->outputs) {
        size_t ports = output->notes().ports.size();
        if (const auto states = updates_.find(output); states != updates_.end()) {
          std::ranges::for_each(states->second, take);
          for (const ir::Value* state : states->second) run.updates.emplace_back(state, output);
          ports -= states->second.size();
        }
        if (ports > 0 || is_checked(output) || std::ranges::any_of(output->uses, is_outside))
          run.outputs.push_back(output);
      }
    }
    std::map<const ir::Value*, int> aliases;
    for (const ir::Value* input : run.inputs) ++aliases[lifetimes_.Root(input)];
    for (const ir::Value* input : run.inputs) {
      const ir::Value* root = lifetimes_.Root(input);
      if (lifetimes_.Outlives(root, end - 1) || aliases.at(root) > 1) run.kept.push_back(input);
      if (fed_.contains(root)) run.fed.push_back(input);
    }
    run.bystander_bytes = lifetimes_.BytesBefore(first);
    for (const auto& [root, count] : aliases) run.bystander_bytes -= root->type.ByteCount();
    return run;
  }

  void AddRun(size_t first, size_t end) {
    Run run = RunOf(first, end);
    std::vector<const ir::Node*> later_checks;
    for (const ir::Node* each : run.nodes) {
      if (!ChecksIndices(*each)) continue;
      std::ranges::count(run.inputs, each->inputs[0]) > 0 ? AddCheck(*each)
                                                          : later_checks.push_back(each);
    }
    ir::Node node{.name = run.nodes.front()->name,
                  .region = run.nodes.front()->region,
                  .source = std::make_shared<const ir::SourceNode>(ir::SourceNode{"ethos-u"}),
                  .placement = run.nodes.front()->placement,
                  .position = position_++};
    for (const ir::Value* input : run.inputs)
      result_.copies[input] = node.inputs.emplace_back(copier_.Copy(input));
    std::vector<ir::TensorType> types;
    types.reserve(run.outputs.size());
    for (const ir::Value* output : run.outputs) types.push_back(output->type);
    const ir::Node* added = result_.graph.AddNode(std::move(node), std::move(types));
    for (size_t k = 0; k < run.outputs.size(); ++k) {
      Adopt(run.outputs[k], added->outputs[k]);
      result_.copies[run.outputs[k]] = added->outputs[k];
    }
    result_.runs[added->id] = std::move(run);
    for (const ir::Node* check : later_checks) AddCheck(*check);
  }

  // A copy for the processor, whose result nothing uses.
  void AddCheck(const ir::Node& check) {
    ir::Node node = check;
    node.inputs = {copier_.Copy(check.inputs[0])};
    node.position = position_++;
    result_.originals[result_.graph.AddNode(std::move(node), {check.outputs[0]->type})->id] =
        &check;
  }

  const ir::Graph& graph_;
  const std::vector<const ir::Node*> nodes_;
  const Lifetimes lifetimes_;
  std::set<const ir::Value*> fed_;
  // For each node of a run: the position after that run.
  std::map<const ir::Node*, size_t> run_ends_;
  // For a next value: the states that the NPU copies it to.
  std::map<const ir::Value*, std::vector<const ir::Value*>> updates_;
  Partition result_;
  ir::GraphCopier copier_;
  int64_t position_ = 0;
};

}  // namespace

Partition PartitionOf(const ir::Graph& graph, const std::string& target) {
  return Partitioner(graph, target).Split();
}

}  // namespace regraft::backends::ethos_u
