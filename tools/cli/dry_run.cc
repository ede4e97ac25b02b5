#include <memory>

#include "engine/base/output.h"
#include "tools/cli/commands.h"
#include "tools/cli/model_options.h"
#include "tools/cli/terminal.h"
#include "tools/explain/dot.h"
#include "tools/explain/forecast.h"
#include "tools/picture/page.h"

namespace regraft::cli {
namespace {

struct DryRunOptions {
  compiler::Request request;
  std::optional<std::string> html_path;
  bool as_json = false;
  bool as_dot = false;
  bool shows_steps = false;
  bool shows_all = false;
};

bool DryRun(const DryRunOptions& options) {
  if (options.as_dot && (options.as_json || options.shows_steps)) {
    throw UsageError("--dot goes with neither --json nor --steps.");
  }
  if (options.html_path) picture::RequireGraphviz();
  ShowProgress("Applying rules");
  compiler::Compiler compiler(options.request);
  explain::History history(compiler, {.diffs = options.shows_steps});
  history.Compile();
  if (options.html_path) WriteOutputFile(*options.html_path, picture::PageText(history));

  if (options.as_json) {
    Print(explain::ForecastJson(history, options.shows_steps));
  } else if (options.as_dot) {
    Print(explain::DotText(history));
  } else {
    Print(explain::ForecastText(history, options.shows_steps, options.shows_all));
  }
  history.ThrowIfFailed();
  return true;
}

}  // namespace

Command DryRunCommand() {
  const auto options = std::make_shared<DryRunOptions>();
  return {
      "dry-run",
      "Says what compile would do, and writes no code",
      ModelOptions(
          options->request,
          {TargetOption(options->request),
           {"--steps", "", "Shows each rewrite as a diff", Into(options->shows_steps)},
           {"--all", "", "Lists everything, however large the model", Into(options->shows_all)},
           FlashLimitOption(options->request),
           HtmlOption(options->html_path),
           JsonOption(options->as_json),
           {"--dot", "", "Prints the final graph for Graphviz", Into(options->as_dot)}}),
      {{"What runs on the NPU, what falls back, and why", "model.tflite --target ethos-u55-128"},
       {"The same as a page for a browser, with memory and costs",
        "model.tflite --target ethos-u55-128 --html model.html"},
       {"Each rewrite, step by step", "model.onnx --target c --steps"}},
      [options] { return DryRun(*options); }};
}

}  // namespace regraft::cli
