#include "tools/testing/operator_tests.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "backends/backend.h"
#include "engine/base/text.h"
#include "engine/lang/arithmetic.h"
#include "engine/lang/tensors.h"
#include "engine/rewrite/lowering.h"
#include "engine/rules/setting_value.h"
#include "engine/semantics/execution.h"
#include "engine/semantics/inference.h"
#include "tools/testing/false_claims.h"
#include "tools/testing/samples.h"
#include "tools/testing/test_graph.h"

namespace regraft::testing {
namespace {

void CheckOutputs(const rules::TestCase& test, const std::vector<std::string>& names,
                  const std::vector<ir::Tensor>& outputs) {
  for (size_t k = 0; k < outputs.size(); ++k) {
    const rules::Expectation& expected = test.expected[k];
    const ir::TensorType type = expected.type.value_or(outputs[k].type());
    const std::string name = absl::StrCat("`", names[k], "`");
    if (std::ssize(expected.elements) != type.ElementCount()) {
      throw Error(absl::StrCat(name, " is ", outputs[k].ToString(), ", but the test lists ",
                               Counted(std::ssize(expected.elements), "value"), "."));
    }
    lang::Stage stage;
    const ir::Tensor want =
        lang::TensorFromList(stage, type.dtype, expected.elements).WithType(type);
    if (const std::optional<std::string> mismatch = Mismatch(outputs[k], want, test.tolerance)) {
      throw Error(absl::StrCat("in ", name, ", ", *mismatch, "."));
    }
  }
}

void ExpectRefusal(const rules::Operator& op, const rules::TestCase& test,
                   const std::string& wanted) {
  try {
    const TestGraph built = BuildTestGraph(op, test);
    semantics::Execute(built.Closed(), built.inputs);
  } catch (const Refusal& refusal) {
    if (absl::StrContains(refusal.what(), wanted)) return;
    throw Error(absl::StrCat("it is refused, but not with \"", wanted, "\": ", refusal.what()));
  }
  throw Error("it is not refused.");
}

// A target with limits on floats may place each node, and still have no design for the graph.
bool IsBeyondTarget(const backends::Job& job) {
  if (!rules::SettingOf(job.target, "float_limits").is_given()) return false;
  try {
    backends::BackendOf(job.target).Compile(job);
  } catch (const Error& error) {
    return error.diagnostic().code == "beyond-target";
  }
  return false;
}

}  // namespace

TargetRuns StartOperatorTest(const rules::Library& library, const rules::Operator& op,
                             const rules::TestCase& test,
                             const std::vector<const rules::Target*>& targets) {
  if (test.refused) {
    ExpectRefusal(op, test, *test.refused);
    return {};
  }
  const TestGraph built = BuildTestGraph(op, test);
  const ir::Graph graph = built.Closed();
  const auto judge = [test, names = NamesOf(graph.outputs())](const std::vector<ir::Tensor>& got) {
    CheckOutputs(test, names, got);
  };
  const std::vector<ir::Tensor> outputs = semantics::Execute(graph, built.inputs);
  judge(outputs);
  if (const std::vector<Diagnostic> claims = FalseClaims(op, test); !claims.empty())
    throw Error(claims[0].where, claims[0].code, claims[0].message, claims[0].fix);

  TargetRuns runs;
  for (const rules::Target* target : targets) {
    ir::Graph lowered = graph.Clone();
    const rewrite::Options options{
        .objector = backends::BackendOf(*target).Objector({lowered, *target, {}, &library})};
    WithContext([&] { return "on " + target->name; },
                [&] { rewrite::Lower(lowered, library, *target, options); });
    if (!IsAllPlaced(lowered) || IsBeyondTarget({lowered, *target, {}, &library})) continue;
    runs.push_back({target, std::move(lowered), built.inputs, judge, nullptr, &library});
  }
  return runs;
}

}  // namespace regraft::testing
