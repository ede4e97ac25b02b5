#include "tools/lint/lint.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "tools/lint/review.h"

namespace regraft::lint {
namespace {

// For a finding that has no fix of its own.
std::string UsualFix(const std::string& code) {
  static const std::map<std::string, std::string> kFixes = {
      {"argument-count", "Give one argument for each parameter or input, in their order."},
      {"bad-name", "Choose another name."},
      {"duplicate-name", "Rename one of the two, or remove it."},
      {"evaluation", "Correct the expression, or put a guard before it that rules this out."},
      {"faulty-rule", "Give a result with the dtype and shape of what it replaces."},
      {"format", "Start it with `format: 1`, and define an `op`, a `rule` or a `target`."},
      {"misplaced-operator", "Compute the value with functions, or move the call there."},
      {"missing-key", "Add it; docs/reference/rule-files.md lists the keys."},
      {"not-assignable", "Assign to a `var`, or to an element of an output."},
      {"recursion", "Break the circle."},
      {"syntax", "Correct the code at the caret; docs/reference/language.md has the syntax."},
      {"type-mismatch", "Convert the value, or use one of the type that is needed."},
      {"unknown-function", "Define it under `functions`, or load its file with --rules."},
      {"unknown-member", "Use one of the members that docs/reference/language.md lists."},
      {"unknown-operator", "Define it in an `op` document, or load its file with --rules."},
      {"unknown-record", "Define it under `functions`, or load its file with --rules."},
      {"unknown-tag", "Add it to the `tags` of an operator."},
      {"unknown-target", "Name a target that has a back end and runs this phase."},
      {"unknown-variable", "Define it before this, or put it in quotes of its own if it is text."},
      {"yaml", "Write it out more simply."},
  };
  const auto found = kFixes.find(code);
  return found == kFixes.end() ? "Write it as docs/reference/rule-files.md shows." : found->second;
}

auto Identity(const Diagnostic& finding) {
  return std::tie(finding.where.file->path, finding.where.offset, finding.code);
}

}  // namespace

std::vector<Diagnostic> Lint(const rules::Library& library, const compiler::Selection& selection) {
  Review review(library, selection);
  CheckDefinitions(review);
  CheckComments(review);
  CheckLaws(review);
  CheckImports(review);
  CheckUnusedNames(review);
  if (review.can_evaluate()) {
    CheckExpressions(review);
    CheckGuards(review);
  }
  CheckTargets(review);
  CheckTargetNames(review);
  CheckSets(review);
  CheckRules(review);

  std::vector<Diagnostic> findings = review.findings();
  std::ranges::stable_sort(findings.begin() + std::ssize(library.mistakes()), findings.end(), {},
                           Identity);
  const auto repeats = std::ranges::unique(findings, {}, Identity);
  findings.erase(repeats.begin(), repeats.end());
  for (Diagnostic& finding : findings) {
    if (finding.fix.empty()) finding.fix = UsualFix(finding.code);
  }
  return findings;
}

}  // namespace regraft::lint
