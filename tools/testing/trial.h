// Tries one rule on one graph.

#ifndef REGRAFT_TOOLS_TESTING_TRIAL_H_
#define REGRAFT_TOOLS_TESTING_TRIAL_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/semantics/execution.h"
#include "tools/testing/checks.h"
#include "tools/testing/example.h"

namespace regraft::testing {

struct Subject {
  const rules::Library& library;
  // It need not be one of the library's.
  const rules::Rule& rule;
  const rules::Target& target;
  // Whether a kernel takes its lean form, if it has one.
  bool is_lean = false;
};

struct Attempts {
  int firings = 0;
  std::vector<std::string> reasons;
  // The most steps by which another rule, in lowering the result, may have moved an integer.
  double steps_of_others = 0;
  // For each firing, the way of the pattern that matched.
  std::vector<size_t> ways;

  // Why the rule did not fire.
  std::string Reasons() const;
};

// Applies this rule alone. On a variant, only a Trial may do so.
Attempts Apply(const Subject& subject, ir::Graph& graph, bool is_variant = false);

// A variant that the rule has rewritten, which can then be tried on many inputs.
class Trial {
 public:
  // Null if the variant proves nothing: it is not a valid graph, has a value of more than
  // `most_elements`, takes too long, or is refused by the rule. The same goes if the rule has a
  // tolerance, and floats overflow or underflow.
  //
  // Throws an Error if the rule itself fails.
  static std::unique_ptr<Trial> Of(const Subject& subject, const Example& variant,
                                   int64_t most_elements);

  // With the variant's own inputs.
  const Case& own_case() const { return own_case_; }
  // Nothing if these inputs prove nothing.
  std::optional<Case> CaseOf(const std::vector<ir::Tensor>& inputs);
  // Runs the rewritten graph in the interpreter, and judges it.
  void Interpret(const Case& tried);

  // Once a judge has thrown, this is the variant with the inputs that it failed on.
  std::shared_ptr<const std::optional<Example>> culprit() const { return culprit_; }
  // About how many microseconds all this has taken. Unlike a clock's, it is the same in each run.
  double work() const;

  // The rewritten graph, with its own case.
  TargetRun Release() &&;

 private:
  Trial(const Subject& subject, const Example& variant, ir::Graph before);

  Subject subject_;
  std::shared_ptr<const Example> variant_;
  std::shared_ptr<std::optional<Example>> culprit_;
  ir::Graph before_;
  ir::Graph after_;
  semantics::Runner run_before_;
  std::optional<semantics::Runner> run_after_;
  Case own_case_;
  double steps_of_others_ = 0;
  double work_ = 0;
};

// The rewritten graph of a Trial, with a judge for its outputs.
std::optional<TargetRun> TryVariant(const Subject& subject, const Example& variant,
                                    int64_t most_elements);

// Whether a variant is small enough to try.
bool IsWithin(const ir::Graph& graph, int64_t most_elements);
// The number of elements in the graph's largest value.
int64_t LargestValue(const ir::Graph& graph);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_TRIAL_H_
