// What `dry-run` prints: the course of a compilation, as text or JSON.

#ifndef REGRAFT_TOOLS_EXPLAIN_FORECAST_H_
#define REGRAFT_TOOLS_EXPLAIN_FORECAST_H_

#include <string>

#include "tools/explain/history.h"

namespace regraft::explain {

// For `shows_steps`, the history must have diffs. Unless `shows_all`, a large model gets a summary
// that fits a screen.
std::string ForecastText(const History& history, bool shows_steps, bool shows_all);

std::string ForecastJson(const History& history, bool shows_steps);

}  // namespace regraft::explain

#endif  // REGRAFT_TOOLS_EXPLAIN_FORECAST_H_
