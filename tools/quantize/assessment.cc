#include "tools/quantize/assessment.h"

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <unordered_set>

#include "absl/strings/str_cat.h"
#include "engine/loops/budget.h"
#include "tools/compiler/flash_limit.h"

namespace regraft::quantize {
namespace {

using ValueSet = std::unordered_set<const ir::Value*>;

bool IsComputedFloat(const ir::Value* value) {
  return value != nullptr && !value->constant && value->type.dtype.is_float();
}

bool OnlyMoves(const ir::Node& node) {
  return node.op != nullptr &&
         (node.op->HasTag(rules::kMovementTag) || rules::OperatorOf(node).view);
}

// The inputs and outputs, and what is only moved from or to them.
ValueSet EndsOf(const ir::Graph& graph) {
  ValueSet ends;
  for (const auto* ports : {&graph.inputs(), &graph.outputs()}) {
    for (const ir::Port& port : *ports) ends.insert(port.value);
  }
  const auto spread = [&](const ir::Node* node, const auto& from, const auto& to) {
    const auto is_end = [&](const ir::Value* v) { return IsComputedFloat(v) && ends.contains(v); };
    if (OnlyMoves(*node) && std::ranges::any_of(from, is_end)) ends.insert(to.begin(), to.end());
  };
  const std::vector<const ir::Node*> nodes = graph.Nodes();
  for (const ir::Node* node : nodes) spread(node, node->inputs, node->outputs);
  for (const ir::Node* node : std::views::reverse(nodes)) spread(node, node->outputs, node->inputs);
  return ends;
}

// Converting the model's own floats is no fault, and is left to the processor.
std::map<std::string, std::string> StraysOf(const ir::Graph& graph, const rules::Target& target) {
  const ValueSet ends = EndsOf(graph);
  const auto is_inner_float = [&](const ir::Value* value) {
    return IsComputedFloat(value) && !ends.contains(value);
  };
  std::map<std::string, std::string> strays;
  for (const ir::Node* node : graph.Nodes()) {
    const bool reads_floats = std::ranges::any_of(node->inputs, IsComputedFloat);
    const bool gives_floats = std::ranges::any_of(node->outputs, IsComputedFloat);
    std::string reason;
    if (reads_floats && gives_floats) {
      if (!OnlyMoves(*node) || std::ranges::any_of(node->outputs, is_inner_float))
        reason = "It computes in floats.";
    } else if (!reads_floats && !gives_floats && node->placement->target != target.name &&
               !OnlyMoves(*node)) {
      reason = absl::StrCat("It runs on ", node->placement->target, ". ", node->placement->reason);
    }
    if (reason.empty()) continue;
    for (const std::string& name : node->origin.SourceNodes()) strays.try_emplace(name, reason);
  }
  return strays;
}

}  // namespace

Fit FitOnTarget(const compiler::Request& request) {
  compiler::Request unlimited = request;
  unlimited.settings.flash_limit.reset();
  compiler::Compiler compiler(unlimited);
  compiler.Lower();
  Fit fit{StraysOf(compiler.graph(), compiler.target())};
  if (request.settings.flash_limit)
    fit.flash_bytes = compiler::MeasureFlash(compiler.Job(), compiler.Compile()).bytes;
  return fit;
}

Loss MeasureLoss(const compiler::Request& request, const rules::Library& library,
                 const Feed& feed) {
  std::vector<ir::Graph> graphs;
  {
    const loops::Budget budget(
        static_cast<int64_t>(std::filesystem::file_size(request.model_file)));
    graphs.push_back(
        formats::LoadModel(request.model_file, library,
                           {.signature = request.import.signature, .closes_batch = true}));
  }
  const Runners runners(std::move(graphs), library, library.GetTarget(request.target), feed.size);
  return feed.LossOf([&](const std::vector<ir::Tensor>& inputs) { return runners.Run(0, inputs); });
}

}  // namespace regraft::quantize
