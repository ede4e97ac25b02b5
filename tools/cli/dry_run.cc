#include <iostream>

#include "tools/cli/commands.h"
#include "tools/explain/dot.h"
#include "tools/explain/forecast.h"

namespace regraft::cli {

bool DryRun(const compiler::Request& request, const DryRunOptions& options) {
  compiler::Compiler compiler(request);
  explain::Forecast forecast{compiler.target().name, explain::CountOperators(compiler.graph()),
                             explain::Trace(compiler.library(), {.diffs = options.shows_steps})};
  // What led up to a failure is what the user came to see, so the error waits for the report.
  try {
    compiler.Lower([&](const rewrite::Event& event) { forecast.trace.Note(event); });
    forecast.graph = &compiler.graph();
    forecast.figures = compiler.Compile().figures;
  } catch (const Error& error) {
    forecast.error = error;
  }

  if (options.as_json) {
    std::cout << explain::ForecastJson(forecast, compiler.library(), options.shows_steps);
  } else if (!options.as_dot) {
    std::cout << explain::ForecastText(forecast, options.shows_steps, options.shows_all);
  } else if (forecast.graph != nullptr) {
    std::cout << explain::DotText(*forecast.graph, forecast.target);
  }
  if (forecast.error) throw Error(*forecast.error);
  return true;
}

}  // namespace regraft::cli
