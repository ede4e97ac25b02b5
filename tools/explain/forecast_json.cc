#include <nlohmann/json.hpp>

#include "engine/base/text.h"
#include "tools/compiler/report.h"
#include "tools/explain/forecast.h"

namespace regraft::explain {
namespace {

using compiler::Json;

Json PhaseJson(const PhaseCounts& phase, const Trace& trace, bool shows_steps) {
  Json fired = Json::array();
  for (const Attempt* firing : trace.Firings()) {
    if (firing->phase != phase.phase) continue;
    fired.push_back({{"rule", firing->rule},
                     {"node", firing->node.name},
                     {"op", firing->node.op},
                     {"other_nodes", NamesOf(firing->others)}});
    if (shows_steps) fired.back()["diff"] = firing->diff;
  }
  return {{"phase", rules::NameOf(phase.phase)},
          {"operators_before", phase.before},
          {"operators_after", phase.after ? Json(*phase.after) : Json()},
          {"fired", fired}};
}

}  // namespace

std::string ForecastJson(const Forecast& forecast, const rules::Library& library,
                         bool shows_steps) {
  Json json = {{"target", forecast.target},
               {"error", forecast.error ? Json(forecast.error->what()) : Json()}};
  for (const auto& [name, value] : forecast.figures) json[name] = value;
  json["phases"] = Json::array();
  for (const PhaseCounts& phase : forecast.trace.phases()) {
    json["phases"].push_back(PhaseJson(phase, forecast.trace, shows_steps));
  }
  json["nodes"] =
      forecast.graph == nullptr ? Json::array() : compiler::NodesJson(*forecast.graph, library);
  return compiler::JsonText(json);
}

}  // namespace regraft::explain
