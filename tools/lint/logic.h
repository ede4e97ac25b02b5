// Reasons about guards with no graph at hand. It understands `and`, `or`, `not` and comparisons
// with constants. Any other condition is an unknown that equals only itself.

#ifndef REGRAFT_TOOLS_LINT_LOGIC_H_
#define REGRAFT_TOOLS_LINT_LOGIC_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/rules/operator.h"

namespace regraft::lint {

struct Formula {
  enum class Form : uint8_t { kAll, kAny, kOneOf, kBelow, kAbove };

  // With no parts, kAll is true and kAny is false.
  Form form = Form::kAll;
  std::vector<Formula> parts;

  // For the other forms: an expression, spelt as Vocabulary spells it, and what it is compared to.
  std::string subject;
  lang::List values;
  bool is_negated = false;
};

Formula Not(Formula formula);
Formula OneOf(const std::string& subject, lang::List values);

// What the names in one definition's code stand for.
class Vocabulary {
 public:
  using Renaming = std::map<std::string, std::string>;

  Vocabulary(std::vector<rules::NamedCode> lets, lang::NamedValues sets, Renaming renaming = {});

  // The value of code that depends on no node.
  std::optional<lang::Value> Constant(const lang::Expr& expr) const;
  // The same text for the same code, whatever its spacing and the names of its variables and lets.
  std::string Spell(const lang::Expr& expr) const;

  Formula Translate(const lang::Expr& condition) const;
  Formula Translate(const std::vector<rules::Guard>& guards) const;

 private:
  // `budget` bounds the work, since lets can double a condition again and again.
  Formula Translate(const lang::Expr& condition, int& budget) const;
  Formula Comparison(const lang::Expr& comparison) const;

  std::vector<rules::NamedCode> lets_;
  lang::NamedValues sets_;
  Renaming spellings_;
};

// False only if it is certain that they cannot all hold at once.
bool MayHold(const std::vector<Formula>& formulas);

}  // namespace regraft::lint

#endif  // REGRAFT_TOOLS_LINT_LOGIC_H_
