// A pattern as it is written, before its names are looked up.

#ifndef REGRAFT_ENGINE_RULES_PATTERN_SYNTAX_H_
#define REGRAFT_ENGINE_RULES_PATTERN_SYNTAX_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/lang/ast.h"

namespace regraft::rules {

struct PatternSyntax {
  struct Term;
  // The alternatives for one operand or one line.
  using Choice = std::vector<Term>;

  struct Setting {
    lang::Span name;
    lang::ExprPtr value;
  };

  // An operator, a tag or a named pattern.
  struct Callee {
    std::string name;
    bool is_tag = false;
    lang::Span span;
  };

  struct Term {
    enum class Form : uint8_t { kName, kRest, kAbsent, kCall };

    Form form = Form::kName;
    bool is_optional = false;
    bool is_const = false;
    bool is_shared = false;
    // Without its `with`.
    lang::Span span;
    // The name, or all the callees.
    lang::Span head;
    std::vector<Callee> callees;
    std::vector<Choice> operands;
    std::vector<Setting> attributes;
    // The name after `**`.
    std::optional<lang::Span> others;
    std::vector<Setting> with;
  };

  struct Line {
    std::vector<lang::Span> names;
    bool is_list = false;
    Choice value;
  };

  // There is at least one.
  std::vector<Line> lines;
  // The names in a last line such as `[a, b]`.
  std::vector<lang::Span> results;
};

// Throws an Error with its location.
PatternSyntax ParsePatternSyntax(const lang::Span& code);

}  // namespace regraft::rules

#endif  // REGRAFT_ENGINE_RULES_PATTERN_SYNTAX_H_
