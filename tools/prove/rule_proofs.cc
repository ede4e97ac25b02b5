#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/semantics/execution.h"
#include "tools/prove/graphs.h"
#include "tools/prove/proofs.h"
#include "tools/testing/search.h"
#include "tools/testing/shrink.h"
#include "tools/testing/trial.h"
#include "tools/testing/variants.h"

namespace regraft::prove {
namespace {

using testing::Example;

constexpr int64_t kStepsForAnInstance = 60'000'000;
constexpr int kMostUnknown = 3;
constexpr int kTriesToFindAVariant = 4;
constexpr int kTriesToShrink = 100;

// One test of a rule, with its variants.
class TestProof {
 public:
  TestProof(const testing::Subject& subject, const rules::TestCase& test, Experience& experience,
            Proof& proof)
      : subject_(subject),
        test_(test),
        example_(Example::Of(test)),
        most_elements_(
            std::max<int64_t>(1024, 2 * testing::LargestValue(example_.Build().Closed()))),
        experience_(experience),
        proof_(proof) {}

  void ProveAsWritten() {
    if (Try(example_) || test_.refused) return;
    proof_.Add({Verdict::kUnknown, absl::StrCat("The test at line ", test_.where.Line(),
                                                " gives no case. `regraft test` may say why.")});
  }

  void ProveVariants(int count, uint64_t seed) {
    testing::Random random(seed);
    for (int64_t tries = int64_t{count} * kTriesToFindAVariant; count > 0 && tries > 0; --tries) {
      if (IsDone()) return;
      const std::optional<Example> variant = Next(random);
      if (variant && Try(*variant)) --count;
    }
  }

  void Sample(const testing::Variants& variants) {
    if (variants.count == 0 || proof_.finding.verdict == Verdict::kRefuted) return;
    try {
      testing::SearchRewrite(subject_, example_, variants);
    } catch (const Error& error) {
      proof_.Add({Verdict::kRefuted, error.what()});
    }
  }

 private:
  bool IsDone() const {
    return proof_.finding.verdict == Verdict::kRefuted ||
           proof_.cases - proof_.settled >= kMostUnknown;
  }

  std::optional<Example> Next(testing::Random& random) const {
    try {
      return testing::Vary(example_, subject_.library, subject_.rule, random);
    } catch (const Refusal&) {
      return std::nullopt;
    }
  }

  // How `regraft test` would fail on it.
  std::optional<std::string> FailureOf(const Example& example) const {
    try {
      const std::optional<testing::TargetRun> run =
          testing::TryVariant(subject_, example, most_elements_);
      if (run) run->judge(semantics::Execute(run->graph, run->inputs));
      return std::nullopt;
    } catch (const Error& error) {
      return error.what();
    }
  }

  std::string Report(const Example& example, std::string failure) const {
    const auto fails = [&](const Example& smaller) {
      const std::optional<std::string> found = FailureOf(smaller);
      if (found) failure = *found;
      return found.has_value();
    };
    const Example smallest = testing::Shrink(example, fails, kTriesToShrink);
    return absl::StrCat(failure, "\n", smallest.Text(), "\n    target: ", subject_.target.name);
  }

  // Returns whether the rule fired.
  bool Try(const Example& example) {
    if (proof_.finding.verdict == Verdict::kRefuted) return false;
    std::optional<testing::TargetRun> run;
    try {
      run = testing::TryVariant(subject_, example, most_elements_);
      if (!run) return false;
      run->judge(semantics::Execute(run->graph, run->inputs));
    } catch (const Error& error) {
      proof_.Add({Verdict::kRefuted, Report(example, error.what())});
      return true;
    }
    const ir::Graph before = example.Build().Closed();
    const double tolerance = subject_.rule.tolerance;
    const auto report = [&](const std::vector<ir::Tensor>& inputs, const std::string& difference) {
      Example counter = example.WithInputs(inputs);
      counter.Close();
      // A tolerance also covers what a few roundings of the inputs would do.
      const std::optional<std::string> failure = tolerance > 0 ? FailureOf(counter) : difference;
      return failure ? std::optional(Report(counter, *failure)) : std::nullopt;
    };
    Finding finding =
        Prove({before, run->graph, tolerance, report, {}, kStepsForAnInstance}, experience_);
    proof_.Add(std::move(finding));
    return true;
  }

  testing::Subject subject_;
  const rules::TestCase& test_;
  Example example_;
  int64_t most_elements_;
  Experience& experience_;
  Proof& proof_;
};

}  // namespace

Proof ProveRule(const rules::Library& library, const rules::Rule& rule, const Effort& effort) {
  std::vector<Diagnostic> mistakes;
  rules::Reader reader(library, mistakes);
  const std::vector<rules::TestCase> tests = rules::ReadTests(reader, rule);
  Proof proof;
  for (const Diagnostic& mistake : mistakes) proof.Add({Verdict::kUnknown, mistake.ToString()});
  Experience experience;
  for (size_t k = 0; k < tests.size(); ++k) {
    const uint64_t seed = uint64_t{effort.seed} << 32 | k;
    try {
      TestProof one({library, rule, *tests[k].target}, tests[k], experience, proof);
      one.ProveAsWritten();
      one.ProveVariants(effort.variants, seed);
      one.Sample(testing::VariantsFor(rule, effort.samples, tests.size(), seed));
    } catch (const Error& error) {
      proof.Add({Verdict::kUnknown, error.what()});
    }
  }
  if (proof.cases == 0) proof.finding = {Verdict::kUnknown, "It fires in none of its tests."};
  return proof;
}

}  // namespace regraft::prove
