#include "tools/testing/rule_tests.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/ir/graph_text.h"
#include "engine/rewrite/matcher.h"
#include "engine/rewrite/placement.h"
#include "engine/semantics/execution.h"
#include "tools/testing/shrink.h"
#include "tools/testing/trial.h"
#include "tools/testing/variants.h"

namespace regraft::testing {
namespace {

// Most changes give a graph that is not valid or does not match, which costs little to find out.
constexpr int kTriesForEachVariant = 4;
constexpr int kTriesForEachKernelVariant = 16;
constexpr int kShrinkingSteps = 300;
constexpr int kSlowShrinkingSteps = 12;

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

void RunAndJudge(const Subject& subject, const TargetRun& run) {
  if (subject.rule.kernel) {
    RunAlone(run);
  } else {
    run.judge(semantics::Execute(run.graph, run.inputs));
  }
}

// Gives nothing for a test in which the rule refuses.
std::optional<TargetRun> TryAsWritten(const Subject& subject, const rules::TestCase& test) {
  TestGraph built = BuildTestGraph(test);
  const ir::Graph before = built.Closed();
  const Attempts attempts = Apply(subject, built.graph);
  if (test.refused) {
    if (attempts.firings > 0) throw Error("the rule fires, but should refuse.");
    if (absl::StrContains(attempts.Reasons(), *test.refused)) return std::nullopt;
    throw Error(absl::StrCat("the rule refuses, but not with \"", *test.refused,
                             "\": ", attempts.Reasons()));
  }
  if (attempts.firings == 0) throw Error("the rule does not fire: " + attempts.Reasons());
  if (test.becomes) CheckForm(*test.becomes, built);
  if (subject.rule.kernel) rewrite::RequireAllPlaced(built.graph);

  const auto judge = [want = semantics::Execute(before, built.inputs),
                      tolerance = subject.rule.tolerance](const std::vector<ir::Tensor>& got) {
    for (size_t k = 0; k < want.size(); ++k) {
      if (const std::optional<std::string> mismatch = Mismatch(got[k], want[k], tolerance))
        throw Error(absl::StrCat("the rule changes output ", k, ": ", *mismatch, "."));
    }
  };
  return TargetRun{&subject.target, built.Closed(), built.inputs, judge, nullptr, &subject.library};
}

// Looks for a counter-example among the variants of one test.
class Search {
 public:
  Search(const Subject& subject, const rules::TestCase& test)
      : subject_(subject),
        example_(Example::Of(test)),
        most_elements_(std::max<int64_t>(1024, 2 * LargestValue(example_.Build().Closed()))) {}

  void Run(const Variants& variants, TargetRuns& runs) const {
    const bool has_kernel = subject_.rule.kernel.has_value();
    Random random(variants.seed);
    int64_t tries =
        int64_t{variants.count} * (has_kernel ? kTriesForEachKernelVariant : kTriesForEachVariant);
    for (int found = 0; found < variants.count && tries > 0; --tries) {
      const std::optional<Example> variant = Next(random);
      if (!variant) continue;
      try {
        std::optional<TargetRun> run = TryVariant(subject_, *variant, most_elements_);
        if (!run) continue;
        ++found;
        if (!has_kernel) {
          RunAndJudge(subject_, *run);
          continue;
        }
        run->explain = [*this, variant](const std::string& failure) {
          return Report(*variant, failure, kSlowShrinkingSteps);
        };
        runs.push_back(std::move(*run));
      } catch (const Error& error) {
        const bool is_slow = has_kernel || error.diagnostic().code == "no-fixpoint";
        throw Error(
            Report(*variant, error.what(), is_slow ? kSlowShrinkingSteps : kShrinkingSteps));
      }
    }
  }

 private:
  std::optional<Example> Next(Random& random) const {
    try {
      return Vary(example_, subject_.library, subject_.rule, random);
    } catch (const Refusal&) {
      return std::nullopt;
    }
  }

  std::string Report(const Example& variant, std::string failure, int steps) const {
    const auto fails = [&](const Example& smaller) {
      try {
        const std::optional<TargetRun> run = TryVariant(subject_, smaller, most_elements_);
        if (run) RunAndJudge(subject_, *run);
        return false;
      } catch (const Error& error) {
        failure = error.what();
        return true;
      }
    };
    const Example smallest = Shrink(variant, fails, steps);
    return absl::StrCat(
        "in a variant of this test, ", failure,
        "\nCorrect the rule, add a guard, or state a `tolerance` if it only rounds differently.\n"
        "Keep the case in `tests`, with `refused` if a guard now stops it:\n",
        smallest.Text(), "\n    target: ", subject_.target.name);
  }

  Subject subject_;
  Example example_;
  int64_t most_elements_;
};

}  // namespace

TargetRuns StartRuleTest(const rules::Library& library, const rules::Rule& rule,
                         const rules::TestCase& test, const Variants& variants) {
  const Subject subject{library, rule, *test.target};
  TargetRuns runs;
  std::optional<TargetRun> run = TryAsWritten(subject, test);
  if (run && rule.kernel) {
    runs.push_back(std::move(*run));
  } else if (run) {
    RunAndJudge(subject, *run);
  }
  if (variants.count > 0) Search(subject, test).Run(variants, runs);
  return runs;
}

void RequireGuardIsTested(const rules::Library& library, const rules::Rule& rule, size_t guard,
                          std::vector<rules::TestCase> tests) {
  rules::Rule mutant = rule;
  mutant.guards.erase(mutant.guards.begin() + static_cast<ptrdiff_t>(guard));
  // Refusals are the likeliest to notice, and never need an emulator.
  std::ranges::stable_partition(tests,
                                [](const rules::TestCase& t) { return t.refused.has_value(); });
  const auto passes = [&](const rules::Rule& version, const rules::TestCase& test) {
    try {
      for (const TargetRun& run : StartRuleTest(library, version, test, {})) RunAlone(run);
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  for (const rules::TestCase& test : tests) {
    if (!passes(mutant, test) && passes(rule, test)) return;
  }
  throw Error(absl::StrCat("no test fails without the guard `",
                           rule.guards[guard].condition->span.Text(),
                           "`. Add one that only this guard refuses, with a part of its sentence "
                           "in `refused`."));
}

}  // namespace regraft::testing
