#include "tools/explain/history.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "re2/re2.h"

namespace regraft::explain {

History::History(const compiler::Request& request)
    : disabled(request.disabled),
      compiler(request),
      model(compiler.graph().Clone()),
      trace(compiler.library(), {.diffs = true, .refusals = true}) {
  try {
    compiler.Lower([this](const rewrite::Event& event) { trace.Note(event); });
  } catch (const Error& failure) {
    error = failure;
  }
}

std::optional<std::string> History::WhyIdle(const rules::Rule& rule) const {
  const auto names_it = [&](const std::string& regex) { return RE2::FullMatch(rule.name, regex); };
  if (std::ranges::any_of(disabled, names_it)) return "--disable turns it off.";
  const rules::Target* served = &compiler.target();
  while (served != nullptr && !rule.Serves(*served)) served = served->fallback;
  if (served == nullptr) {
    return absl::StrCat("It is only for ", absl::StrJoin(rule.targets, ", "), ".");
  }
  if (served->Runs(rule.phase)) return std::nullopt;
  return absl::StrCat(served->name, " has no ", rules::NameOf(rule.phase), " phase.");
}

std::string OutcomeText(const Attempt& attempt) {
  const std::string node = attempt.node.ToString();
  switch (attempt.outcome) {
    case Attempt::Outcome::kFired:
      return "fired at " + node;
    case Attempt::Outcome::kUndone:
      return absl::StrCat("undone at ", node, ", since ", attempt.target,
                          " does not take the result: ", attempt.reason);
    case Attempt::Outcome::kRefused:
      return absl::StrCat("refused at ", node, ": ", attempt.reason);
    case Attempt::Outcome::kPlaced:
      return "takes " + node;
    case Attempt::Outcome::kRejected:
      break;
  }
  return absl::StrCat("does not take ", node, ": ", attempt.reason);
}

}  // namespace regraft::explain
