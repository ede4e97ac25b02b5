#include "tools/testing/rule_tests.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "backends/backend.h"
#include "engine/ir/graph_text.h"
#include "engine/rewrite/driver.h"
#include "engine/rewrite/lowering.h"
#include "engine/rewrite/matcher.h"
#include "engine/rewrite/placement.h"
#include "engine/semantics/execution.h"
#include "tools/testing/samples.h"
#include "tools/testing/test_graph.h"

namespace regraft::testing {
namespace {

using rewrite::Event;

struct Attempts {
  int firings = 0;
  std::vector<std::string> reasons;

  std::string Reasons() const {
    return reasons.empty() ? "the graph has no operator at the root of its pattern."
                           : absl::StrJoin(reasons, " ");
  }
};

Attempts Apply(const rules::Library& library, const rules::Rule& rule, const rules::Target& target,
               ir::Graph& graph) {
  Attempts attempts;
  int committed = 0;
  const auto listen = [&](const Event& event) {
    if (event.kind == Event::Kind::kTrying || event.kind == Event::Kind::kPlaced)
      committed = attempts.firings;
    if (event.kind == Event::Kind::kFired && event.rule == rule.name) ++attempts.firings;
    const bool is_undone = event.kind == Event::Kind::kRejected &&
                           std::exchange(attempts.firings, committed) > committed;
    const bool is_refused = event.kind == Event::Kind::kRefused && event.rule == rule.name;
    if ((is_undone || is_refused) && std::ranges::count(attempts.reasons, event.reason) == 0) {
      attempts.reasons.push_back(event.reason);
    }
  };
  const rewrite::Options options{listen, [&](const rules::Rule& other) { return &other == &rule; }};
  if (rule.phase == rules::Phase::kSimplify) {
    rewrite::Session session(library, options);
    rewrite::RewriteToFixpoint(graph, session, {rule.phase, &target});
  } else {
    rewrite::Lower(graph, library, target, options);
  }
  return attempts;
}

void CheckForm(const rules::Pattern& pattern, const TestGraph& after) {
  const ir::Value* result = after.graph.outputs().at(0).value;
  rewrite::Miss miss;
  if (pattern.nodes.empty()) {
    const auto is_result = [&](const ir::Port& given) {
      return given.name == pattern.variables[0].name && given.value == result;
    };
    if (std::ranges::any_of(after.given, is_result)) return;
  } else if (result->producer != nullptr &&
             rewrite::HasForm(pattern, *result->producer, after.graph.inputs(), miss)) {
    return;
  }
  throw Error(absl::StrCat("the result does not match `becomes`. ", miss.reason, "\n",
                           ir::GraphText(after.graph)));
}

}  // namespace

void RunRuleTest(const rules::Library& library, const rules::Rule& rule,
                 const rules::TestCase& test) {
  TestGraph built = BuildTestGraph(test);
  const ir::Graph before = built.Closed();
  const Attempts attempts = Apply(library, rule, *test.target, built.graph);
  if (test.refused) {
    if (attempts.firings > 0) throw Error("the rule fires, but should refuse.");
    if (absl::StrContains(attempts.Reasons(), *test.refused)) return;
    throw Error(absl::StrCat("the rule refuses, but not with \"", *test.refused,
                             "\": ", attempts.Reasons()));
  }
  if (attempts.firings == 0) throw Error("the rule does not fire: " + attempts.Reasons());
  if (test.becomes) CheckForm(*test.becomes, built);

  const ir::Graph after = built.Closed();
  if (rule.kernel) rewrite::RequireAllPlaced(after);
  const std::vector<ir::Tensor> want = semantics::Execute(before, built.inputs);
  const std::vector<ir::Tensor> got =
      rule.kernel
          ? backends::BackendOf(*test.target).Run({after, *test.target}, built.inputs).outputs
          : semantics::Execute(after, built.inputs);
  for (size_t k = 0; k < want.size(); ++k) {
    if (const std::optional<std::string> mismatch = Mismatch(got[k], want[k], rule.tolerance)) {
      throw Error(absl::StrCat("the rule changes output ", k, ": ", *mismatch, "."));
    }
  }
}

}  // namespace regraft::testing
