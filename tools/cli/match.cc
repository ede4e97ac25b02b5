#include <algorithm>
#include <memory>

#include "tools/cli/commands.h"
#include "tools/cli/model_options.h"
#include "tools/cli/terminal.h"
#include "tools/match/matches.h"

namespace regraft::cli {
namespace {

struct MatchOptions {
  compiler::Request request{.target = "c"};
  match::Query query;
  bool shows_all = false;
  bool as_json = false;
};

bool ListMatches(const MatchOptions& options) {
  ShowProgress("Applying rules");
  compiler::Compiler compiler(options.request);
  const match::Matches matches = match::FindMatches(compiler, options.query);
  Print(options.as_json ? match::MatchesJson(matches)
                        : match::MatchesText(matches, options.shows_all));
  return true;
}

}  // namespace

Command MatchCommand() {
  const auto options = std::make_shared<MatchOptions>();
  const auto& phases = rules::kPhaseNames;
  const auto set_phase = [&query = options->query](const std::string& name) {
    query.phase = static_cast<rules::Phase>(std::ranges::find(rules::kPhaseNames, name) -
                                            rules::kPhaseNames.begin());
  };
  return {
      "match",
      "Lists where a pattern matches in a model, and what it binds",
      ModelOptions(options->request,
                   {{"", "PATTERN", "Such as 'Relu(Add(a, b))', or the name of a rule",
                     Into(options->query.pattern), Use::kRequired},
                    {"--where", "CONDITION", "A guard, such as 'a.rank == 4'",
                     Into(options->query.guards), Use::kRepeated},
                    {"--phase",
                     "PHASE",
                     "Takes the graph as this phase starts; by default the first, or the rule's",
                     set_phase,
                     Use::kOptional,
                     {phases.begin(), phases.end()}},
                    {"--target", "TARGET", "Whose rules lead up to that phase; by default c",
                     Into(options->request.target)},
                    {"--all", "", "Lists every match and every miss", Into(options->shows_all)},
                    JsonOption(options->as_json)}),
      {{"Convolutions that a Relu follows", "model.onnx 'Relu(Conv(x, w, optional b, **attrs))'"},
       {"The elementwise nodes that are left when kernels are chosen",
        "model.onnx '@elementwise(xs..., **_)' --phase specialize"},
       {"Where a rule applies, and what stops it elsewhere",
        "model.tflite m4-convolution --target cortex-m4"}},
      [options] { return ListMatches(*options); }};
}

}  // namespace regraft::cli
