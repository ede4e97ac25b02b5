// Guards that can never hold.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tools/lint/code.h"
#include "tools/lint/patterns.h"
#include "tools/lint/review.h"

namespace regraft::lint {
namespace {

struct Impossibility {
  Location where;
  std::string cause;
};

// Finds the first guard that cannot hold, given the facts and the guards before it.
std::optional<Impossibility> FindImpossible(const std::vector<rules::Guard>& guards,
                                            const Vocabulary& vocabulary, const Formula& facts) {
  std::vector<Formula> earlier = {facts};
  for (const rules::Guard& guard : guards) {
    const Formula condition = vocabulary.Translate(*guard.condition);
    earlier.push_back(condition);
    if (MayHold(earlier)) continue;
    const Location where = guard.condition->span.Where();
    if (!MayHold({condition})) return Impossibility{where, "it is false for every node"};
    if (!MayHold({facts, condition})) {
      return Impossibility{where, "the pattern or the operator's definition rules it out"};
    }
    return Impossibility{where, "it contradicts the guards before it"};
  }
  return std::nullopt;
}

void Report(Review& review, const std::optional<Impossibility>& found) {
  if (!found) return;
  review.Report(found->where, "impossible-guard",
                absl::StrCat("This can never hold: ", found->cause, "."),
                "Check its values and spelling, and whether an `and` should be an `or`.");
}

// A bare `false` is how a target or a file format refuses an operator with a sentence.
void CheckRefusal(Review& review, const rules::Guard& guard, const Vocabulary& vocabulary) {
  if (guard.condition->form == lang::Expr::Form::kLiteral) return;
  Report(review, FindImpossible({guard}, vocabulary, {}));
}

// Sets differ from target to target, and one on which the guards can hold is enough.
void CheckGuardsOf(Review& review, const rules::Rule& rule) {
  const Formula facts = FactsOf(rule.pattern);
  std::vector<const rules::Target*> targets;
  if (!rule.targets.empty()) targets = review.TargetsOf(rule);
  std::optional<Impossibility> found = FindImpossible(rule.guards, {rule.lets, {}}, facts);
  for (size_t k = 0; k < targets.size() && (k == 0 || found); ++k) {
    lang::NamedValues sets = targets[k]->sets;
    std::erase_if(sets, [&](const auto& set) {
      return std::ranges::count(rule.pattern.variables, set.first, &rules::Pattern::Variable::name);
    });
    found = FindImpossible(rule.guards, {rule.lets, sets}, facts);
  }
  Report(review, found);
}

}  // namespace

void CheckGuards(Review& review) {
  for (const rules::Rule* rule : review.rules()) {
    if (review.IsSound(*rule)) CheckGuardsOf(review, *rule);
  }
  for (const rules::Operator* op : review.operators()) {
    if (!review.IsSound(*op)) continue;
    Report(review, FindImpossible(op->guards, {op->lets, {}}, FactsOf(*op)));
    for (const auto* mappings : {&op->onnx, &op->tflite}) {
      for (const rules::Mapping& mapping : *mappings) {
        for (const rules::Guard& guard : mapping.guards) CheckRefusal(review, guard, {{}, {}});
      }
    }
  }
  for (const rules::Target* target : review.targets()) {
    if (!review.IsSound(*target)) continue;
    // A target that is only extended may leave its sets to be filled in.
    const Vocabulary vocabulary({}, target->backend.empty() ? lang::NamedValues() : target->sets);
    for (const rules::Guard& guard : OwnConstraints(*target))
      CheckRefusal(review, guard, vocabulary);
  }
}

}  // namespace regraft::lint
