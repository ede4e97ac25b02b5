#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "tools/cli/commands.h"
#include "tools/compiler/report.h"

namespace regraft::cli {
namespace {

using compiler::Json;
using rewrite::Event;

struct PhaseLog {
  rules::Phase phase;
  size_t nodes_before = 0;
  size_t nodes_after = 0;
  // From each rule to the nodes where it fired.
  std::map<std::string, std::vector<std::string>> fired;
};

class Log {
 public:
  const std::vector<PhaseLog>& phases() const { return phases_; }

  void Note(const Event& event) {
    if (event.kind == Event::Kind::kPhaseBegan)
      phases_.push_back({event.phase, event.graph->node_count()});
    if (event.kind == Event::Kind::kFired) pending_.emplace_back(event.rule, event.node->name);
    if (event.kind == Event::Kind::kRejected && is_trying_) pending_.clear();
    if (event.kind == Event::Kind::kTrying) is_trying_ = true;
    if (event.kind == Event::Kind::kPlaced || event.kind == Event::Kind::kRejected)
      is_trying_ = false;
    if (event.kind == Event::Kind::kPhaseEnded)
      phases_.back().nodes_after = event.graph->node_count();
    if (is_trying_) return;
    for (const auto& [rule, node] : std::exchange(pending_, {}))
      phases_.back().fired[rule].push_back(node);
  }

 private:
  std::vector<PhaseLog> phases_;
  // What fired on a scratch copy counts only if the result is kept.
  bool is_trying_ = false;
  std::vector<std::pair<std::string, std::string>> pending_;
};

void PrintText(const Log& log, const ir::Graph& graph) {
  for (const PhaseLog& phase : log.phases()) {
    std::cout << rules::NameOf(phase.phase) << ": " << phase.nodes_before << " -> "
              << Counted(static_cast<int64_t>(phase.nodes_after), "node") << "\n";
    for (const auto& [rule, nodes] : phase.fired) {
      std::cout << "  " << rule << " at " << Counted(std::ssize(nodes), "node") << "\n";
    }
  }
  std::map<std::string, int64_t> placed;
  for (const ir::Node* node : graph.Nodes()) {
    const ir::Placement& placement = *node->placement;
    if (placement.target.empty()) continue;
    ++placed[absl::StrCat(node->op_name(), " on ", placement.target,
                          placement.reason.empty() ? "" : ": ", placement.reason)];
  }
  std::cout << "placement:\n";
  for (const auto& [where, count] : placed) std::cout << "  " << count << " x " << where << "\n";
}

Json PhasesJson(const Log& log) {
  Json phases = Json::array();
  for (const PhaseLog& phase : log.phases()) {
    phases.push_back({{"phase", rules::NameOf(phase.phase)},
                      {"nodes_before", phase.nodes_before},
                      {"nodes_after", phase.nodes_after},
                      {"fired", phase.fired}});
  }
  return phases;
}

}  // namespace

bool DryRun(const compiler::Request& request, const DryRunOptions& options) {
  compiler::Compiler compiler(request);
  Log log;
  compiler.Lower([&](const Event& event) { log.Note(event); });
  if (options.as_json) {
    std::cout << compiler::JsonText({{"target", compiler.target().name},
                                     {"phases", PhasesJson(log)},
                                     {"nodes", compiler::NodesJson(compiler.graph())}});
  } else {
    PrintText(log, compiler.graph());
  }
  const backends::Compilation result = compiler.Compile();
  for (const auto& [name, value] : result.figures) {
    if (!options.as_json) std::cout << name << ": " << value << "\n";
  }
  return true;
}

}  // namespace regraft::cli
