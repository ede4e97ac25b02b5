#include "engine/rewrite/matcher.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/loops/budget.h"
#include "engine/rewrite/attempt.h"
#include "engine/rewrite/readers.h"
#include "engine/semantics/analyses.h"
#include "engine/semantics/scope.h"

namespace regraft::rewrite {
namespace {

using rules::Pattern;

// Finds where one way of a pattern lies in the graph, with one of its roots at a node.
class Layouts {
 public:
  using Visit = absl::FunctionRef<bool(Attempt&)>;

  Layouts(Readers& readers, Visit visit) : readers_(readers), visit_(visit) {}

  // Visits each, until that returns true. `blank` has matched nothing yet.
  bool Run(const Attempt& blank, ir::Node& node) {
    const Pattern::Way& way = blank.way();
    for (const size_t root : way.roots) {
      if (std::ranges::count(blank.pattern().nodes[root].operators, node.op) == 0) continue;
      siblings_tried_ = 0;
      uint64_t swapped = 0;
      do {
        Attempt attempt = blank;
        attempt.Swap(swapped);
        if (attempt.MatchNode(root, node) && Extend(attempt, node)) return true;
        swapped = (swapped - way.commutative) & way.commutative;
      } while (swapped != 0);
    }
    return false;
  }

 private:
  static constexpr int kMostSiblingsTried = 256;

  // Goes on from the matched nodes to those that read the same values.
  bool Extend(Attempt& attempt, const ir::Node& start) {
    const std::optional<Attempt::Link> link = attempt.NextLink();
    if (!link) return attempt.CheckStructure() && visit_(attempt);
    const Pattern::Node& wanted = attempt.pattern().nodes[link->node];
    for (ir::Node* reader : readers_.Near(start, *link->value, wanted.operators)) {
      if (attempt.IsTaken(link->node, *reader)) continue;
      if (++siblings_tried_ > kMostSiblingsTried) break;
      Attempt branch = attempt;
      if (branch.MatchSibling(link->node, *reader, start) && Extend(branch, start)) return true;
    }
    return attempt.Step(false, [&] {
      return absl::StrCat("The pattern needs one more ", wanted.span.Text(), " that reads ",
                          Quoted(link->value->name), ".");
    });
  }

  Readers& readers_;
  Visit visit_;
  int siblings_tried_ = 0;
};

// Finds the cheapest choice of a rule's parameters that passes its guards.
class ParameterSearch {
 public:
  ParameterSearch(const rules::Rule& rule, const rules::Target& target, Attempt& attempt)
      : rule_(rule), target_(target), attempt_(attempt) {}

  std::optional<Match> Run() && {
    Choose(attempt_);
    return std::move(best_);
  }

  void AppendAll(std::vector<Match>& all) && {
    all_ = &all;
    Choose(attempt_);
  }

 private:
  void Choose(Attempt& attempt) {
    auto evaluator = std::make_unique<lang::Evaluator>();
    evaluator->stage().set_analyses(&semantics::kAnalyses);
    for (const auto& [name, set] : target_.sets) evaluator->Bind(name, set);
    evaluator->Bind("node", lang::Value::Of(&std::as_const(attempt.root())));
    attempt.Bind(*evaluator);
    if (chosen_.empty() && !attempt.TestAttributes(*evaluator)) return;
    for (const auto& [name, value] : chosen_) evaluator->Bind(name, value);

    if (chosen_.size() < rule_.parameters.size()) {
      const rules::NamedCode& parameter = rule_.parameters[chosen_.size()];
      const lang::Value candidates = evaluator->Evaluate(*parameter.code);
      attempt.Step(!candidates.AsList().empty(),
                   [&] { return absl::StrCat("`", parameter.name, "` has no candidates."); });
      for (const lang::Value& candidate : candidates.AsList()) {
        chosen_.emplace_back(parameter.name, candidate);
        if (Attempt branch = attempt; !best_ || rule_.cost) Choose(branch);
        chosen_.pop_back();
      }
      return;
    }

    semantics::DeferAll(*evaluator, rule_.lets);
    for (const rules::Guard& guard : rule_.guards) {
      const auto reason = [&] {
        // A listener must not change what the rules can afford.
        const loops::Budget own(loops::Budget::Current() == nullptr
                                    ? 0
                                    : loops::Budget::Current()->steps() /
                                          limits::kBudgetStepsPerByte);
        return semantics::Objection(*evaluator, guard);
      };
      if (!attempt.Step(semantics::Holds(*evaluator, guard), reason)) return;
    }
    if (all_ != nullptr) {
      all_->push_back(attempt.Finish(std::move(evaluator), chosen_));
      return;
    }
    const double cost = rule_.cost ? evaluator->Evaluate(*rule_.cost).AsReal() : 0;
    if (best_ && cost >= best_cost_) return;
    best_ = attempt.Finish(std::move(evaluator), chosen_);
    best_cost_ = cost;
  }

  const rules::Rule& rule_;
  const rules::Target& target_;
  Attempt& attempt_;
  lang::NamedValues chosen_;
  std::optional<Match> best_;
  double best_cost_ = 0;
  std::vector<Match>* all_ = nullptr;
};

bool HasSuitableOperands(const Pattern& pattern, const Pattern::Node& wanted, bool may_commute,
                         const ir::Node& node) {
  const auto suits = [&](const Pattern::Operand& operand, size_t input) {
    const ir::Value* value = input < node.inputs.size() ? node.inputs[input] : nullptr;
    if (value == nullptr || operand.form != Pattern::Operand::Form::kValue) return true;
    if (operand.is_const && !value->constant) return false;
    return !operand.producer || (value->producer != nullptr &&
                                 std::ranges::count(pattern.nodes[*operand.producer].operators,
                                                    value->producer->op) > 0);
  };
  for (size_t k = 0; k < wanted.operands.size(); ++k) {
    const Pattern::Operand& operand = wanted.operands[k];
    if (!suits(operand, k) && !(k < 2 && may_commute && suits(operand, 1 - k))) return false;
  }
  return true;
}

}  // namespace

bool MayMatch(const Pattern& pattern, const ir::Node& root) {
  for (const Pattern::Way& way : pattern.ways) {
    for (const size_t index : way.roots) {
      if (HasSuitableOperands(pattern, pattern.nodes[index], way.commutative != 0, root))
        return true;
    }
  }
  return false;
}

bool OfferMatches(const rules::Rule& rule, const rules::Target& target, ir::Node& root,
                  Readers& readers, Miss* miss, absl::FunctionRef<bool(Match&)> take) {
  bool is_taken = false;
  const auto offer = [&](Attempt& attempt) {
    std::optional<Match> match;
    try {
      match = ParameterSearch(rule, target, attempt).Run();
    } catch (const Refusal& refusal) {
      attempt.Step(false, [&] { return refusal.what(); });
    }
    is_taken = match && take(*match);
    return is_taken || (match && attempt.way().roots.size() == 1);
  };
  for (size_t way = 0; way < rule.pattern.ways.size() && !is_taken; ++way)
    Layouts(readers, offer).Run(Attempt(rule.pattern, way, true, miss), root);
  return is_taken;
}

std::optional<Match> MatchRule(const rules::Rule& rule, const rules::Target& target, ir::Node& root,
                               Miss* miss) {
  std::optional<Match> first;
  Readers readers;
  OfferMatches(rule, target, root, readers, miss, [&](Match& match) {
    first = std::move(match);
    return true;
  });
  return first;
}

std::vector<Match> MatchEveryChoice(const rules::Rule& rule, const rules::Target& target,
                                    ir::Node& root) {
  std::vector<Match> all;
  Readers readers;
  const auto append = [&](Attempt& attempt) {
    ParameterSearch(rule, target, attempt).AppendAll(all);
    return !all.empty();
  };
  for (size_t way = 0; way < rule.pattern.ways.size() && all.empty(); ++way)
    Layouts(readers, append).Run(Attempt(rule.pattern, way, true, nullptr), root);
  return all;
}

bool HasForm(const Pattern& pattern, ir::Node& root, const std::vector<ir::Port>& known,
             Miss& miss) {
  if (std::ranges::count(pattern.root().operators, root.op) == 0) {
    miss = {absl::StrCat("The result comes from ", root.Describe(), "."), 0};
    return false;
  }
  const auto has_attributes = [](Attempt& attempt) {
    lang::Evaluator evaluator;
    attempt.Bind(evaluator);
    return attempt.TestAttributes(evaluator);
  };
  Readers readers;
  for (size_t way = 0; way < pattern.ways.size(); ++way) {
    Attempt blank(pattern, way, false, &miss);
    for (const ir::Port& port : known) {
      const int variable = IndexOfName(pattern.variables, port.name);
      if (variable >= 0) blank.Preset(variable, port.value);
    }
    if (Layouts(readers, has_attributes).Run(blank, root)) return true;
  }
  return false;
}

}  // namespace regraft::rewrite
