#include <memory>

#include "tools/cli/commands.h"
#include "tools/cli/model_options.h"
#include "tools/cli/terminal.h"
#include "tools/explain/stories.h"

namespace regraft::cli {
namespace {

struct ExplainOptions {
  compiler::Request request;
  std::optional<std::string> node;
  std::optional<std::string> rule;
  bool shows_all = false;
};

bool Explain(const ExplainOptions& options) {
  if (options.node.has_value() == options.rule.has_value()) {
    throw UsageError("explain needs either --node NAME or --rule NAME.");
  }
  ShowProgress("Applying rules");
  compiler::Compiler compiler(options.request);
  const explain::History history(compiler, {.diffs = true, .refusals = true});
  Print(options.node ? explain::NodeStory(history, *options.node)
                     : explain::RuleStory(history, *options.rule, options.shows_all));
  history.ThrowIfFailed();
  return true;
}

}  // namespace

Command ExplainCommand() {
  const auto options = std::make_shared<ExplainOptions>();
  return {"explain",
          "Says why rules fired on a model, and why not",
          ModelOptions(
              options->request,
              {TargetOption(options->request),
               {"--node", "NAME", "Tells of this node, as the model names it", Into(options->node)},
               {"--rule", "NAME", "Tells of this rule instead", Into(options->rule)},
               {"--all", "", "Lists every firing and miss of the rule", Into(options->shows_all)}}),
          {{"What became of a node", "model.onnx --target c --node conv_0"},
           {"Where a rule fired, and its nearest misses",
            "model.onnx --target c --rule fuse-activation"}},
          [options] { return Explain(*options); }};
}

}  // namespace regraft::cli
