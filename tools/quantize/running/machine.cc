#include "tools/quantize/running/machine.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "engine/rules/operator.h"

namespace regraft::quantize {
namespace {

// Whether compiled code gets it when it is called, as it gets weights.
bool IsPassed(const ir::Value* input) {
  return input != nullptr &&
         (!input->constant || (input->type.dtype == ir::kFloat32 && !input->type.shape.empty()));
}

bool HasFixedInputs(const ir::Node& node) {
  return std::ranges::all_of(node.inputs, [](const ir::Value* input) {
    return input == nullptr || input->type.is_fixed();
  });
}

bool HasSameCode(const ir::Node& a, const ir::Node& b) {
  const auto are_alike = [](const ir::Value* x, const ir::Value* y) {
    return x == y || (IsPassed(x) && IsPassed(y) && x->type == y->type);
  };
  const auto is_used = [](const ir::Value* output) { return output->use_count() > 0; };
  return a.op == b.op && std::ranges::equal(a.inputs, b.inputs, are_alike) &&
         std::ranges::equal(a.outputs, b.outputs, {}, is_used, is_used) &&
         std::ranges::equal(a.attributes, b.attributes, ir::SameAttribute);
}

ir::Graph PieceOf(const ir::Node& node) {
  ir::Graph piece;
  ir::GraphCopier copier(piece);
  ir::Node copy = node;
  copy.placement = nullptr;
  for (ir::Value*& input : copy.inputs) {
    if (!IsPassed(input)) continue;
    input = piece.AddInput(input->name, input->type);
    copier.Map(input, input);
  }
  copier.Copy(copy);
  for (const ir::Value* output : node.outputs) {
    if (output->use_count() > 0) piece.AddOutput(output->name, copier.Copy(output));
  }
  return piece;
}

}  // namespace

Machine::Machine(const ir::Graph& graph, const rules::Library& library, const rules::Target& target,
                 int64_t runs)
    : graph_(graph) {
  for (const ir::Port& input : graph.inputs()) slots_[input.value] = AddSlot(*input.value);
  std::vector<const ir::Node*> distinct;
  std::vector<ir::Graph> pieces;
  for (const ir::Node* node : graph.Nodes()) {
    if (node->is_unused()) continue;
    step_numbers_[node] = steps_.size();
    Step& step = steps_.emplace_back(Step{node});
    for (const ir::Value* input : node->inputs) {
      step.inputs.push_back(input == nullptr  ? 0
                            : input->constant ? AddSlot(*input)
                                              : slots_.at(input));
    }
    for (const ir::Value* output : node->outputs) {
      if (output->use_count() > 0) slots_[output] = AddSlot(*output);
    }
    if (!HasFixedInputs(*node)) continue;
    const auto is_same = [&](const ir::Node* other) { return HasSameCode(*node, *other); };
    step.piece = std::ranges::find_if(distinct, is_same) - distinct.begin();
    if (step.piece < pieces.size()) continue;
    distinct.push_back(node);
    pieces.push_back(PieceOf(*node));
  }
  for (const ir::Port& output : graph.outputs()) {
    if (output.value->constant) slots_[output.value] = AddSlot(*output.value);
  }
  FindLifetimes();
  const auto repeats = static_cast<int64_t>(steps_.size() / std::max<size_t>(pieces.size(), 1));
  runners_.emplace(std::move(pieces), library, target, runs * repeats);
}

size_t Machine::AddSlot(const ir::Value& value) {
  if (!value.constant) bytes_ += value.type.ByteCount();
  start_.push_back(value.constant);
  return start_.size() - 1;
}

void Machine::FindLifetimes() {
  std::unordered_set<const ir::Value*> needed;
  auto bytes = static_cast<int64_t>(start_.size() * sizeof(start_[0]));
  const auto need = [&](const ir::Value* value) {
    if (value == nullptr || value->constant || !needed.insert(value).second) return false;
    bytes += value->type.ByteCount();
    return true;
  };
  for (const ir::Port& output : graph_.outputs()) need(output.value);
  int64_t most_bytes = 0;
  for (Step& step : std::views::reverse(steps_)) {
    for (const ir::Value* output : step.node->outputs)
      bytes -= needed.contains(output) ? output->type.ByteCount() : 0;
    for (const ir::Value* input : step.node->inputs) {
      if (need(input)) step.ended.push_back(slots_.at(input));
    }
    step.most_bytes = most_bytes = std::max(most_bytes, bytes);
  }
}

Machine::Values Machine::Start(const std::vector<ir::Tensor>& inputs,
                               const Changes& changes) const {
  Values values = start_;
  std::ranges::copy(inputs, values.begin());
  for (const ir::Port& input : graph_.inputs()) Round(*input.value, changes, values);
  return values;
}

void Machine::Advance(Values& values, size_t first, size_t end, const Changes& changes) const {
  for (const Step& step : std::span(steps_).subspan(first, end - first)) {
    SetConstants(step, changes, values);
    RunStep(step, values);
    for (const ir::Value* output : step.node->outputs) Round(*output, changes, values);
    for (const size_t slot : step.ended) values[slot].reset();
  }
}

Machine::Values Machine::Run(const std::vector<ir::Tensor>& inputs, const Changes& changes) const {
  return RunAgain(Start(inputs, {}), changes);
}

Machine::Values Machine::RunAgain(Values values, const Changes& changes) const {
  std::vector<bool> has_changed(values.size());
  for (const ir::Port& input : graph_.inputs())
    has_changed[slots_.at(input.value)] = Round(*input.value, changes, values);
  for (const Step& step : steps_) {
    const auto is_missing = [&](const ir::Value* output) {
      return output->use_count() > 0 && !values[slots_.at(output)];
    };
    const bool is_due = SetConstants(step, changes, values) ||
                        std::ranges::any_of(step.node->outputs, is_missing) ||
                        std::ranges::any_of(step.inputs, [&](size_t k) { return has_changed[k]; });
    if (is_due) RunStep(step, values);
    for (const ir::Value* output : step.node->outputs) {
      if (output->use_count() > 0)
        has_changed[slots_.at(output)] = Round(*output, changes, values) || is_due;
    }
  }
  return values;
}

bool Machine::SetConstants(const Step& step, const Changes& changes, Values& values) {
  const auto constants = changes.constants.find(step.node);
  if (constants == changes.constants.end()) return false;
  for (const auto& [input, tensor] : constants->second) values[step.inputs[input]] = tensor;
  return true;
}

bool Machine::Round(const ir::Value& value, const Changes& changes, Values& values) const {
  if (changes.replaced.contains(&value)) {
    values[slots_.at(&value)] = changes.replaced.at(&value);
    return true;
  }
  const auto levels = changes.rounded.find(&value);
  if (levels == changes.rounded.end()) return false;
  values[slots_.at(&value)] = RoundedTo(levels->second, Of(values, value));
  return true;
}

void Machine::RunStep(const Step& step, Values& values) const {
  WithContext([&] { return step.node->Describe(); }, [&] { Compute(step, values); });
}

void Machine::Compute(const Step& step, Values& values) const {
  const ir::Node& node = *step.node;
  if (!step.piece) {
    const auto source = [&](const ir::Value& value) -> const ir::Tensor& {
      return Of(values, value);
    };
    const Values results = runners_.value().Interpret(node, source);
    for (size_t k = 0; k < results.size(); ++k) {
      if (node.outputs[k]->use_count() > 0) values[slots_.at(node.outputs[k])] = results[k];
    }
    return;
  }
  std::vector<ir::Tensor> inputs;
  for (size_t k = 0; k < node.inputs.size(); ++k) {
    if (IsPassed(node.inputs[k])) inputs.push_back(values[step.inputs[k]].value());
  }
  const std::vector<ir::Tensor> results = runners_.value().Run(*step.piece, inputs);
  auto result = results.begin();
  for (const ir::Value* output : node.outputs) {
    if (output->use_count() > 0) values[slots_.at(output)] = *result++;
  }
}

std::vector<ir::Tensor> Machine::OutputsOf(const Values& values) const {
  std::vector<ir::Tensor> outputs;
  for (const ir::Port& output : graph_.outputs()) outputs.push_back(Of(values, *output.value));
  return outputs;
}

}  // namespace regraft::quantize
