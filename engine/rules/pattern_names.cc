#include "engine/rules/pattern_names.h"

#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/lang/parser.h"
#include "engine/lang/parts.h"

namespace regraft::rules {

PatternNames::Entry PatternNames::Look(Scope& scope, const lang::Span& name) {
  const std::string text = name.Text();
  if (text == "_") return {&Hidden(name)};
  Entry& entry = scope.entries[text];
  if (entry.slot == nullptr) {
    entry.slot = scope.is_inner ? &Hidden(name) : &slots_.emplace_back(Slot{text, name});
  }
  return entry;
}

PatternNames::Slot& PatternNames::Hidden(const lang::Span& span) {
  return slots_.emplace_back(Slot{absl::StrCat("_#", slots_.size()), span});
}

bool PatternNames::IsBound(const Scope& scope, const std::string& name) {
  const auto found = scope.entries.find(name);
  return found != scope.entries.end() && found->second.slot->variable;
}

size_t PatternNames::Bind(Slot& slot, const lang::Span& span, lang::Type type) {
  if (slot.variable && span.snippet != slot.span.snippet) {
    throw Error(slot.span.Where(), "duplicate-name",
                absl::StrCat("`", slot.span.Text(), "` already has a meaning, but the pattern at ",
                             span.Where().ToString(), " gives it one as `", span.Text(), "`."),
                "Pass a new name, or `_`.");
  }
  if (slot.variable) {
    throw Error(span.Where(), "duplicate-name",
                absl::StrCat("`", span.Text(), "` is already in use."),
                "Name a result on a line before those that use it.");
  }
  const int known = IndexOfName(pattern_.variables, slot.name);
  slot.variable = known < 0 ? pattern_.variables.size() : known;
  if (known < 0) pattern_.variables.push_back({slot.name, type, slot.span});
  types_[*slot.variable] = type;
  return *slot.variable;
}

std::optional<size_t> PatternNames::Bind(Scope& scope, const lang::Span& name, lang::Type type) {
  if (name.Text() == "_") return std::nullopt;
  return Bind(*Look(scope, name).slot, name, type);
}

void PatternNames::BindToCode(Slot& slot, const lang::Span& span, lang::ExprPtr code) {
  const size_t variable = Bind(slot, span, lang::kAnyType);
  pattern_.ways.back().bindings.push_back({variable, std::move(code)});
}

void PatternNames::BindToOperand(Slot& slot, const lang::Span& span, Pattern::Operand operand) {
  using Form = Pattern::Operand::Form;
  if (operand.form == Form::kRest) {
    throw Error(operand.span.Where(), "pattern", "Only an operator's operand can have `...`.");
  }
  if (operand.form == Form::kAbsent) {
    BindToCode(slot, span, lang::MakeLiteral(lang::Value(), operand.span));
  } else if (operand.variable) {
    BindToCode(slot, span, Mention(*operand.variable, operand.span));
  } else {
    operand.is_optional |= std::exchange(operand.form, Form::kValue) == Form::kAnything;
    operand.variable = Bind(slot, span, lang::kTensorType);
  }
  slot.operand = std::move(operand);
}

// The code gets a `let` for each name. That reads a name which no file can spell, so that no `let`
// hides what the next one needs.
lang::ExprPtr PatternNames::Exported(const Scope& scope, const lang::ExprPtr& code) {
  std::set<std::string> names;
  lang::ForEachPart(*code, [&](const lang::Expr& part) {
    if (scope.is_inner && part.form == lang::Expr::Form::kName && IsBound(scope, part.name))
      names.insert(part.name);
  });
  if (names.empty()) return code;
  lang::Expr block{.form = lang::Expr::Form::kBlock, .span = code->span, .operands = {code}};
  for (const std::string& name : names) {
    Slot& copy = Hidden(code->span);
    BindToCode(copy, code->span, Mention(*scope.entries.at(name).slot->variable, code->span));
    lang::Statement& let = block.statements.emplace_back();
    let.span.snippet = code->span.snippet;
    let.names = {name};
    let.value = Mention(*copy.variable, code->span);
  }
  return std::make_shared<lang::Expr>(std::move(block));
}

const std::map<size_t, lang::Type>& PatternNames::Declare(lang::Checker& checker) {
  const std::vector<Pattern::Binding>& bindings = pattern_.ways.back().bindings;
  for (const auto& [variable, type] : types_) {
    if (std::ranges::count(bindings, variable, &Pattern::Binding::variable) == 0)
      checker.Declare(pattern_.variables[variable].name, type);
  }
  for (const auto& [variable, code] : bindings) {
    types_[variable] = checker.Check(*code);
    checker.Declare(pattern_.variables[variable].name, types_[variable]);
  }
  return types_;
}

lang::ExprPtr PatternNames::Mention(size_t variable, const lang::Span& span) const {
  return std::make_shared<lang::Expr>(lang::Expr{
      .form = lang::Expr::Form::kName, .span = span, .name = pattern_.variables[variable].name});
}

}  // namespace regraft::rules
