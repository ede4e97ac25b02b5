#include "tools/testing/search.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "backends/c/nodes/fenced_call.h"
#include "engine/ir/graph_text.h"
#include "tools/testing/edges.h"
#include "tools/testing/explorer.h"
#include "tools/testing/neighbours.h"
#include "tools/testing/shrink.h"

namespace regraft::testing {
namespace {

// Most changes give a graph that is not valid or does not match, which costs little to find out.
constexpr int kTriesForEachVariant = 4;
constexpr int kTriesForEachKernelVariant = 16;
constexpr int kShrinkingSteps = 300;
constexpr int kSlowShrinkingSteps = 12;

// Past 2^16 elements an index of 16 bits wraps, and past 2^17 a sum of bytes' products can too.
constexpr int64_t kLarge = 140'000;
constexpr int64_t kLargeForKernel = 70'000;
constexpr int64_t kMedium = 4'096;

std::string Report(const Subject& subject, const Example& variant, std::string failure,
                   bool is_slow) {
  const auto fails = [&](const Example& smaller) {
    try {
      const std::optional<TargetRun> run = TryVariant(subject, smaller, kLarge);
      if (run) RunAndJudge(subject, *run);
      return false;
    } catch (const Error& error) {
      failure = error.what();
      return true;
    }
  };
  const Example smallest = Shrink(variant, fails, is_slow ? kSlowShrinkingSteps : kShrinkingSteps);
  return absl::StrCat(
      "in a variant of this test, ", subject.is_lean ? "with the kernel's `lean` form, " : "",
      failure,
      "\nCorrect the rule, add a guard, or state a `tolerance` if it only rounds differently.\n"
      "Keep the case in `tests`, with `refused` if a guard now stops it:\n",
      smallest.Text(), "\n    target: ", subject.target.name);
}

// Reports a rule that fails as it is applied.
std::unique_ptr<Trial> Start(const Subject& subject, const Example& variant,
                             int64_t most_elements) {
  try {
    return Trial::Of(subject, variant, most_elements);
  } catch (const Error& error) {
    const bool is_slow = subject.rule.kernel || error.diagnostic().code == "no-fixpoint";
    throw Error(Report(subject, variant, error.what(), is_slow));
  }
}

int64_t SmallSize(const Example& example) {
  return std::max<int64_t>(1024, 2 * LargestValue(example.Build().Closed()));
}

class RewriteSearch {
 public:
  RewriteSearch(const Subject& subject, const Example& example, const Variants& variants)
      : subject_(subject),
        variants_(variants),
        random_(variants.seed),
        explorer_(subject, random_),
        small_(SmallSize(example)),
        parents_({example}) {}

  // Each stage has its share of the work, and leaves to the next what it does not need.
  void Run() {
    const Example example = parents_[0];
    TryEveryInput(example, variants_.work / 4);
    std::vector<Explorer::Move> moves = explorer_.MovesToEnds(example, kLarge);
    const auto growths = std::ranges::stable_partition(moves, [](const Explorer::Move& move) {
      return move.knob.kind != Knob::Kind::kSize || move.goal < move.knob.position;
    });
    std::vector<Edit> edits = EditsToNeighbours(example);
    Dice(random_).Shuffle(edits);
    for (const Edit& edit : edits) {
      if (work() < variants_.work * 0.4) Try(Edited(example, edit), small_, 0);
    }
    for (auto move = moves.begin(); move != growths.begin() && work() < variants_.work * 0.6;
         ++move)
      Try(explorer_.Moved(example, *move, small_), small_, variants_.work / 100);
    for (auto move = growths.begin(); move != moves.end() && work() < variants_.work * 0.8; ++move)
      Try(explorer_.Moved(example, *move, kLarge), kLarge, variants_.work / 32);
    int64_t tries = int64_t{variants_.count} * kTriesForEachVariant;
    for (int found = 0; found < variants_.count && tries > 0; --tries)
      found += Try(explorer_.Varied(example), small_, 0) ? 1 : 0;
    // What is left goes into changing the variants further.
    while (work() < variants_.work) TryFurther();
  }

 private:
  double work() const { return work_ + explorer_.work(); }

  void TryFurther() {
    Dice dice(random_);
    const Example parent = dice.Below(3) == 0 ? parents_[0] : dice.Pick(parents_);
    if (costly_work_ > work() / 4) {
      const int64_t way = dice.Below(5);
      Try(way < 2   ? explorer_.Varied(parent)
          : way < 4 ? explorer_.Nudged(parent, small_)
                    : explorer_.Neighbour(parent),
          small_, 0);
      return;
    }
    const double before = work();
    if (dice.Toss()) {
      TryEveryInput(parent, variants_.work / 16);
    } else {
      const int64_t most = dice.OneOf({kMedium, kMedium, kLarge});
      Try(explorer_.Pushed(parent, most), most, variants_.work / 32);
    }
    costly_work_ += work() - before;
  }

  // A wide graph goes through the values of its inputs in fewer runs.
  void TryEveryInput(const Example& variant, double allowance) {
    constexpr int64_t kFewRuns = 64;
    const InputMaker maker(variant, {0}, false, random_);
    const bool is_narrow = maker.RunsToEnumerate() > kFewRuns;
    if (!is_narrow || !Try(explorer_.Widened(variant, kMedium), kLarge, allowance))
      Try(variant, small_, allowance);
  }

  // Every variant gets a few more inputs than its own, and the `allowance` of work is for more.
  // Returns whether the rule fired.
  bool Try(const std::optional<Example>& variant, int64_t most_elements, double allowance) {
    constexpr double kWorkOfAMiss = 100;
    constexpr double kLeastAllowance = 200;
    constexpr size_t kMostParents = 256;
    work_ += kWorkOfAMiss;
    const std::unique_ptr<Trial> trial =
        variant ? Start(subject_, *variant, most_elements) : nullptr;
    if (!trial) return false;
    try {
      trial->Interpret(trial->own_case());
      TryInputs(*trial, *variant, trial->work() + std::max(allowance, kLeastAllowance),
                allowance > 0);
    } catch (const Error& error) {
      throw Error(Report(subject_, trial->culprit()->value_or(*variant), error.what(), false));
    }
    work_ += trial->work();
    if (most_elements == small_ && parents_.size() < kMostParents) parents_.push_back(*variant);
    return true;
  }

  void TryInputs(Trial& trial, const Example& variant, double limit, bool is_thorough) {
    InputMaker maker = explorer_.InputsFor(variant);
    const auto run = [&](const std::vector<ir::Tensor>& inputs) {
      if (const std::optional<Case> tried = trial.CaseOf(inputs)) trial.Interpret(*tried);
      return trial.work() < limit && !inputs.empty();
    };
    const int first = is_thorough ? 0 : static_cast<int>(random_() % InputMaker::kStyles);
    for (int k = 0; k < InputMaker::kStyles; ++k) {
      const bool has_more = run(maker.AtEdges(first + k));
      // The first three reach both ends.
      if (!has_more && (!is_thorough || k >= 2)) return;
    }
    for (int64_t k = 0; k < maker.RunsToEnumerate(); ++k) {
      if (!run(maker.Enumerated(k))) return;
    }
  }

  const Subject& subject_;
  const Variants& variants_;
  Random random_;
  Explorer explorer_;
  int64_t small_;
  // The test, and then small variants on which the rule fired.
  std::vector<Example> parents_;
  double work_ = 0;
  double costly_work_ = 0;
};

class KernelSearch {
 public:
  KernelSearch(const Subject& subject, const Example& example, const Variants& variants,
               TargetRuns& runs)
      : subject_(subject),
        example_(example),
        variants_(variants),
        runs_(runs),
        random_(variants.seed),
        explorer_(subject, random_),
        is_c_(HasCKernels(subject.target)),
        small_(SmallSize(example)) {}

  void Run() {
    if (const std::unique_ptr<Trial> trial = is_c_ ? Start(subject_, example_, small_) : nullptr) {
      runs_[0].more = MoreCases(*trial, example_);
      runs_[0].explain = [subject = subject_,
                          culprit = trial->culprit()](const std::string& failure) {
        return *culprit ? Report(subject, **culprit, failure, true) : failure;
      };
    }
    // A quarter are at the ends. They come last, since a small failure is easier to read.
    Dice dice(random_);
    const size_t all = runs_.size() + variants_.count;
    const size_t near = all - (variants_.count + dice.Below(4)) / 4;
    const int64_t large = is_c_ ? std::max(kLargeForKernel, small_) : small_;
    for (int tries = variants_.count * kTriesForEachKernelVariant; runs_.size() < near && tries > 0;
         --tries)
      Add(Ragged(dice), is_c_ ? std::max(kMedium, small_) : small_);
    for (const Explorer::Move& move : explorer_.MovesToEnds(example_, large)) {
      if (runs_.size() < all) Add(explorer_.Moved(example_, move, large), large);
    }
    for (int tries = variants_.count * kTriesForEachKernelVariant; runs_.size() < all && tries > 0;
         --tries)
      Add(Ragged(dice), small_);
  }

 private:
  std::optional<Example> Ragged(Dice& dice) {
    const int64_t way = dice.Below(6);
    std::optional<Example> variant = way < 2    ? explorer_.Varied(example_)
                                     : way == 2 ? explorer_.Neighbour(example_)
                                                : example_;
    for (int64_t left = 1 + dice.Below(3); variant && left > 0; --left) {
      if (std::optional<Example> nudged = explorer_.Nudged(*variant, small_)) variant = nudged;
    }
    if (!variant || dice.Below(4) != 0) return variant;
    // Weights at the end of their type, where products overflow.
    for (const Knob& knob : KnobsOf(*variant, small_, false)) {
      if (knob.kind != Knob::Kind::kConstant || knob.is_float) continue;
      const int64_t end = dice.Toss() ? knob.plausible.low : knob.plausible.high;
      return explorer_.Moved(*variant, {knob, end}, small_);
    }
    return variant;
  }

  void Add(std::optional<Example> variant, int64_t most_elements) {
    if (!variant) return;
    // With one run for each build, the edges must be the variant's own inputs.
    if (!is_c_) {
      const auto style = static_cast<int>(random_() % InputMaker::kStyles);
      variant = variant->WithInputs(explorer_.InputsFor(*variant).AtEdges(style));
    }
    Subject subject = subject_;
    subject.is_lean = subject.rule.kernel->lean_scratch && random_() % 3 == 0;
    const std::unique_ptr<Trial> trial = Start(subject, *variant, most_elements);
    if (!trial) return;
    std::vector<Case> more = is_c_ ? MoreCases(*trial, *variant) : std::vector<Case>();
    const auto culprit = trial->culprit();
    TargetRun run = std::move(*trial).Release();
    if (!seen_.insert(ir::GraphText(run.graph)).second) return;
    run.more = std::move(more);
    run.explain = [subject, culprit, variant](const std::string& failure) {
      return Report(subject, culprit->value_or(*variant), failure, true);
    };
    runs_.push_back(std::move(run));
  }

  // As many as the kernel is called for anyway, if the interpreter is quick enough.
  std::vector<Case> MoreCases(Trial& trial, const Example& variant) {
    constexpr double kMostWork = 30'000;
    constexpr int64_t kMostEnumerated = 2;
    InputMaker maker = explorer_.InputsFor(variant);
    std::vector<Case> cases;
    const auto add = [&](const std::vector<ir::Tensor>& inputs) {
      if (std::optional<Case> found = trial.CaseOf(inputs)) cases.push_back(std::move(*found));
    };
    const int64_t runs = maker.RunsToEnumerate();
    for (int64_t k = 0; runs <= kMostEnumerated && k < runs; ++k) add(maker.Enumerated(k));
    for (int k = 0; k < InputMaker::kStyles && cases.size() + 1 < backends::c::kFencedTurns; ++k) {
      if (k < 3 || trial.work() < kMostWork) add(maker.AtEdges(k));
    }
    return cases;
  }

  const Subject& subject_;
  const Example& example_;
  const Variants& variants_;
  TargetRuns& runs_;
  Random random_;
  Explorer explorer_;
  bool is_c_;
  int64_t small_;
  std::set<std::string> seen_;
};

}  // namespace

void SearchRewrite(const Subject& subject, const Example& example, const Variants& variants) {
  RewriteSearch(subject, example, variants).Run();
}

void AddKernelVariants(const Subject& subject, const Example& example, const Variants& variants,
                       TargetRuns& runs) {
  KernelSearch(subject, example, variants, runs).Run();
}

void RunAndJudge(const Subject& subject, const TargetRun& run) {
  if (subject.rule.kernel) {
    RunAlone(run);
  } else {
    run.judge(semantics::Execute(run.graph, run.inputs));
  }
}

}  // namespace regraft::testing
