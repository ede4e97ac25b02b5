// The names of a target's sets and settings, which the loader takes as they come.

#include <algorithm>
#include <iterator>
#include <set>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "tools/lint/code.h"
#include "tools/lint/review.h"

namespace regraft::lint {
namespace {

std::set<std::string> BuiltInNames(const rules::Library& library, const std::string& section) {
  std::set<std::string> names;
  for (const rules::Target& target : library.targets()) {
    if (!target.is_built_in) continue;
    for (const rules::YamlEntry& entry : target.document->EntriesOf(section)) {
      names.insert(entry.key.text);
    }
  }
  return names;
}

// The names that code in the library reads.
std::set<std::string> NamesRead(const rules::Library& library) {
  Code code;
  for (const rules::Target& target : library.targets()) {
    std::ranges::copy(CodeOf(target), std::back_inserter(code));
  }
  for (const rules::Rule& rule : library.rules()) {
    std::ranges::copy(CodeOf(rule), std::back_inserter(code));
    for (const rules::NamedCode& let : rule.lets) code.push_back(let.code.get());
  }
  std::set<std::string> names;
  for (const lang::Expr* expr : code) {
    ForEachPart(*expr, [&](const lang::Expr& part) {
      if (part.form == lang::Expr::Form::kName) names.insert(part.name);
    });
  }
  return names;
}

// A misspelt set or setting would leave the inherited one in force. A back end of the user's own
// may have any settings, so only one that is close to a built-in one is suspect.
void CheckTarget(Review& review, const rules::Target& target, const std::set<std::string>& read) {
  const std::set<std::string> settings = BuiltInNames(review.library(), "settings");
  for (const rules::YamlEntry& entry : target.document->EntriesOf("settings")) {
    const std::string nearest = DidYouMean(entry.key.text, {settings.begin(), settings.end()});
    if (settings.contains(entry.key.text) || nearest.empty()) continue;
    review.Report(entry.key.where, "unknown-key",
                  absl::StrCat("No built-in target has the setting `", entry.key.text, "`."),
                  nearest);
  }
  const std::set<std::string> sets = BuiltInNames(review.library(), "sets");
  for (const rules::YamlEntry& entry : target.document->EntriesOf("sets")) {
    if (read.contains(entry.key.text)) continue;
    const std::string nearest = DidYouMean(entry.key.text, {sets.begin(), sets.end()});
    review.Report(entry.key.where, "unused-variable",
                  absl::StrCat("No constraint or rule reads the set `", entry.key.text, "`."),
                  nearest.empty() ? "Use it, or remove it." : nearest);
  }
}

}  // namespace

void CheckTargetNames(Review& review) {
  if (!review.library().mistakes().empty() || review.targets().empty()) return;
  const std::set<std::string> read = NamesRead(review.library());
  for (const rules::Target* target : review.targets()) CheckTarget(review, *target, read);
}

}  // namespace regraft::lint
