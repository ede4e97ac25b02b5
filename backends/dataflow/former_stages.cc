#include "backends/dataflow/former_stages.h"

#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "backends/dataflow/network.h"
#include "backends/printing/spelling.h"
#include "engine/base/text.h"
#include "engine/rules/library.h"
#include "re2/re2.h"

namespace regraft::backends::dataflow {
namespace {

// Without what tells apart stages of one name, and forks from the stage before them.
std::string Plain(std::string name) {
  RE2::Replace(&name, R"((_\d+)?(_fork(_\d+)?)?$)", "");
  return name;
}

std::string JobOf(const std::string& name) {
  const std::string plain = Plain(name);
  return plain.substr(plain.rfind('_') + 1);
}

// The nodes of the model that a stage of this name could have been made for.
std::set<std::string> Namesakes(const std::string& name, const Job& job) {
  const std::string plain = Plain(name);
  std::set<std::string> nodes;
  for (const rules::Operator& op : job.library->operators()) {
    if (!absl::EndsWithIgnoreCase(plain, op.name.substr(op.name.rfind('.') + 1))) continue;
    for (const std::string& node : job.settings.model_nodes) {
      if (Identifiers().New(StageName(node, op.name)) == plain) nodes.insert(node);
    }
  }
  return nodes;
}

bool IsElementwise(const Stage& stage) {
  return stage.choice().parameters.size() == 1 &&
         stage.ports.front().size == stage.ports.back().size;
}

// The stage itself, or the nearest before it in the same layer, that does this job.
std::optional<size_t> NearestWithJob(const Design& network, size_t index, const std::string& job) {
  constexpr int kStagesInALayer = 5;
  for (int steps = 0; steps < kStagesInALayer; ++steps) {
    const Stage& stage = network.stages[index];
    if (stage.node != nullptr && JobOf(stage.name) == job) return index;
    if (stage.ports[0].is_output) break;
    index = network.streams[stage.ports[0].stream].writer.stage;
  }
  return std::nullopt;
}

}  // namespace

bool IsFormerStage(const std::string& name, const Job& job, const Design& network) {
  return IndexOfName(network.stages, name) < 0 && !Namesakes(name, job).empty();
}

bool IsFormerFifo(const std::string& name, const Job& job, const Design& network) {
  std::string stage;
  return RE2::FullMatch(name, "(.+?)(?:_[^_]+_converter)?_[^_]+", &stage) &&
         IsFormerStage(stage, job, network);
}

Heirs HeirsOf(const std::string& name, const Job& job, const Design& network) {
  if (absl::StrContains(name.substr(Plain(name).size()), "fork")) return {};
  std::set<std::string> nodes = Namesakes(name, job);
  Heirs heirs;
  for (size_t k = 0; k < network.stages.size() && !nodes.empty(); ++k) {
    const Stage& stage = network.stages[k];
    if (stage.node == nullptr) continue;
    // Rules hand a node's history on to later stages too, so only the first counts.
    size_t found = 0;
    for (const std::string& node : stage.node->origin.SourceNodes()) found += nodes.erase(node);
    if (found == 0) continue;
    if (IsElementwise(stage)) heirs.merged.push_back(k);
    if (const auto renamed = NearestWithJob(network, k, JobOf(name)))
      heirs.renamed.push_back(*renamed);
  }
  return heirs;
}

}  // namespace regraft::backends::dataflow
