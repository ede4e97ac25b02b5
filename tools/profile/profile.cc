#include "tools/profile/profile.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "backends/work.h"
#include "engine/base/short_name.h"
#include "engine/ir/control_flow.h"
#include "tools/compiler/report.h"
#include "tools/firmware/board_log.h"
#include "tools/firmware/expectations.h"
#include "tools/firmware/npu_layers.h"

namespace regraft::profile {
namespace {

using backends::Figures;

constexpr const char* kOneTurn = "The figures count one turn of each loop.";

void AddLiveBytes(const backends::MemoryMap& memory, std::map<size_t, Figures>& figures) {
  for (const auto& [node, bytes] : memory.ticks) {
    if (node) figures[*node]["live_bytes"] = std::max(figures[*node]["live_bytes"], bytes);
  }
}

Figures Totals(const std::vector<Layer>& layers, Figures of_compilation) {
  Figures totals;
  for (const Layer& layer : layers) {
    for (const auto& [key, value] : layer.figures) {
      if (key == "macs" || key == "floor" || key == "processor_instructions" ||
          std::ranges::count(kTimes, key) > 0)
        totals[key] += value;
    }
  }
  totals.merge(of_compilation);
  return totals;
}

// Replaces the one result of an NPU's run, unless the log lacks some of those of its layers.
void AddInnerResults(const backends::ReportedLayer& run,
                     const std::vector<firmware::NpuLayers::Nodes>& inside,
                     const std::vector<std::string>& results,
                     const std::map<const ir::Node*, Layer*>& layers) {
  if (results.empty() || results.size() != inside.size()) return;
  for (const ir::Node* node : run.nodes) layers.at(node)->result = "unchecked";
  for (size_t k = 0; k < inside.size(); ++k) {
    for (const ir::Node* node : inside[k]) {
      if (layers.at(node)->result != "wrong") layers.at(node)->result = results[k];
    }
  }
}

}  // namespace

Profile Count(const compiler::Compiler& compiler, const backends::Compilation& compilation) {
  std::map<size_t, Figures> figures = compilation.node_figures;
  if (!compilation.memories.empty()) AddLiveBytes(compilation.memories.front(), figures);
  for (const auto& [id, host] : compilation.hosts)
    figures[id]["live_bytes"] = figures[host->id]["live_bytes"];
  Profile profile{.target = compiler.target().name, .notes = compilation.notes};
  for (const ir::Node* node : compiler.graph().Nodes()) {
    if (const std::optional<int64_t> macs = backends::CountMacs(*node))
      figures[node->id]["macs"] = *macs;
    profile.layers.push_back({node, compiler::KernelOf(*node, compilation), figures[node->id]});
    if (compilation.hosts.contains(node->id))
      profile.layers.back().host = compilation.hosts.at(node->id);
  }
  const auto starts_loop = [](const Layer& layer) { return ir::StartsLoop(*layer.node); };
  if (std::ranges::any_of(profile.layers, starts_loop)) profile.notes.emplace_back(kOneTurn);
  profile.totals = Totals(profile.layers, compilation.figures);
  return profile;
}

Profile Measure(const compiler::Compiler& compiler, const std::vector<ir::Tensor>& inputs) {
  const backends::Compilation compilation = compiler.Compile();
  auto measured = backends::BackendOf(compiler.target()).Profile(compiler.Job(), inputs);
  Profile profile = Count(compiler, compilation);
  const auto has_turns = [](const auto& entry) { return entry.second.contains("turns"); };
  if (std::ranges::any_of(measured, has_turns)) std::erase(profile.notes, kOneTurn);
  for (auto& [node, kernel, figures, host, result] : profile.layers) {
    if (host != nullptr) {
      for (const auto& [key, value] : measured[host->id]) figures[key] = key == "turns" ? value : 0;
      if (figures.contains("turns")) figures["macs"] *= figures.at("turns");
      continue;
    }
    for (const auto& [key, value] : measured[node->id]) figures[key] = value;
    const int64_t turns = figures.contains("turns") ? figures.at("turns") : 1;
    const rules::Target& target = compiler.library().GetTarget(node->placement->target);
    if (const int64_t floor = backends::Floor(*node, figures["macs"], target); floor > 0)
      figures["floor"] = floor * turns;
    figures["macs"] *= turns;
  }
  profile.totals = Totals(profile.layers, compilation.figures);
  return profile;
}

Profile FromLog(const compiler::Compiler& compiler, const std::string& path) {
  const backends::Compilation compilation = compiler.Compile();
  const std::vector<backends::ReportedLayer>& reported = compilation.reported_layers;
  const firmware::LoggedRun run =
      firmware::ReadBoardLog(path, firmware::BuildId(compiler, compilation), reported.size() + 1);
  const int64_t scale = run.unit == "microseconds" ? 1000 : 1;
  const std::string key = run.unit == "cycles"                     ? "cycles"
                          : run.unit == "nanoseconds" || scale > 1 ? "nanoseconds"
                                                                   : "ticks";
  Profile profile = Count(compiler, compilation);
  std::ranges::replace(profile.notes, kOneTurn,
                       "The times count all turns of each loop, and the other figures one.");
  std::map<const ir::Node*, Layer*> layers;
  for (Layer& layer : profile.layers) layers[layer.node] = &layer;
  const firmware::NpuLayers npu_layers(compiler, compilation);
  for (size_t k = 0; k < reported.size(); ++k) {
    const ir::Node* first = reported[k].nodes[0];
    for (const ir::Node* node : reported[k].nodes) {
      layers.at(node)->figures[key] = node == first ? run.layers[k].time * scale : 0;
      layers.at(node)->result = run.layers[k].result;
      if (node != first) layers.at(node)->host = first;
    }
    AddInnerResults(reported[k], npu_layers.Inside(k), run.layers[k].inner_results, layers);
    if (!run.layers[k].is_bound) continue;
    profile.notes.push_back(absl::StrCat(ShortName(first->name),
                                         " took longer than that, but the counter overflowed. Give "
                                         "the self-test a counter of your own."));
  }
  profile.totals = Totals(profile.layers, compilation.figures);
  profile.totals[key] += run.layers.back().time * scale;
  if (profile.totals[key] == 0 && run.has_passed)
    profile.notes.emplace_back("No counter ran. Give the self-test one of your own.");
  profile.notes.insert(profile.notes.end(), run.notes.begin(), run.notes.end());
  profile.has_passed = run.has_passed;
  profile.problems = run.problems;
  return profile;
}

std::string ProfileJson(const Profile& profile) {
  using compiler::Json;
  Json json = {{"target", profile.target}};
  json.update(Json(profile.totals));
  if (profile.has_passed) {
    json["self_test"] = {
        {"passed", *profile.has_passed}, {"problems", profile.problems}, {"notes", profile.notes}};
  }
  json["nodes"] = Json::array();
  for (const auto& [node, kernel, figures, host, result] : profile.layers) {
    Json entry = {{"name", node->name},
                  {"op", node->op_name()},
                  {"placed_on", node->placement->target},
                  {"kernel", kernel.empty() ? Json() : Json(kernel)}};
    if (host != nullptr) entry["fused_into"] = host->name;
    if (!result.empty()) entry["result"] = result;
    entry.update(Json(figures));
    json["nodes"].push_back(std::move(entry));
  }
  return compiler::JsonText(json);
}

}  // namespace regraft::profile
