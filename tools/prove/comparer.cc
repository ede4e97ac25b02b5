#include "tools/prove/comparer.h"

#include <algorithm>
#include <array>

#include "tools/prove/methods/cuts.h"
#include "tools/prove/methods/reals.h"
#include "tools/prove/methods/rounding.h"
#include "tools/prove/methods/solver.h"
#include "tools/prove/methods/steps.h"
#include "tools/prove/methods/witnesses.h"

namespace regraft::prove {
namespace {

constexpr const char* kDifferentForms =
    "The two sides differ in form, and depend on too many bits to try them all.";
constexpr int kMostUnsettled = 3;
constexpr size_t kMostCuts = 5;
// So many points are tried one by one if need be. More need intervals that pass.
constexpr double kFewBits = 18;
constexpr int64_t kStepsForFewBits = 20'000'000;
constexpr int64_t kStepsForOneVariable = 3'000'000;
constexpr int64_t kStepsForSeveral = 200'000;
constexpr int kMostSplits = 64;
constexpr int kMostComparisons = 8;
// Beyond so many steps and entries of tables, the solver has no chance, and is slow to give up.
constexpr size_t kMostForSolver = 400;
constexpr size_t kMostWithProducts = 100;

std::vector<TermId> InputsOf(Terms& terms, std::span<const TermId> roots) {
  std::vector<TermId> inputs = terms.Parts(roots);
  std::erase_if(inputs, [&](TermId id) { return terms[id].type != Term::Type::kInput; });
  std::ranges::sort(inputs);
  return inputs;
}

size_t SizeOf(const Tape& tape) {
  size_t size = tape.steps().size();
  for (const Tape::Step& step : tape.steps()) {
    if (step.term->table != nullptr && !step.operands.empty())
      size += step.term->table->entries.size();
  }
  return size;
}

}  // namespace

void Comparer::Assume(TermId truth) {
  std::vector<TermId> inputs = InputsOf(terms_, std::array{truth});
  if (inputs.empty()) return;
  const TermId first = inputs[0];
  assumptions_.emplace(first, std::pair(truth, std::move(inputs)));
}

// Leaving an assumption out is always safe, so only those on the pair's own inputs are taken.
Pair Comparer::UnderAssumptions(const Pair& pair) {
  if (assumptions_.empty()) return pair;
  const std::vector<TermId> inputs = InputsOf(terms_, std::array{pair.want, pair.got});
  TermId all = terms_.Integer(1);
  for (const TermId input : inputs) {
    for (auto [next, end] = assumptions_.equal_range(input); next != end; ++next) {
      const auto& [truth, own_inputs] = next->second;
      if (std::ranges::includes(inputs, own_inputs)) all = terms_.Apply(Op::kAnd, all, truth);
    }
  }
  const TermId zero = terms_.Constant(terms_[pair.want].kind, {0});
  return {terms_.Select(all, pair.want, zero), terms_.Select(all, pair.got, zero), pair.tolerance};
}

bool Comparer::is_done() const { return is_refuted() || unsettled_ >= kMostUnsettled; }

void Comparer::Compare(Pair pair) {
  if (pair.want == pair.got || is_done()) return;
  pair = UnderAssumptions(pair);
  pair.want = terms_.Loosened(pair.want);
  pair.got = terms_.Loosened(pair.got);
  if (pair.want == pair.got) return;
  pair_ = pair;
  obstacle_ = kDifferentForms;
  if (const std::optional<Verdict> verdict = Settle(pair)) {
    finding_.Add({*verdict});
  } else {
    ++unsettled_;
    finding_.Add({Verdict::kUnknown, obstacle_});
  }
}

std::optional<Verdict> Comparer::Settle(const Pair& pair) {
  const bool is_float = terms_[pair.want].is_float();
  const bool may_round =
      pair.tolerance > 0 && (terms_[pair.want].has_floats || terms_[pair.got].has_floats);
  const Verdict proved = pair.tolerance > 0 ? Verdict::kWithinTolerance : Verdict::kExact;
  const bool is_past_bounds = may_round && finding_.verdict >= Verdict::kAsReals;
  if (is_past_bounds && AgreeAsReals(terms_, pair)) return Verdict::kAsReals;

  if (may_round && is_float && IsWithinErrorBounds(terms_, pair)) return proved;
  if (!is_float && pair.tolerance > 0 && IsWithinSteps(terms_, pair, Original::kRounded))
    return proved;
  int cases_left = kMostSplits;
  if (HoldsEverywhere(pair) || HoldsInEachCase(pair, cases_left)) return proved;
  if (may_round && !is_float && !is_refuted()) {
    if (IsWithinSteps(terms_, pair, Original::kReal)) return Verdict::kAsReals;
    const std::optional<Pair> blurred = WithRoundingAsErrors(terms_, pair);
    if (blurred && HoldsEverywhere(*blurred)) return proved;
  }
  if (!is_refuted() && hunts_left_-- > 0) {
    if (const std::optional<Point> inputs = Hunt(terms_, pair)) Try(*inputs);
  }
  if (is_refuted()) return Verdict::kRefuted;
  if (may_round && !is_past_bounds && AgreeAsReals(terms_, pair)) return Verdict::kAsReals;
  if (!is_float && SolverAgrees(pair)) return proved;
  TryBothWays(pair);
  return std::nullopt;
}

// A fault may hide behind a comparison that few inputs make true. Disproving that the comparison
// is constant finds such inputs, and they are tried on the pair in hand.
void Comparer::TryBothWays(const Pair& pair) {
  int left = kMostComparisons;
  for (const TermId id : terms_.Parts(std::array{pair.got, pair.want}, SharedCut(terms_, pair))) {
    const Term& term = terms_[id];
    if (!(term.Is(Op::kEqual) || term.Is(Op::kLess) || term.Is(Op::kLessOrEqual))) continue;
    if (is_refuted() || --left < 0) return;
    for (const int truth : {0, 1}) HoldsEverywhere({id, terms_.Integer(truth)});
  }
}

bool Comparer::HoldsEverywhere(const Pair& pair) {
  std::vector<SizedCut> cuts = SmallCuts(terms_, pair);
  cuts.resize(std::min(cuts.size(), kMostCuts));
  for (const auto& [cut, bits] : cuts) {
    const int64_t steps = bits <= kFewBits  ? kStepsForFewBits
                          : cut.size() == 1 ? kStepsForOneVariable
                                            : kStepsForSeveral;
    // Intervals of floats are seldom as narrow as a tolerance.
    const bool is_hopeless = pair.tolerance > 0 && terms_[pair.want].is_float() && bits > kFewBits;
    const Tape tape(terms_, pair, cut);
    const Answer::Kind answer =
        Ask(tape, "enumerate", [&] { return Enumerate(tape, is_hopeless ? steps / 30 : steps); });
    if (answer == Answer::Kind::kHolds) return true;
    if (answer == Answer::Kind::kGaveUp || is_refuted()) break;
  }
  return false;
}

// Splits on a condition by which both sides choose.
bool Comparer::HoldsInEachCase(const Pair& pair, int& cases_left) {
  const std::optional<TermId> condition = SharedCondition(terms_, pair);
  if (!condition || is_refuted() || --cases_left < 0) return false;
  return std::ranges::all_of(std::array{1, 0}, [&](int truth) {
    Substitution known = {{*condition, terms_.Integer(truth)}};
    const Pair part{terms_.Loosened(terms_.Substituted(pair.want, known)),
                    terms_.Loosened(terms_.Substituted(pair.got, known)), pair.tolerance};
    return part.want == part.got || HoldsEverywhere(part) || HoldsInEachCase(part, cases_left);
  });
}

bool Comparer::SolverAgrees(const Pair& pair) {
  const Tape named(terms_, pair, SharedCut(terms_, pair));
  const Tape whole(terms_, pair);
  const bool has_products = std::ranges::any_of(whole.steps(), [&](const Tape::Step& step) {
    return step.term->Is(Op::kMultiply) ||
           ((step.term->Is(Op::kDivide) || step.term->Is(Op::kRemainder)) &&
            !terms_[step.term->operands[1]].is_constant());
  });
  std::vector<std::pair<const Tape*, bool>> questions = {{&named, false}};
  if (whole.steps().size() > named.steps().size()) questions.emplace_back(&whole, false);
  if (has_products) questions.emplace_back(&whole, true);
  for (const auto& [tape, multiplies] : questions) {
    const bool is_small = SizeOf(*tape) <= (multiplies ? kMostWithProducts : kMostForSolver);
    if (!is_small || !IsAllIntegers(*tape) || is_refuted()) continue;
    const std::optional<std::string> missing = MissingSolver();
    obstacle_ = missing.value_or("The solver reached its limit.");
    if (missing || experience_.solver_tries <= 0) return false;
    const Answer::Kind answer =
        Ask(*tape, multiplies ? "multiply" : "solve", [&, t = tape, m = multiplies] {
          const Answer given = AskSolver(*t, m);
          if (given.kind == Answer::Kind::kGaveUp) --experience_.solver_tries;
          return given;
        });
    if (answer != Answer::Kind::kFails) return answer == Answer::Kind::kHolds;
    obstacle_ = kDifferentForms;
  }
  return false;
}

Answer::Kind Comparer::Ask(const Tape& tape, const std::string& method,
                           const std::function<Answer()>& work) {
  std::string key = method + tape.Key();
  terms_.Spend(std::ssize(key) / 64);
  auto known = experience_.answers.find(key);
  if (known == experience_.answers.end()) {
    known = experience_.answers.emplace(std::move(key), work()).first;
    terms_.Spend(known->second.steps);
  }
  const Answer& answer = known->second;
  if (answer.kind == Answer::Kind::kFails && replays_left_ > 0) {
    Point point;
    for (size_t k = 0; k < answer.values.size(); ++k)
      point[tape.steps()[tape.variables()[k]].id] = answer.values[k];
    const Point inputs = InputsReaching(terms_, point);
    if (Differ(inputs)) Try(inputs);
  }
  return answer.kind;
}

// On the terms of the pair in hand, which costs far less than a replay.
bool Comparer::Differ(const Point& inputs) {
  const Tape tape(terms_, pair_);
  std::vector<Scalar> values(tape.steps().size());
  for (const int32_t place : tape.variables())
    values[place] = ValueIn(inputs, terms_, tape.steps()[place].id);
  tape.Run(values, 1);
  return !tape.Agree(values[tape.want()], values[tape.got()]);
}

void Comparer::Try(const Point& inputs) {
  --replays_left_;
  if (std::optional<std::string> failure = replay_(inputs))
    finding_.Add({Verdict::kRefuted, std::move(*failure)});
}

Scalar ValueIn(const Point& inputs, const Terms& terms, TermId id) {
  const Term& term = terms[id];
  if (term.is_constant()) return term.constant;
  if (const auto given = inputs.find(id); given != inputs.end()) return given->second;
  if (term.is_leaf())
    return {term.is_float() ? 0 : std::clamp<int64_t>(0, term.range().low, term.range().high)};
  std::vector<Scalar> operands;
  for (const TermId operand : term.operands) operands.push_back(ValueIn(inputs, terms, operand));
  return ValueOf(term, operands);
}

}  // namespace regraft::prove
