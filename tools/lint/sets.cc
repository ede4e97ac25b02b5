// Members of a target's sets that have no effect.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tools/lint/code.h"
#include "tools/lint/patterns.h"
#include "tools/lint/review.h"

namespace regraft::lint {
namespace {

bool IsName(const lang::Expr& expr, const std::string& name) {
  return expr.form == lang::Expr::Form::kName && expr.name == name;
}

// What code does with one member of a set.
struct Reading {
  bool is_read = false;
  // False only if it is certain that no node can make use of the member.
  bool may_serve = false;

  // `premises` hold of any node that the code lets through.
  void Add(const Code& code, const std::string& set, const lang::Value& member,
           const Vocabulary& vocabulary, const std::function<Formula()>& premises) {
    int reads = 0;
    std::vector<const lang::Expr*> subjects;
    for (const lang::Expr* expr : code) {
      // A sentence only shows the set.
      if (expr->form == lang::Expr::Form::kText) continue;
      ForEachPart(*expr, [&](const lang::Expr& part) {
        reads += IsName(part, set) ? 1 : 0;
        // A count makes no use of any one member.
        if (part.form == lang::Expr::Form::kCall && part.name == "len" &&
            IsName(*part.operands[0], set))
          --reads;
        if (part.form == lang::Expr::Form::kBinary &&
            (part.op == lang::Operator::kIn || part.op == lang::Operator::kNotIn) &&
            IsName(*part.operands[1], set)) {
          subjects.push_back(part.operands[0].get());
        }
      });
    }
    is_read = is_read || reads > 0;
    may_serve = may_serve || reads > std::ssize(subjects) ||
                std::ranges::any_of(subjects, [&](const lang::Expr* subject) {
                  const std::string spelling = vocabulary.Spell(*subject);
                  const std::optional<lang::Value> fixed = vocabulary.Constant(*subject);
                  return MayHold(
                      {fixed ? OneOf(spelling, {*fixed}) : premises(), OneOf(spelling, {member})});
                });
  }
};

Reading ReadingOf(const Review& review, const rules::Target& target, const std::string& set,
                  const lang::Value& member) {
  Reading reading;
  for (const rules::Constraint& constraint : target.constraints) {
    reading.Add({constraint.guard.condition.get()}, set, member, {{}, {}},
                [] { return Formula(); });
  }
  for (const rules::Rule& rule : review.library().rules()) {
    if (reading.may_serve) break;
    if (rule.targets.empty() || !rule.Serves(target) || !target.Runs(rule.phase)) continue;
    Code code = CodeOf(rule);
    for (const rules::NamedCode& let : rule.lets) code.push_back(let.code.get());
    const Vocabulary vocabulary(rule.lets, {});
    reading.Add(code, set, member, vocabulary, [&] {
      return Formula{Formula::Form::kAll,
                     {FactsOf(rule.pattern), vocabulary.Translate(rule.guards)}};
    });
  }
  return reading;
}

bool IsOperatorOrTag(const rules::Library& library, const lang::Value& member) {
  return member.is_string() && (library.FindOperator(member.AsString(), {}) != nullptr ||
                                !library.OperatorsWithTag(member.AsString()).empty());
}

// Whether the set that this one takes the place of lists operators and tags.
bool ReplacesOperators(const rules::Library& library, const rules::Target& target,
                       const std::string& set) {
  if (target.parent == nullptr) return false;
  const lang::NamedValues& sets = target.parent->sets;
  const auto found = std::ranges::find(sets, set, &lang::NamedValues::value_type::first);
  return found != sets.end() && !found->second.AsList().empty() &&
         std::ranges::all_of(found->second.AsList(), [&](const lang::Value& member) {
           return IsOperatorOrTag(library, member);
         });
}

// Tries each member against the patterns and guards of the rules that ask whether the set has it.
void TryMembers(Review& review, const rules::Target& target, const std::string& set,
                const rules::Yaml& list) {
  const auto found = std::ranges::find(target.sets, set, &lang::NamedValues::value_type::first);
  for (const lang::Value& member : found->second.AsList()) {
    const Reading reading = ReadingOf(review, target, set, member);
    const bool is_misspelt = ReplacesOperators(review.library(), target, set) &&
                             !IsOperatorOrTag(review.library(), member);
    if (!is_misspelt && (!reading.is_read || reading.may_serve)) continue;
    const std::string text = member.is_string() ? member.AsString() : member.ToString();
    const auto item = std::ranges::find(list.items, text, &rules::Yaml::text);
    review.Report(item == list.items.end() ? list.where : item->where, "unserved-member",
                  absl::StrCat("No rule can serve `", text, "` in `", set,
                               is_misspelt ? "`: it is not an operator or a tag."
                                           : "`: each that reads the set rules it out."),
                  "Remove it, or write a rule that takes it.");
  }
}

}  // namespace

void CheckSets(Review& review) {
  if (!review.library().mistakes().empty()) return;
  for (const rules::Target* target : review.targets()) {
    for (const Diagnostic& member : target->unserved_members)
      review.Report(member.where, member.code, member.message, member.fix);
    for (const rules::YamlEntry& entry : target->document->EntriesOf("sets"))
      TryMembers(review, *target, entry.key.text, entry.value);
  }
}

}  // namespace regraft::lint
