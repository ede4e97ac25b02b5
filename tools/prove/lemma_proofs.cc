#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/lang/arithmetic.h"
#include "engine/lang/evaluator.h"
#include "engine/loops/interpreter.h"
#include "tools/prove/comparer.h"
#include "tools/prove/proofs.h"
#include "tools/prove/terms/graph_terms.h"

namespace regraft::prove {
namespace {

constexpr int64_t kStepsForACase = 60'000'000;
constexpr int kMostCases = 10'000;

// A lemma with a value for each of its `cases`, as loops over its arguments.
class LemmaCase {
 public:
  LemmaCase(const rules::Lemma& lemma, const lang::NamedValues& choices) : choices_(choices) {
    lang::Evaluator evaluator;
    lang::Stage& stage = evaluator.stage();
    for (const auto& [name, value] : choices) evaluator.Bind(name, value);
    for (const rules::NamedCode& taken : lemma.takes) AddArgument(taken, evaluator);
    for (const Argument& argument : arguments_)
      evaluator.Bind(argument.variable->name, lang::Value::Of(loops::Read(argument.variable)));
    for (const rules::NamedCode& let : lemma.lets)
      evaluator.Bind(let.name, stage.Let(let.name, evaluator.Evaluate(*let.code)));
    const auto is_true = [] { return lang::Value::Bool(true); };
    const lang::Value assumed =
        lemma.assume ? stage.Let("assumed", evaluator.Evaluate(*lemma.assume)) : is_true();
    assumed_ = lang::ToCondition(assumed);
    holds_ = lang::ToCondition(
        stage.Choose(assumed, [&] { return evaluator.Evaluate(*lemma.holds); }, is_true));
    code_ = stage.builder().Take();
  }

  // Gives nothing if the case does not meet the lemma's `assume`.
  std::optional<Finding> Prove(Experience& experience) const {
    Terms terms(kStepsForACase);
    std::vector<TermId> checks;
    SymbolicMachine machine(terms, checks);
    std::vector<TermId> inputs;
    for (const Argument& argument : arguments_) {
      inputs.push_back(AnyElement(terms, argument.dtype, argument.variable->range));
      machine.Set(*argument.variable, inputs.back());
    }
    machine.Run(code_);
    if (machine.TermOf(*assumed_) == terms.Integer(0)) return std::nullopt;
    checks.push_back(machine.TermOf(*holds_));
    Comparer comparer(terms, experience, [&](const Point& point) {
      std::vector<Scalar> values(inputs.size());
      for (size_t k = 0; k < inputs.size(); ++k) values[k] = ValueIn(point, terms, inputs[k]);
      return Replay(values);
    });
    for (const TermId check : checks) comparer.Compare({terms.Integer(1), check});
    return comparer.finding();
  }

 private:
  struct Argument {
    ir::DType dtype;
    loops::VariablePtr variable;
  };

  void AddArgument(const rules::NamedCode& taken, lang::Evaluator& evaluator) {
    const lang::Value given = evaluator.Evaluate(*taken.code);
    const ir::DType dtype = given.dtype() != nullptr ? *given.dtype() : ir::kInt64;
    Range range = Range::Of(dtype);
    if (given.dtype() == nullptr) {
      const bool is_pair = given.is_list() && given.AsList().size() == 2 &&
                           std::ranges::all_of(given.AsList(), &lang::Value::is_int);
      if (is_pair) range = {given.AsList()[0].AsInt(), given.AsList()[1].AsInt()};
      if (!is_pair || range.low > range.high) {
        throw Error(taken.code->span.Where(), "wrong-value",
                    absl::StrCat("`", taken.name, "` cannot be ", given.ToString(), "."),
                    "Give a dtype, or the range [low, high] of an integer.");
      }
    }
    arguments_.push_back({dtype, evaluator.stage().builder().NewVariable(
                                     taken.name, loops::KindOf(dtype), range, false)});
  }

  std::optional<std::string> Replay(const std::vector<Scalar>& values) const {
    std::vector<std::string> settings;
    for (const auto& [name, value] : choices_) settings.push_back(name + " = " + value.ToString());
    loops::Builder builder;
    for (size_t k = 0; k < values.size(); ++k) {
      const loops::VariablePtr& variable = arguments_[k].variable;
      const loops::ExprPtr value = loops::Constant(variable->kind, values[k]);
      builder.Declare(variable, value);
      settings.push_back(variable->name + " = " + lang::Value::Of(value).ToString());
    }
    builder.Append(code_);
    const std::string place = settings.empty() ? "" : " for " + absl::StrJoin(settings, ", ");
    loops::Memory memory;
    try {
      if (Interpret(builder.Take(), {holds_}, memory, limits::kRunIterations)[0].integer != 0)
        return std::nullopt;
    } catch (const Refusal& refusal) {
      return absl::StrCat("it fails", place, ": ", refusal.what());
    }
    return absl::StrCat("it is false", place, ".");
  }

  const lang::NamedValues& choices_;
  std::vector<Argument> arguments_;
  loops::Block code_;
  loops::ExprPtr assumed_;
  loops::ExprPtr holds_;
};

class LemmaProof {
 public:
  explicit LemmaProof(const rules::Lemma& lemma) : lemma_(lemma) {}

  Proof Run() && {
    Choose();
    if (proof_.cases == 0) proof_.finding = {Verdict::kUnknown, "No case meets its `assume`."};
    return proof_;
  }

 private:
  void Choose() {
    if (choices_.size() == lemma_.cases.size()) {
      ProveCase();
      return;
    }
    lang::Evaluator evaluator;
    for (const auto& [name, value] : choices_) evaluator.Bind(name, value);
    const rules::NamedCode& next = lemma_.cases[choices_.size()];
    const lang::Value options = evaluator.Evaluate(*next.code);
    for (const lang::Value& option : options.AsList()) {
      if (proof_.finding.verdict == Verdict::kRefuted) return;
      choices_.emplace_back(next.name, option);
      Choose();
      choices_.pop_back();
    }
  }

  void ProveCase() {
    if (++tried_ > kMostCases) {
      throw Error(absl::StrCat("It has more than the limit of ", kMostCases,
                               " cases. Move a name from `cases` to `takes`."));
    }
    std::optional<Finding> finding;
    try {
      finding = LemmaCase(lemma_, choices_).Prove(experience_);
    } catch (const OutOfReach& error) {
      finding = {Verdict::kUnknown, error.what()};
    }
    if (!finding) return;
    if (finding->verdict == Verdict::kUnknown && !choices_.empty()) {
      const auto show = [](const auto& choice) {
        return choice.first + " = " + choice.second.ToString();
      };
      absl::StrAppend(&finding->reason, " The case is ", Join(choices_, ", ", show), ".");
    }
    proof_.Add(std::move(*finding));
  }

  const rules::Lemma& lemma_;
  lang::NamedValues choices_;
  Experience experience_;
  Proof proof_;
  int tried_ = 0;
};

}  // namespace

Proof ProveLemma(const rules::Lemma& lemma) { return LemmaProof(lemma).Run(); }

}  // namespace regraft::prove
