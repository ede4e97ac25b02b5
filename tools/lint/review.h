// What the checks share: the definitions to look at, and the findings so far.

#ifndef REGRAFT_TOOLS_LINT_REVIEW_H_
#define REGRAFT_TOOLS_LINT_REVIEW_H_

#include <string>
#include <vector>

#include "engine/rules/library.h"
#include "tools/compiler/selection.h"

namespace regraft::lint {

class Review {
 public:
  Review(const rules::Library& library, const compiler::Selection& selection);

  const rules::Library& library() const { return library_; }

  // Those in the selected files, with or without mistakes.
  const std::vector<const rules::Operator*>& operators() const { return operators_; }
  const std::vector<const rules::NamedPattern*>& patterns() const { return patterns_; }
  const std::vector<const rules::Rule*>& rules() const { return rules_; }
  const std::vector<const rules::Target*>& targets() const { return targets_; }
  const std::vector<const rules::Lemma*>& lemmas() const { return lemmas_; }
  // Those in the selected files that have no mistake.
  const std::vector<const lang::Function*>& functions() const { return functions_; }

  // Whether its document loaded with no mistake. If not, any part of it may be missing.
  bool IsSound(const rules::Definition& definition) const;
  // Whether code can be evaluated: no function has a mistake.
  bool can_evaluate() const { return can_evaluate_; }
  // Whether graphs can be built and rewritten: no mistake is outside a rule.
  bool can_run() const { return can_run_; }
  // The targets that apply the rule.
  std::vector<const rules::Target*> TargetsOf(const rules::Rule& rule) const;

  // Does nothing if a comment at that place allows the code.
  void Report(const Location& where, const std::string& code, const std::string& message,
              const std::string& fix);
  // Those added here cannot be allowed.
  std::vector<Diagnostic>& findings() { return findings_; }

 private:
  const rules::Library& library_;
  std::vector<const rules::Operator*> operators_;
  std::vector<const rules::NamedPattern*> patterns_;
  std::vector<const rules::Rule*> rules_;
  std::vector<const rules::Target*> targets_;
  std::vector<const rules::Lemma*> lemmas_;
  std::vector<const lang::Function*> functions_;
  bool can_evaluate_ = true;
  bool can_run_ = false;
  std::vector<Diagnostic> findings_;
};

// Where the definition's document has this key, or else where it starts.
const Location& KeyOf(const rules::Definition& definition, const std::string& key);

// The checks, each in the file of its name.
void CheckDefinitions(Review& review);
void CheckComments(Review& review);
void CheckLaws(Review& review);
void CheckImports(Review& review);
void CheckUnusedNames(Review& review);
void CheckExpressions(Review& review);
void CheckGuards(Review& review);
void CheckTargets(Review& review);
void CheckTargetNames(Review& review);
void CheckSets(Review& review);
void CheckRules(Review& review);

// For one part of an expression. `op` is null unless the code is an operator's.
void CheckArithmetic(Review& review, const lang::Expr& part,
                     const std::vector<rules::NamedCode>& lets, const rules::Operator* op);
// In laws.cc, for a call of a function.
void CheckPrivacy(Review& review, const lang::Expr& call);

}  // namespace regraft::lint

#endif  // REGRAFT_TOOLS_LINT_REVIEW_H_
