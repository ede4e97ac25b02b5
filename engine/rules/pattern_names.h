// The names in one way of a pattern. Each call of a named pattern has a scope of its own.

#ifndef REGRAFT_ENGINE_RULES_PATTERN_NAMES_H_
#define REGRAFT_ENGINE_RULES_PATTERN_NAMES_H_

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/rules/pattern.h"

namespace regraft::rules {

class PatternNames {
 public:
  // What a name stands for. A parameter shares the slot of its argument.
  struct Slot {
    // As the rule's code knows it. It has a `#` if that code cannot see it.
    std::string name;
    lang::Span span;
    // Once it is bound.
    std::optional<size_t> variable;
    // How it is matched as an operand, if it can be one.
    std::optional<Pattern::Operand> operand;
    bool is_used = false;
  };

  struct Entry {
    Slot* slot = nullptr;
    bool is_parameter = false;
    // What its argument had before it.
    bool is_optional = false;
    bool is_const = false;
    bool is_shared = false;
  };

  struct Scope {
    std::map<std::string, Entry> entries;
    // Whether it is that of a call.
    bool is_inner = false;
  };

  // It adds to the variables and the bindings of the pattern's last way.
  explicit PatternNames(Pattern& pattern) : pattern_(pattern) {}

  // Adds the name if it is new. Each `_` is.
  Entry Look(Scope& scope, const lang::Span& name);
  Slot& Hidden(const lang::Span& span);
  static bool IsBound(const Scope& scope, const std::string& name);

  // These throw if the slot is bound already.
  size_t Bind(Slot& slot, const lang::Span& span, lang::Type type);
  void BindToCode(Slot& slot, const lang::Span& span, lang::ExprPtr code);
  // The slot stands for what the operand matches.
  void BindToOperand(Slot& slot, const lang::Span& span, Pattern::Operand operand);
  // Gives nothing for `_`.
  std::optional<size_t> Bind(Scope& scope, const lang::Span& name, lang::Type type);

  lang::Type TypeOf(size_t variable) const { return types_.at(variable); }
  // Code that means among the pattern's variables what this means in the scope.
  lang::ExprPtr Exported(const Scope& scope, const lang::ExprPtr& code);

  // Declares the variables, and checks the code that gives any of them. Returns their types.
  const std::map<size_t, lang::Type>& Declare(lang::Checker& checker);

 private:
  lang::ExprPtr Mention(size_t variable, const lang::Span& span) const;

  Pattern& pattern_;
  std::deque<Slot> slots_;
  std::map<size_t, lang::Type> types_;
};

}  // namespace regraft::rules

#endif  // REGRAFT_ENGINE_RULES_PATTERN_NAMES_H_
