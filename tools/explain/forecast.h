// What `dry-run` prints: the course of a compilation, as text or JSON.

#ifndef REGRAFT_TOOLS_EXPLAIN_FORECAST_H_
#define REGRAFT_TOOLS_EXPLAIN_FORECAST_H_

#include <optional>
#include <string>

#include "backends/backend.h"
#include "tools/explain/trace.h"

namespace regraft::explain {

struct Forecast {
  std::string target;
  // Of the model as it was imported.
  OperatorCounts operators;
  Trace trace;
  // The lowered graph. Null if a rule failed on the way.
  const ir::Graph* graph = nullptr;
  // These are there if compiling succeeds, and the error if it does not.
  backends::Figures figures;
  std::optional<Error> error;
};

// Unless `shows_all`, a large model gets a summary that fits a screen.
std::string ForecastText(const Forecast& forecast, bool shows_steps, bool shows_all);

std::string ForecastJson(const Forecast& forecast, const rules::Library& library, bool shows_steps);

}  // namespace regraft::explain

#endif  // REGRAFT_TOOLS_EXPLAIN_FORECAST_H_
