#include "tools/testing/alternatives.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tools/testing/test_graph.h"
#include "tools/testing/trial.h"

namespace regraft::testing {
namespace {

bool FiresThrough(const rules::Library& library, const rules::Rule& rule, size_t alternative,
                  const rules::TestCase& test) {
  if (test.refused) return false;
  try {
    TestGraph built = BuildTestGraph(test);
    return std::ranges::any_of(
        Apply({library, rule, *test.target}, built.graph).ways, [&](size_t way) {
          return std::ranges::count(rule.pattern.ways[way].alternatives, alternative) > 0;
        });
  } catch (const Error&) {
    // The test's own check reports that.
    return false;
  }
}

}  // namespace

std::vector<Check> AlternativeChecks(const rules::Library& library, const rules::Rule& rule,
                                     const std::vector<rules::TestCase>& tests) {
  std::vector<Check> checks;
  for (size_t k = 0; k < rule.pattern.alternatives.size() && !tests.empty(); ++k) {
    const auto& [span, calls] = rule.pattern.alternatives[k];
    const std::string text =
        absl::StrCat("`", span.Text(), calls.empty() ? "" : "` of `" + calls.back().Text(), "`");
    const auto start = [&library, &rule, tests, k, text] {
      const auto fires = [&](const rules::TestCase& test) {
        return FiresThrough(library, rule, k, test);
      };
      if (std::ranges::any_of(tests, fires)) return TargetRuns();
      throw Error(absl::StrCat("no test reaches the alternative ", text,
                               ". Add one in which the rule fires through it. Alternatives are "
                               "tried from the left, so an earlier one may take all its nodes."));
    };
    checks.push_back({rule.name, absl::StrCat("alternative ", k + 1),
                      (calls.empty() ? span : calls[0]).Where(), start});
  }
  return checks;
}

}  // namespace regraft::testing
