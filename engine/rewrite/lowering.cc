#include "engine/rewrite/lowering.h"

#include "engine/loops/budget.h"
#include "engine/rewrite/driver.h"
#include "engine/rewrite/near_misses.h"
#include "engine/rewrite/placement.h"
#include "engine/rewrite/screening.h"
#include "engine/rewrite/specialize.h"

namespace regraft::rewrite {

void Lower(ir::Graph& graph, const rules::Library& library, const rules::Target& target,
           const Options& options) {
  using rules::Phase;
  Session session(library, options);
  const auto run = [&](Phase phase, const auto& steps) {
    if (!target.Runs(phase)) return;
    // What optional rules have spent must not starve those that the target needs.
    if (loops::Budget* budget = loops::Budget::Current()) budget->Reset({});
    session.Emit([&] { return Event{Event::Kind::kPhaseBegan, phase, &graph}; });
    steps();
    session.Emit([&] { return Event{Event::Kind::kPhaseEnded, phase, &graph}; });
  };

  // A file format passes on what has no meaning here, and a rule that is tried alone must show its
  // own guards.
  const bool screens =
      !target.phases.empty() && !target.accepts.Has(nullptr) && options.only_rule == nullptr;
  Screening screening;
  // A target that takes any `compute` has no need to explain a form that it lacks.
  const bool is_choosy =
      screens && (target.fallback != nullptr ||
                  std::ranges::count(target.accepts.names, rules::OperatorSet::kWithLoops) == 0);
  NearMisses noted(library, target);
  NearMisses* near_misses = is_choosy ? &noted : nullptr;
  run(Phase::kSimplify, [&] {
    RewriteToFixpoint(graph, session,
                      {.target = &target,
                       .screening = screens ? &screening : nullptr,
                       .near_misses = near_misses});
  });
  if (screens) screening.Screen(graph);
  run(Phase::kLegalize, [&] {
    PlaceNodes(graph, session, target, near_misses);
    RewriteToFixpoint(graph, session, {Phase::kLegalize, &target});
    // A file format keeps its quantizers: they are what makes the model a quantised one.
    const auto waits = [](const ir::Node* node) {
      return node->op != nullptr && node->op->HasTag(rules::kQuantizerTag);
    };
    if (!target.accepts.Has(nullptr) && std::ranges::any_of(graph.Nodes(), waits)) {
      RewriteToFixpoint(graph, session, {Phase::kLegalize, &target, /*folds_quantizers=*/true});
    }
  });
  if (!target.Runs(Phase::kLegalize)) PlaceNodes(graph, session, target, near_misses);
  run(Phase::kSpecialize, [&] { Specialize(graph, session); });
}

}  // namespace regraft::rewrite
