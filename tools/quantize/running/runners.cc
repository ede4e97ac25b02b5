#include "tools/quantize/running/runners.h"

#include <span>

#include "backends/toolchain/toolchain.h"
#include "engine/base/limits.h"
#include "engine/loops/budget.h"
#include "engine/loops/bytecode.h"
#include "engine/rewrite/lowering.h"
#include "engine/rewrite/placement.h"
#include "engine/semantics/staging.h"
#include "tools/compiler/flash_limit.h"

namespace regraft::quantize {
namespace {

// In the interpreter's steps: about what takes it as long as a C compiler needs, and what is worth
// the longer build of vector kernels.
constexpr double kWorthCompiling = 2e8;
constexpr double kWorthTuning = 1e11;
constexpr double kStepsToStart = 1e3;

struct Host {
  const rules::Target* target = nullptr;
  bool is_compiled = false;
};

// It counts no further than it must.
double StepsOf(const std::vector<ir::Graph>& graphs, int64_t runs) {
  double steps = 0;
  for (const ir::Graph& graph : graphs) {
    for (const ir::Node* node : graph.Nodes()) {
      const bool has_loops = node->op != nullptr && rules::OperatorOf(*node).has_loops();
      if (!has_loops) steps += kWorthCompiling;
      if (!has_loops || semantics::DependsOnlyOnConstants(*node)) continue;
      const loops::Bytecode code = loops::Assemble(semantics::StageCompute(*node).body, {});
      steps += (kStepsToStart + code.least_steps) * static_cast<double>(runs);
      if (steps > kWorthTuning) return steps;
    }
  }
  return steps;
}

Host HostFor(double steps, const rules::Library& library, const rules::Target& target) {
  const std::vector<std::string>& names = target.Setting("calibration_targets");
  Host host;
  for (const std::string& name : std::span(names).last(steps > kWorthTuning ? names.size() : 1)) {
    host.target = &library.GetTarget(name);
    host.is_compiled = steps >= kWorthCompiling && !backends::toolchain::MissingTool(*host.target);
    if (host.is_compiled) break;
  }
  return host;
}

}  // namespace

Runners::Runners(std::vector<ir::Graph> graphs, const rules::Library& library,
                 const rules::Target& target, int64_t runs)
    : graphs_(std::move(graphs)) {
  const Host host = HostFor(StepsOf(graphs_, runs), library, target);
  int64_t bytes = 0;
  std::vector<backends::Job> jobs;
  for (ir::Graph& graph : graphs_) {
    for (const ir::Node* node : graph.Nodes()) bytes += compiler::PlainBytes(*node);
    const loops::Budget budget(bytes);
    rewrite::Lower(graph, library, *host.target);
    rewrite::RequireAllPlaced(graph);
    jobs.push_back({graph, *host.target, {}, &library});
  }
  const loops::Budget budget(bytes);
  if (host.is_compiled) {
    compiled_.emplace(jobs);
    return;
  }
  for (const ir::Graph& graph : graphs_) interpreted_.emplace_back(graph, limits::kRunIterations);
}

std::vector<ir::Tensor> Runners::Run(size_t graph, const std::vector<ir::Tensor>& inputs) const {
  if (compiled_) return compiled_->Run(graph, inputs);
  const std::scoped_lock lock(interpreter_);
  return interpreted_[graph].Run(inputs);
}

std::vector<std::optional<ir::Tensor>> Runners::Interpret(
    const ir::Node& node, const semantics::TensorSource& source) const {
  const std::scoped_lock lock(interpreter_);
  return semantics::ExecuteNode(node, source, limits::kRunIterations);
}

}  // namespace regraft::quantize
