#include "tools/lint/logic.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/lang/arithmetic.h"
#include "engine/lang/lexer.h"
#include "engine/semantics/scope.h"

namespace regraft::lint {
namespace {

using lang::Expr;
using lang::Operator;

constexpr int kMostConditions = 256;
constexpr int kMostSearchSteps = 4096;
constexpr size_t kLongestSpelling = 256;

Formula Truth(const std::string& subject) { return OneOf(subject, {lang::Value::Bool(true)}); }

bool IsNumber(const lang::Value& value) { return value.is_int() || value.real() != nullptr; }

// Values of different types, which the language refuses to compare, are not equal.
bool AreEqual(const lang::Value& a, const lang::Value& b) {
  lang::Stage stage;
  try {
    return a.is_string() == b.is_string() && lang::Equal(stage, a, b).AsBool();
  } catch (const Error&) {
    return false;
  }
}

bool Satisfies(const lang::Value& value, const Formula& fact) {
  if (fact.form == Formula::Form::kOneOf) {
    const auto is_same = [&](const lang::Value& other) { return AreEqual(value, other); };
    return fact.is_negated != std::ranges::any_of(fact.values, is_same);
  }
  if (!IsNumber(value)) return true;
  const double bound = fact.values[0].AsReal();
  return fact.is_negated !=
         (fact.form == Formula::Form::kBelow ? value.AsReal() < bound : value.AsReal() > bound);
}

// As `x.rank` is, but `y.rank - x.rank` is not.
bool IsCount(const std::string& subject) {
  const std::string rest = subject.substr(std::min(subject.find(' '), subject.size()));
  return rest == " . rank" || rest == " . size" || rest == " . uses";
}

// If any value meets all these facts about one subject, one of these does. A NUL stands for a value
// that no fact mentions.
lang::List Candidates(const std::vector<const Formula*>& facts) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const bool is_count = IsCount(facts[0]->subject);
  lang::List candidates;
  bool is_ordered = is_count;
  for (const Formula* fact : facts) is_ordered = is_ordered || fact->form != Formula::Form::kOneOf;
  const auto add = [&](double number) {
    if (is_count && number < 0) return;
    candidates.push_back(lang::Value::Of(lang::Real{number, lang::Real::Precision::kFloat64}));
  };
  for (const Formula* fact : facts) {
    for (const lang::Value& value : fact->values) {
      if (!IsNumber(value)) {
        candidates.push_back(value);
        continue;
      }
      const double number = is_count ? std::floor(value.AsReal()) : value.AsReal();
      add(number);
      add(is_count ? number - 1 : std::nextafter(number, -kInfinity));
      add(is_count ? number + 1 : std::nextafter(number, kInfinity));
    }
  }
  if (is_ordered) {
    add(0);
  } else {
    candidates.push_back(lang::Value::Of(std::string(1, '\0')));
  }
  return candidates;
}

// Tries each way to make the formulas true, and takes back a choice when facts clash.
class Search {
 public:
  bool Succeeds(std::vector<const Formula*> pending) {
    if (pending.empty() || ++steps_ > kMostSearchSteps) return true;
    const Formula& next = *pending.back();
    pending.pop_back();
    if (next.form == Formula::Form::kAll) {
      for (const Formula& part : next.parts) pending.push_back(&part);
      return Succeeds(std::move(pending));
    }
    if (next.form == Formula::Form::kAny) {
      return std::ranges::any_of(next.parts, [&](const Formula& part) {
        std::vector<const Formula*> chosen = pending;
        chosen.push_back(&part);
        return Succeeds(std::move(chosen));
      });
    }
    std::vector<const Formula*>& facts = facts_[next.subject];
    facts.push_back(&next);
    const bool succeeds = Agree(facts) && Succeeds(std::move(pending));
    facts.pop_back();
    return succeeds;
  }

 private:
  static bool Agree(const std::vector<const Formula*>& facts) {
    return std::ranges::any_of(Candidates(facts), [&](const lang::Value& value) {
      return std::ranges::all_of(facts, [&](const Formula* f) { return Satisfies(value, *f); });
    });
  }

  std::map<std::string, std::vector<const Formula*>> facts_;
  int steps_ = 0;
};

}  // namespace

Formula Not(Formula formula) {
  if (formula.form != Formula::Form::kAll && formula.form != Formula::Form::kAny) {
    formula.is_negated = !formula.is_negated;
    return formula;
  }
  formula.form = formula.form == Formula::Form::kAll ? Formula::Form::kAny : Formula::Form::kAll;
  for (Formula& part : formula.parts) part = Not(std::move(part));
  return formula;
}

Formula OneOf(const std::string& subject, lang::List values) {
  return {.form = Formula::Form::kOneOf, .subject = subject, .values = std::move(values)};
}

Vocabulary::Vocabulary(std::vector<rules::NamedCode> lets, lang::NamedValues sets,
                       Renaming renaming)
    : lets_(std::move(lets)), sets_(std::move(sets)), spellings_(std::move(renaming)) {
  for (const rules::NamedCode& let : lets_) {
    std::string text = Spell(*let.code);
    if (text.size() > kLongestSpelling) text = absl::StrCat("#", std::hash<std::string>()(text));
    const Expr::Form form = let.code->form;
    const bool is_closed = form == Expr::Form::kName || form == Expr::Form::kMember ||
                           form == Expr::Form::kIndex || form == Expr::Form::kCall;
    spellings_[let.name] = is_closed ? text : absl::StrCat("( ", text, " )");
  }
}

std::optional<lang::Value> Vocabulary::Constant(const Expr& expr) const {
  lang::Evaluator evaluator;
  for (const auto& [name, set] : sets_) evaluator.Bind(name, set);
  semantics::DeferAll(evaluator, lets_);
  try {
    lang::Value value = evaluator.Evaluate(expr);
    if (value.is_known()) return value;
  } catch (const Error&) {
    // It reads a name that only a node gives a value.
    return std::nullopt;
  }
  return std::nullopt;
}

std::string Vocabulary::Spell(const Expr& expr) const {
  std::string text;
  for (const lang::Token& token : lang::Tokenize(expr.span)) {
    if (token.kind == lang::Token::Kind::kEnd) break;
    const std::string word(token.text);
    const auto found = text.ends_with(" .") ? spellings_.end() : spellings_.find(word);
    absl::StrAppend(&text, text.empty() ? "" : " ",
                    found == spellings_.end() ? word : found->second);
  }
  return text;
}

Formula Vocabulary::Translate(const Expr& condition) const {
  int budget = kMostConditions;
  return Translate(condition, budget);
}

Formula Vocabulary::Translate(const std::vector<rules::Guard>& guards) const {
  Formula all;
  for (const rules::Guard& guard : guards) all.parts.push_back(Translate(*guard.condition));
  return all;
}

Formula Vocabulary::Translate(const Expr& condition, int& budget) const {
  if (--budget < 0) return Truth(Spell(condition));
  const auto part = [&](size_t k) { return Translate(*condition.operands[k], budget); };
  const bool is_in_parentheses = condition.form == Expr::Form::kBlock &&
                                 condition.statements.empty() && !condition.operands.empty();
  if (is_in_parentheses) return part(0);
  const bool is_binary = condition.form == Expr::Form::kBinary;
  if (is_binary && (condition.op == Operator::kAnd || condition.op == Operator::kOr)) {
    return {condition.op == Operator::kAnd ? Formula::Form::kAll : Formula::Form::kAny,
            {part(0), part(1)}};
  }
  if (condition.form == Expr::Form::kUnary && condition.op == Operator::kNot) return Not(part(0));
  if (const std::optional<lang::Value> value = Constant(condition); value && value->is_bool()) {
    return {value->AsBool() ? Formula::Form::kAll : Formula::Form::kAny};
  }
  if (is_binary && lang::IsComparison(condition.op)) return Comparison(condition);
  if (condition.form == Expr::Form::kName) {
    const auto let = std::ranges::find(lets_, condition.name, &rules::NamedCode::name);
    if (let != lets_.end()) return Translate(*let->code, budget);
  }
  return Truth(Spell(condition));
}

Formula Vocabulary::Comparison(const Expr& comparison) const {
  const Operator op = comparison.op;
  const Expr* left = comparison.operands[0].get();
  const Expr* right = comparison.operands[1].get();
  const bool is_membership = op == Operator::kIn || op == Operator::kNotIn;
  const bool is_equality = op == Operator::kEqual || op == Operator::kNotEqual;
  // `a <= b` is read as `not a > b`, and `a >= b` as `not a < b`.
  bool is_below = op == Operator::kLess || op == Operator::kGreaterOrEqual;
  if (!is_membership && !Constant(*right) && (Constant(*left) || Spell(*right) < Spell(*left))) {
    std::swap(left, right);
    is_below = !is_below;
  }

  const std::optional<lang::Value> value = Constant(*right);
  Formula fact;
  if (value && is_membership && value->is_list()) {
    fact = OneOf(Spell(*left), value->AsList());
  } else if (value && is_equality) {
    fact = OneOf(Spell(*left), {*value});
  } else if (is_membership) {
    fact = Truth(absl::StrCat("in(", Spell(*left), ", ", Spell(*right), ")"));
  } else {
    // Two unknowns are compared by the sign of their difference.
    const bool is_bound = value && IsNumber(*value);
    fact =
        OneOf(is_bound ? Spell(*left) : absl::StrCat("(", Spell(*left), ")-(", Spell(*right), ")"),
              {is_bound ? *value : lang::Value::Int(0)});
    if (!is_equality) fact.form = is_below ? Formula::Form::kBelow : Formula::Form::kAbove;
  }
  fact.is_negated = op == Operator::kNotEqual || op == Operator::kNotIn ||
                    op == Operator::kLessOrEqual || op == Operator::kGreaterOrEqual;
  return fact;
}

bool MayHold(const std::vector<Formula>& formulas) {
  std::vector<const Formula*> pending;
  pending.reserve(formulas.size());
  for (const Formula& formula : formulas) pending.push_back(&formula);
  return Search().Succeeds(std::move(pending));
}

}  // namespace regraft::lint
