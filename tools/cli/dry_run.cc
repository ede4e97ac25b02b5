#include <memory>

#include "tools/cli/commands.h"
#include "tools/cli/model_options.h"
#include "tools/cli/terminal.h"
#include "tools/explain/dot.h"
#include "tools/explain/forecast.h"

namespace regraft::cli {
namespace {

struct Options {
  compiler::Request request;
  bool as_json = false;
  bool as_dot = false;
  bool shows_steps = false;
  bool shows_all = false;
};

bool DryRun(const Options& options) {
  if (options.as_dot && (options.as_json || options.shows_steps)) {
    throw UsageError("--dot goes with neither --json nor --steps.");
  }
  ShowProgress("Applying rules");
  compiler::Compiler compiler(options.request);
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
    Print(explain::ForecastJson(forecast, compiler.library(), options.shows_steps));
  } else if (!options.as_dot) {
    Print(explain::ForecastText(forecast, options.shows_steps, options.shows_all));
  } else if (forecast.graph != nullptr) {
    Print(explain::DotText(*forecast.graph, forecast.target));
  }
  if (forecast.error) throw Error(*forecast.error);
  return true;
}

}  // namespace

Command DryRunCommand() {
  const auto options = std::make_shared<Options>();
  return {
      "dry-run",
      "Says what compile would do, and writes no code",
      ModelOptions(
          options->request,
          {TargetOption(options->request),
           {"--steps", "", "Shows each rewrite as a diff", Into(options->shows_steps)},
           {"--all", "", "Lists everything, however large the model", Into(options->shows_all)},
           JsonOption(options->as_json),
           {"--dot", "", "Prints the final graph for Graphviz", Into(options->as_dot)}}),
      {{"What runs on the NPU, what falls back, and why", "model.tflite --target ethos-u55-128"},
       {"Each rewrite, step by step", "model.onnx --target c --steps"}},
      [options] { return DryRun(*options); }};
}

}  // namespace regraft::cli
