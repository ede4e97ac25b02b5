#include "tools/testing/trial.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/rewrite/driver.h"
#include "engine/rewrite/lowering.h"
#include "engine/semantics/execution.h"
#include "tools/testing/samples.h"

namespace regraft::testing {
namespace {

using rewrite::Event;

// What a variant gives without the rule.
struct Truth {
  std::vector<ir::Tensor> outputs;
  // The largest float on the way, whose rounding error stays even if the number cancels.
  double peak = 1;
};

bool HasLostPrecision(double number) {
  return !std::isfinite(number) ||
         (number != 0 && std::abs(number) < std::numeric_limits<float>::min());
}

std::optional<Truth> TruthOf(const ir::Graph& graph, const std::vector<ir::Tensor>& inputs) {
  Truth truth;
  bool is_sound = true;
  const auto observe = [&](const ir::Value&, const ir::Tensor& tensor) {
    truth.peak = std::max(truth.peak, Peak(tensor));
    for (int64_t k = 0; tensor.dtype().is_float() && k < tensor.size(); ++k)
      is_sound = is_sound && !HasLostPrecision(tensor.NumberAt(k));
  };
  try {
    truth.outputs = semantics::Execute(graph, inputs, observe);
  } catch (const Error&) {
    return std::nullopt;
  }
  return is_sound ? std::optional(truth) : std::nullopt;
}

// How far an output moves when each float that goes in is off by a few roundings. Where sums cancel
// or a result is on the edge of a step, a true rule moves it as far.
double Sensitivity(const Example& example, size_t output, const ir::Tensor& exact) {
  constexpr int kTrials = 12;
  Random random(output);
  double farthest = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    Example nudged = example;
    for (Example::Leaf& leaf : nudged.leaves) {
      if (!leaf.data.dtype().is_float()) continue;
      const double nudge = std::ldexp(1.0, leaf.data.dtype() == ir::kFloat16 ? -10 : -21);
      std::vector<double> elements = leaf.Elements();
      for (double& element : elements) element *= random() % 2 == 0 ? 1 + nudge : 1 - nudge;
      leaf.Fill(elements);
    }
    try {
      const TestGraph built = nudged.Build();
      const ir::Tensor moved = semantics::Execute(built.Closed(), built.inputs)[output];
      farthest = std::max(farthest, LargestError(moved, exact));
    } catch (const Error&) {
      // An operator wants one of these floats to be exact.
      return farthest;
    }
  }
  return farthest;
}

void Judge(const std::vector<ir::Tensor>& outputs, const Truth& truth, const Example& variant,
           double tolerance) {
  constexpr double kMargin = 4;
  for (size_t k = 0; k < outputs.size(); ++k) {
    const ir::Tensor& want = truth.outputs[k];
    double allowed = tolerance * (want.dtype().is_float() ? truth.peak : 1);
    if (!Excess(outputs[k], want, allowed)) continue;
    if (tolerance > 0) allowed += kMargin * Sensitivity(variant, k, want);
    if (const std::optional<std::string> excess = Excess(outputs[k], want, allowed))
      throw Error(absl::StrCat("the rule changes output ", k, ": ", *excess, "."));
  }
}

}  // namespace

std::string Attempts::Reasons() const {
  return reasons.empty() ? "the graph has no operator at the root of its pattern."
                         : absl::StrJoin(reasons, " ");
}

Attempts Apply(const Subject& subject, ir::Graph& graph) {
  const rules::Rule& rule = subject.rule;
  Attempts attempts;
  int committed = 0;
  const auto listen = [&](const Event& event) {
    if (event.kind == Event::Kind::kTrying || event.kind == Event::Kind::kPlaced)
      committed = attempts.firings;
    if (event.kind == Event::Kind::kFired && event.rule == rule.name) {
      attempts.ways.resize(attempts.firings++);
      attempts.ways.push_back(event.way);
    }
    const bool is_undone = event.kind == Event::Kind::kRejected &&
                           std::exchange(attempts.firings, committed) > committed;
    const bool is_refused = event.kind == Event::Kind::kRefused && event.rule == rule.name;
    if ((is_undone || is_refused) && std::ranges::count(attempts.reasons, event.reason) == 0) {
      attempts.reasons.push_back(event.reason);
    }
  };
  const rewrite::Options options{.listener = listen, .only_rule = &rule};
  if (rule.phase == rules::Phase::kSimplify) {
    rewrite::Session session(subject.library, options);
    rewrite::RewriteToFixpoint(graph, session, {rule.phase, &subject.target});
  } else {
    rewrite::Lower(graph, subject.library, subject.target, options);
  }
  attempts.ways.resize(attempts.firings);
  return attempts;
}

std::optional<TargetRun> TryVariant(const Subject& subject, const Example& variant,
                                    int64_t most_elements) {
  TestGraph built;
  ir::Graph before;
  try {
    built = variant.Build();
    before = built.Closed();
  } catch (const Error&) {
    return std::nullopt;
  }
  if (LargestValue(before) > most_elements) return std::nullopt;
  try {
    if (Apply(subject, built.graph).firings == 0) return std::nullopt;
  } catch (const Error&) {
    if (TruthOf(before, built.inputs)) throw;
    return std::nullopt;
  }
  const std::optional<Truth> truth = TruthOf(before, built.inputs);
  if (!truth || (subject.rule.kernel && !IsAllPlaced(built.graph))) return std::nullopt;
  const auto judge = [truth = *truth, variant,
                      tolerance = subject.rule.tolerance](const std::vector<ir::Tensor>& outputs) {
    Judge(outputs, truth, variant, tolerance);
  };
  return TargetRun{&subject.target, built.Closed(), built.inputs, judge, nullptr, &subject.library};
}

int64_t LargestValue(const ir::Graph& graph) {
  int64_t largest = 0;
  for (const ir::Node* node : graph.Nodes()) {
    for (const std::vector<ir::Value*>* values : {&node->inputs, &node->outputs}) {
      for (const ir::Value* value : *values) {
        if (value != nullptr) largest = std::max(largest, value->type.ElementCount());
      }
    }
  }
  return largest;
}

}  // namespace regraft::testing
