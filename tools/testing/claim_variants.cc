#include "tools/testing/claim_variants.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tools/testing/edges.h"
#include "tools/testing/false_claims.h"
#include "tools/testing/knobs.h"
#include "tools/testing/shrink.h"
#include "tools/testing/trial.h"
#include "tools/testing/variants.h"

namespace regraft::testing {
namespace {

constexpr int64_t kLargestOperand = 512;
constexpr int kStepsToShrinkANode = 40;

bool HasClaims(const rules::Operator& op) {
  constexpr std::array kTags = {rules::kElementwiseTag, rules::kUnaryTag, rules::kCommutativeTag,
                                rules::kMonotonicTag, rules::kMovementTag};
  return op.bounds || op.window || op.permute || !op.in_place.empty() ||
         std::ranges::any_of(kTags, [&](const char* tag) { return op.HasTag(tag); });
}

Answer IsValid(const Example& example) {
  try {
    const ir::Graph graph = example.Build().Closed();
    return IsWithin(graph, kLargestOperand) ? Answer::kTaken : Answer::kInvalid;
  } catch (const Error&) {
    return Answer::kInvalid;
  }
}

// The dtypes and scales stay, since a claim need not hold for all of those.
Example Varied(Example example, const std::vector<double>& numbers, Dice& dice) {
  for (int64_t left = 1 + dice.Below(2); left > 0; --left) {
    std::vector<Knob> knobs = KnobsOf(example, kLargestOperand, false);
    std::erase_if(knobs, [](const Knob& knob) { return knob.kind > Knob::Kind::kAttribute; });
    std::optional<Example> changed;
    if (knobs.empty() || dice.Below(3) == 0) {
      changed = VaryRankOrAttribute(example, dice.random());
    } else {
      const Knob& knob = dice.Pick(knobs);
      changed = TurnAndMend(example, knob, knob.Somewhere(Landmarks(example, numbers), dice),
                            IsValid, dice);
    }
    if (changed && IsValid(*changed) == Answer::kTaken) example = std::move(*changed);
  }
  return example;
}

}  // namespace

void SearchClaims(const rules::Operator& op, const rules::TestCase& test, int count,
                  uint64_t seed) {
  if (test.refused || !HasClaims(op)) return;
  const Example example = Example::Of(BuildTestGraph(op, test));
  const std::vector<double> numbers = NumbersIn(CodeOf(op));
  Random random(seed);
  Dice dice(random);
  std::optional<Diagnostic> finding;
  const auto fails = [&](const Example& variant) {
    const std::vector<Diagnostic> findings = FalseClaims(op, variant.Build());
    if (!findings.empty()) finding = findings[0];
    return !findings.empty();
  };
  std::vector<Example> tried = {example};
  for (; count > 0; --count) {
    const Example variant = Varied(example, numbers, dice);
    if (std::ranges::count(tried, variant) > 0) continue;
    tried.push_back(variant);
    if (!fails(variant)) continue;
    const Example smallest = Shrink(variant, fails, kStepsToShrinkANode);
    throw Error(absl::StrCat("in a variant of this test, ", finding.value().message, " ",
                             finding.value().fix, " Or refuse such a node in `where`:\n",
                             smallest.Text()));
  }
}

}  // namespace regraft::testing
