// Ways to get at the code of a definition. It must be sound.

#ifndef REGRAFT_TOOLS_LINT_CODE_H_
#define REGRAFT_TOOLS_LINT_CODE_H_

#include <vector>

#include "engine/lang/parts.h"
#include "engine/rules/lemma.h"
#include "engine/rules/rule.h"

namespace regraft::lint {

using Code = std::vector<const lang::Expr*>;

inline bool IsMember(const lang::Expr& expr, const std::string& name) {
  return expr.form == lang::Expr::Form::kMember && expr.name == name;
}

// All of it but the lets and the tests.
Code CodeOf(const rules::Operator& op);
Code CodeOf(const rules::Rule& rule);
Code CodeOf(const rules::Lemma& lemma);
// Its own constraints, without those that it inherits.
Code CodeOf(const rules::Target& target);
std::vector<rules::Guard> OwnConstraints(const rules::Target& target);

}  // namespace regraft::lint

#endif  // REGRAFT_TOOLS_LINT_CODE_H_
