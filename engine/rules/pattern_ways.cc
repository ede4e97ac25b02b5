#include "engine/rules/pattern_ways.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/rules/pattern_names.h"
#include "engine/rules/pattern_nodes.h"
#include "engine/rules/reader.h"

namespace regraft::rules {
namespace {

using Scope = PatternNames::Scope;
using Slot = PatternNames::Slot;
using Term = PatternSyntax::Term;

// Which alternative a way takes at one choice.
struct Pick {
  size_t taken = 0;
  size_t count = 0;
};

// Adds one way to the pattern. It follows `picks`, and adds to them at each further choice.
class WayBuilder {
 public:
  WayBuilder(const Library& library, const lang::Checker& checker, Pattern& pattern,
             std::vector<Pick>& picks)
      : library_(library), checker_(checker), pattern_(pattern), picks_(picks), names_(pattern) {}

  WayTypes Run(const PatternSyntax& syntax, const NamedPattern* definition) && {
    pattern_.ways.push_back({.first = pattern_.nodes.size()});
    Scope scope;
    if (definition != nullptr) {
      open_.push_back(definition);
      for (const lang::Span& name : definition->parameters)
        scope.entries[name.Text()] = {names_.Look(scope, name).slot, /*is_parameter=*/true};
    }
    const Pattern::Operand last = Lines(syntax, scope);
    way().end = pattern_.nodes.size();
    if (definition == nullptr && syntax.results.empty()) way().roots = {RootOf(last)};
    WayTypes types = names_.Declare(checker_);
    for (const Test& test : tests_) {
      checker_.Check(*pattern_.nodes[test.node].attributes[test.attribute].test, test.type);
    }
    return types;
  }

 private:
  using Form = Pattern::Operand::Form;

  struct Test {
    size_t node = 0;
    size_t attribute = 0;
    lang::Type type;
    const Scope* scope = nullptr;
  };

  Pattern::Way& way() { return pattern_.ways.back(); }

  // Gives what the last line matches.
  Pattern::Operand Lines(const PatternSyntax& syntax, Scope& scope) {
    std::vector<Pattern::Operand> values;
    values.reserve(syntax.lines.size());
    for (const PatternSyntax::Line& line : syntax.lines) values.push_back(Line(line, scope));
    for (const lang::Span& name : syntax.results) AddResult(name, scope);
    for (size_t k = 0; k + (syntax.results.empty() ? 1 : 0) < values.size(); ++k) {
      const auto is_used = [&](const lang::Span& name) {
        return names_.Look(scope, name).slot->is_used;
      };
      if (std::ranges::any_of(syntax.lines[k].names, is_used)) continue;
      throw Error(values[k].span.Where(), "pattern",
                  absl::StrCat("No later line uses the result of this one",
                               picks_.empty() ? "." : " in every alternative."),
                  "The last line is the root, and must lead to all the others. For several roots, "
                  "end with a list of their names, as in `[a, b]`.");
    }
    // A test may read names that come after it.
    for (Test& test : tests_) {
      if (test.scope != &scope) continue;
      lang::ExprPtr& code = pattern_.nodes[test.node].attributes[test.attribute].test;
      code = names_.Exported(*std::exchange(test.scope, nullptr), code);
    }
    return values.back();
  }

  static size_t RootOf(const Pattern::Operand& value) {
    if (value.producer) return *value.producer;
    throw Error(value.span.Where(), "pattern", "A root must be a node, in every alternative.",
                "Write an operator here, as in `Relu(x)`.");
  }

  void AddResult(const lang::Span& name, Scope& scope) {
    if (!open_.empty()) {
      throw Error(name.Where(), "pattern", "A named pattern has one root.",
                  "List the roots in the rule's own `match`.");
    }
    Slot& slot = *names_.Look(scope, name).slot;
    if (!slot.operand || !slot.operand->producer) {
      throw Error(name.Where(), "pattern",
                  absl::StrCat("`", name.Text(), "` must be one result of a node in the pattern."),
                  absl::StrCat("Name it on an earlier line, as in `", name.Text(), " = Relu(x)`."));
    }
    slot.is_used = true;
    const Pattern::Result result{*slot.operand->producer, slot.operand->output};
    if (std::ranges::count(way().results, result) > 0) {
      throw Error(name.Where(), "duplicate-name",
                  absl::StrCat("`", name.Text(), "` is listed twice."));
    }
    way().results.push_back(result);
    if (std::ranges::count(way().roots, result.node) == 0) way().roots.push_back(result.node);
  }

  Pattern::Operand Line(const PatternSyntax::Line& line, Scope& scope) {
    const Term& term = Choose(line.value);
    Pattern::Operand value = Operand(term, scope);
    if (line.names.empty()) return value;
    const bool has_free_outputs = value.producer && pattern_.nodes[*value.producer].outputs.empty();
    if (!has_free_outputs && (line.is_list || line.names.size() > 1)) {
      throw Error(term.span.Where(), "pattern", "This gives one value, and not several.",
                  "Only a node whose results have no names yet can give several.");
    }
    if (!has_free_outputs) {
      Slot& slot = *names_.Look(scope, line.names[0]).slot;
      names_.BindToOperand(slot, line.names[0], value);
      return *slot.operand;
    }
    Pattern::Node& node = pattern_.nodes[*value.producer];
    node.has_output_list = line.is_list;
    for (const lang::Span& name : line.names) {
      Pattern::Operand output = value;
      output.output = node.outputs.size();
      node.outputs.push_back(
          names_.Bind(scope, name, line.is_list ? lang::kTensorType.ListOf() : lang::kTensorType));
      if (!line.is_list) names_.Look(scope, name).slot->operand = output;
    }
    return value;
  }

  const Term& Choose(const PatternSyntax::Choice& choice) {
    if (choice.size() == 1) return choice[0];
    if (next_pick_ == picks_.size()) picks_.push_back({0, choice.size()});
    const Term& term = choice[picks_[next_pick_++].taken];
    Pattern::Alternative alternative{term.span, calls_};
    const auto is_same = [&](const Pattern::Alternative& other) {
      const auto begin = &lang::Span::begin;
      return other.span.begin == term.span.begin &&
             std::ranges::equal(other.calls, calls_, {}, begin, begin);
    };
    std::vector<Pattern::Alternative>& known = pattern_.alternatives;
    way().alternatives.push_back(std::ranges::find_if(known, is_same) - known.begin());
    if (way().alternatives.back() == known.size()) known.push_back(std::move(alternative));
    return term;
  }

  Pattern::Operand Operand(const Term& term, Scope& scope) {
    Pattern::Operand operand;
    const NamedPattern* called = term.callees.size() == 1 && !term.callees[0].is_tag
                                     ? library_.FindPattern(term.callees[0].name, term.head)
                                     : nullptr;
    // A parameter or a named pattern may be a node in one place and not in another.
    bool is_known = called == nullptr;
    if (term.form == Term::Form::kAbsent) {
      operand.form = Form::kAbsent;
    } else if (called != nullptr) {
      operand = Call(*called, term, scope);
    } else if (term.form == Term::Form::kCall) {
      operand.producer = Node(term, scope);
    } else {
      operand = NamedOperand(term, scope, is_known);
    }
    operand.span = term.span;
    if (is_known && (operand.producer ? term.is_optional : term.is_shared)) {
      throw Error(operand.span.Where(), "pattern",
                  term.is_shared ? "Only a node of the pattern can be `shared`."
                                 : "A node of the pattern cannot be `optional`.",
                  term.is_shared ? "Other operands may always have other uses."
                                 : "Write alternatives, as in `Relu(x) | none with(x=none)`.");
    }
    Modify(operand, term);
    With(term, scope);
    return operand;
  }

  template <typename Modifiers>
  void Modify(Pattern::Operand& operand, const Modifiers& modifiers) {
    operand.is_const |= modifiers.is_const;
    operand.is_optional |= modifiers.is_optional && !operand.producer;
    if (operand.producer) pattern_.nodes[*operand.producer].is_shared |= modifiers.is_shared;
  }

  void With(const Term& term, Scope& scope) {
    for (const auto& [name, value] : term.with) {
      lang::ExprPtr code = names_.Exported(scope, value);
      names_.BindToCode(*names_.Look(scope, name).slot, name, std::move(code));
    }
  }

  Pattern::Operand NamedOperand(const Term& term, Scope& scope, bool& is_known) {
    const bool is_rest = term.form == Term::Form::kRest;
    if (term.head.Text() == "_") {
      return {is_rest ? Form::kRest : term.is_const ? Form::kValue : Form::kAnything};
    }
    const PatternNames::Entry entry = names_.Look(scope, term.head);
    Slot& slot = *entry.slot;
    Pattern::Operand operand;
    if (is_rest) {
      operand.form = Form::kRest;
      operand.variable = names_.Bind(slot, term.head, lang::kTensorType.ListOf());
    } else if (slot.operand) {
      operand = *slot.operand;
    } else if (!slot.variable) {
      operand.variable = names_.Bind(slot, term.head, lang::kTensorType);
      slot.operand = operand;
    } else {
      RefuseAsOperand(slot, term.head);
    }
    slot.is_used = true;
    // Only a line's name has an operand with a span.
    is_known = !entry.is_parameter && (operand.producer || !operand.span.snippet);
    Modify(operand, entry);
    return operand;
  }

  [[noreturn]] void RefuseAsOperand(const Slot& slot, const lang::Span& use) {
    const lang::Span& span = use.snippet == slot.span.snippet ? use : slot.span;
    lang::RequireType(span, names_.TypeOf(*slot.variable), lang::kTensorType);
    throw Error(span.Where(), "pattern",
                absl::StrCat("`", span.Text(), "` is given a value, so it cannot be an operand."),
                "Match the operand by another name, and compare the two in a guard.");
  }

  void Count(const Term& term, int& count) {
    if (++count <= limits::kNesting) return;
    throw Error(
        (calls_.empty() ? term.span : calls_[0]).Where(), "syntax",
        absl::StrCat("This pattern has too many nodes: the limit is ", limits::kNesting, "."));
  }

  size_t Node(const Term& term, Scope& scope) {
    Count(term, node_count_);
    Pattern::Node node{.span = term.head};
    for (const PatternSyntax::Callee& callee : term.callees) AddOperators(library_, callee, node);
    // Of two attributes with one name for their values, the one that is written first binds it.
    auto setting = term.attributes.begin();
    std::vector<Test> tests;
    const auto add_attributes_before = [&](size_t end) {
      for (; setting != term.attributes.end() && setting->name.begin < end; ++setting) {
        const lang::Type type = NewAttributeType(node, setting->name);
        Pattern::Attribute attribute{setting->name.Text()};
        if (IsNewName(*setting->value, scope)) {
          attribute.variable = names_.Bind(scope, setting->value->span, type);
        } else {
          attribute.test = setting->value;
          tests.push_back({0, node.attributes.size(), type, &scope});
        }
        node.attributes.push_back(std::move(attribute));
      }
    };
    for (const PatternSyntax::Choice& choice : term.operands) {
      add_attributes_before(choice[0].span.begin);
      node.operands.push_back(Operand(Choose(choice), scope));
    }
    add_attributes_before(term.span.end);
    node.takes_other_attributes = term.others.has_value();
    if (term.others)
      node.other_attributes = names_.Bind(scope, *term.others, lang::kAttributesType);
    CheckOperands(node);
    for (Test& test : tests) tests_.emplace_back(test).node = pattern_.nodes.size();
    pattern_.nodes.push_back(std::move(node));
    return pattern_.nodes.size() - 1;
  }

  bool IsNewName(const lang::Expr& value, const Scope& scope) const {
    return value.form == lang::Expr::Form::kName && !PatternNames::IsBound(scope, value.name) &&
           (scope.is_inner || !checker_.Has(value.name));
  }

  Pattern::Operand Call(const NamedPattern& called, const Term& term, Scope& scope) {
    Count(term, call_count_);
    Scope inner = Arguments(called, term, scope);
    if (const auto first = std::ranges::find(open_, &called); first != open_.end()) {
      const auto name = [](const NamedPattern* each) { return "`" + each->name + "`"; };
      const std::string others = Join(std::vector(first + 1, open_.end()), " and ", name);
      throw Error(term.head.Where(), "recursion",
                  absl::StrCat("The pattern `", called.name, "` uses itself",
                               others.empty() ? "" : ", through ", others, "."),
                  "A pattern has a fixed size. To follow a chain of any length, call `chain_to` in "
                  "a guard.");
    }
    open_.push_back(&called);
    calls_.push_back(term.head);
    Pattern::Operand value =
        Lines(ParsePatternSyntax(SpanOf(called.document->Get("match"))), inner);
    calls_.pop_back();
    open_.pop_back();
    return value;
  }

  Scope Arguments(const NamedPattern& called, const Term& term, Scope& scope) {
    std::vector<std::string> parameters;
    parameters.reserve(called.parameters.size());
    for (const lang::Span& name : called.parameters) parameters.push_back(name.Text());
    if (term.others || term.operands.size() + term.attributes.size() != parameters.size()) {
      const std::string list = Join(parameters, ", ", std::identity());
      throw Error(term.head.Where(), "argument-count",
                  absl::StrCat("The pattern is `", called.name, "(", list, ")`."),
                  "Give one argument for each parameter, with no `**`. `_` ignores one.");
    }
    Scope inner{.is_inner = true};
    for (size_t k = 0; k < term.operands.size(); ++k)
      inner.entries[parameters[k]] = Argument(Choose(term.operands[k]), scope);
    for (const auto& [name, value] : term.attributes) {
      if (std::ranges::count(parameters, name.Text()) == 0) {
        throw Error(name.Where(), "unknown-attribute",
                    absl::StrCat("`", called.name, "` has no parameter `", name.Text(), "`."),
                    SuggestOneOf(name.Text(), parameters));
      }
      if (inner.entries.contains(name.Text())) {
        throw Error(name.Where(), "duplicate-name",
                    absl::StrCat("`", name.Text(), "` is given twice."));
      }
      const bool is_name = IsNewName(*value, scope) || (value->form == lang::Expr::Form::kName &&
                                                        PatternNames::IsBound(scope, value->name));
      PatternNames::Entry& entry = inner.entries[name.Text()] =
          is_name ? names_.Look(scope, value->span)
                  : PatternNames::Entry{&names_.Hidden(value->span)};
      if (!is_name) names_.BindToCode(*entry.slot, value->span, names_.Exported(scope, value));
      entry.is_parameter = true;
    }
    return inner;
  }

  PatternNames::Entry Argument(const Term& term, Scope& scope) {
    if (term.form == Term::Form::kCall || term.form == Term::Form::kAbsent) {
      Slot& slot = names_.Hidden(term.span);
      names_.BindToOperand(slot, term.span, Operand(term, scope));
      return {&slot, /*is_parameter=*/true};
    }
    const PatternNames::Entry outer = names_.Look(scope, term.head);
    With(term, scope);
    return {outer.slot, /*is_parameter=*/true, outer.is_optional || term.is_optional,
            outer.is_const || term.is_const, outer.is_shared || term.is_shared};
  }

  const Library& library_;
  lang::Checker checker_;
  Pattern& pattern_;
  std::vector<Pick>& picks_;
  size_t next_pick_ = 0;
  PatternNames names_;
  std::vector<Test> tests_;
  // The named patterns that are being filled in, and where they are called.
  std::vector<const NamedPattern*> open_;
  std::vector<lang::Span> calls_;
  int node_count_ = 0;
  int call_count_ = 0;
};

}  // namespace

std::vector<WayTypes> SpellOutWays(const lang::Span& code, const NamedPattern* definition,
                                   const Library& library, const lang::Checker& checker,
                                   Pattern& pattern) {
  const PatternSyntax syntax = ParsePatternSyntax(code);
  std::vector<WayTypes> types;
  std::vector<Pick> picks;
  do {
    if (types.size() == Pattern::kMostWays) {
      throw Error(code.Where(), "pattern",
                  absl::StrCat("These alternatives can be combined in more than ",
                               Pattern::kMostWays, " ways."),
                  "Write `(A | B)(x)` for operators with the same operands, or split the rule.");
    }
    types.push_back(WayBuilder(library, checker, pattern, picks).Run(syntax, definition));
    while (!picks.empty() && ++picks.back().taken == picks.back().count) picks.pop_back();
  } while (!picks.empty());
  return types;
}

}  // namespace regraft::rules
