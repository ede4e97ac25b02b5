// Text and sets in code, whose mistakes the type checker cannot see.

#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/lang/members.h"
#include "tools/lint/code.h"
#include "tools/lint/logic.h"
#include "tools/lint/review.h"

namespace regraft::lint {
namespace {

using lang::Expr;
using lang::Operator;

void CheckRegex(Review& review, const Expr& argument, const Vocabulary& vocabulary) {
  const std::optional<lang::Value> text = vocabulary.Constant(argument);
  if (!text || !text->is_string()) return;
  const RE2 regex(text->AsString(), RE2::Quiet);
  if (regex.ok()) return;
  review.Report(argument.span.Where(), "bad-regex",
                absl::StrCat("This is not a regular expression: ", regex.error(), "."),
                "Use RE2's syntax, with `.*` for any text and `\\` before a literal bracket.");
}

void CheckName(Review& review, const Expr& source, const lang::Value& value, bool are_tags) {
  if (!value.is_string()) return;
  const std::string& name = value.AsString();
  const std::vector<std::string> known =
      are_tags ? review.library().Tags() : review.library().OperatorNames();
  if (std::ranges::count(known, name) > 0) return;
  review.Report(
      source.span.Where(), are_tags ? "unknown-tag" : "unknown-operator",
      absl::StrCat(are_tags ? "No operator has the tag `" : "There is no operator `", name, "`."),
      DidYouMean(name, known));
}

// `names` is a string or a list of them, which is compared with the names of operators or tags.
void CheckNames(Review& review, const Expr& names, bool are_tags) {
  if (names.form == Expr::Form::kList) {
    for (const lang::ExprPtr& name : names.operands) CheckNames(review, *name, are_tags);
  }
  if (names.form == Expr::Form::kLiteral) CheckName(review, names, names.literal, are_tags);
}

// The same, for a list that a set or a `let` gives.
void CheckOperatorSet(Review& review, const Expr& set, const Vocabulary& vocabulary) {
  if (set.form != Expr::Form::kName) return;
  const std::optional<lang::Value> names = vocabulary.Constant(set);
  if (!names || !names->is_list()) return;
  for (const lang::Value& name : names->AsList()) CheckName(review, set, name, false);
}

// Whether it is `node.name`, for an attribute that is a list in no operator.
bool IsSingleAttribute(const rules::Library& library, const Expr& expr) {
  if (expr.form != Expr::Form::kMember) return false;
  const Expr& owner = *expr.operands[0];
  if (owner.name != "node" || lang::MemberType(lang::kNodeType, expr.name)) return false;
  return std::ranges::none_of(library.operators(), [&](const rules::Operator& op) {
    const int index = IndexOfName(op.attributes, expr.name);
    return index >= 0 && lang::Type::Of(op.attributes[index].type).depth > 0;
  });
}

void CheckEquality(Review& review, const Expr& a, const Expr& b, const Vocabulary& vocabulary) {
  if (IsMember(a, "op")) CheckNames(review, b, false);
  if (!IsSingleAttribute(review.library(), a)) return;
  const std::optional<lang::Value> value = vocabulary.Constant(b);
  if (!value || !value->is_list()) return;
  review.Report(a.span.Where(), "single-name",
                absl::StrCat("`", a.span.Text(), "` is one value, so it never equals a list."),
                "Use `in` or `not in`.");
}

void CheckPart(Review& review, const Expr& expr, const Vocabulary& vocabulary) {
  if (expr.function != nullptr) CheckPrivacy(review, expr);
  if (expr.builtin != nullptr && expr.name == "matches" && expr.operands.size() == 2) {
    CheckRegex(review, *expr.operands[1], vocabulary);
  }
  if (expr.form != Expr::Form::kBinary) return;
  const Expr& left = *expr.operands[0];
  const Expr& right = *expr.operands[1];
  if (expr.op == Operator::kEqual || expr.op == Operator::kNotEqual) {
    CheckEquality(review, left, right, vocabulary);
    CheckEquality(review, right, left, vocabulary);
  } else if (expr.op == Operator::kIn || expr.op == Operator::kNotIn) {
    if (IsMember(left, "op")) {
      CheckNames(review, right, false);
      CheckOperatorSet(review, right, vocabulary);
    }
    if (IsMember(right, "tags")) CheckNames(review, left, true);
  }
}

void CheckCode(Review& review, Code code, const std::vector<rules::NamedCode>& lets,
               const lang::NamedValues& sets = {}, const rules::Operator* op = nullptr) {
  const Vocabulary vocabulary(lets, sets);
  for (const rules::NamedCode& let : lets) code.push_back(let.code.get());
  for (const Expr* expr : code) {
    ForEachPart(*expr, [&](const Expr& part) {
      CheckPart(review, part, vocabulary);
      CheckArithmetic(review, part, lets, op);
    });
  }
}

}  // namespace

void CheckExpressions(Review& review) {
  for (const rules::Operator* op : review.operators()) {
    if (review.IsSound(*op)) CheckCode(review, CodeOf(*op), op->lets, {}, op);
  }
  for (const rules::Rule* rule : review.rules()) {
    if (!review.IsSound(*rule)) continue;
    CheckCode(review, CodeOf(*rule), rule->lets,
              rule->targets.empty() ? lang::NamedValues()
                                    : review.library().FindTarget(rule->targets[0])->sets);
  }
  for (const rules::Target* target : review.targets()) {
    if (review.IsSound(*target)) CheckCode(review, CodeOf(*target), {}, target->sets);
  }
  for (const rules::Lemma* lemma : review.lemmas()) {
    if (review.IsSound(*lemma)) CheckCode(review, CodeOf(*lemma), lemma->lets);
  }
  for (const lang::Function* function : review.functions()) {
    CheckCode(review, {function->body.get()}, {});
  }
}

}  // namespace regraft::lint
