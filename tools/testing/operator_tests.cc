#include "tools/testing/operator_tests.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "backends/backend.h"
#include "engine/base/text.h"
#include "engine/lang/arithmetic.h"
#include "engine/lang/tensors.h"
#include "engine/rewrite/lowering.h"
#include "engine/semantics/execution.h"
#include "engine/semantics/inference.h"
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

// Changes the input outside each output row's window, which must leave that row as it is.
void CheckWindow(const ir::Graph& graph, const std::vector<ir::Tensor>& inputs,
                 const ir::Tensor& output) {
  const ir::Node& node = *graph.Nodes()[0];
  const auto port = std::ranges::find(
      graph.inputs(), node.inputs[rules::OperatorOf(node).window.value().input], &ir::Port::value);
  if (port == graph.inputs().end() || graph.outputs()[0].value != node.outputs[0]) return;
  const size_t which = port - graph.inputs().begin();
  const size_t axis = semantics::InputRows(node, 0).axis;
  const auto row_of = [&](const ir::Tensor& tensor, int64_t offset) {
    const std::vector<int64_t> sizes = tensor.type().Sizes();
    for (size_t inner = axis + 1; inner < sizes.size(); ++inner) offset /= sizes[inner];
    return offset % sizes.at(axis);
  };
  for (int64_t row = 0; row < output.type().shape.at(axis).size; ++row) {
    const semantics::RowRange rows = semantics::InputRows(node, row);
    std::string bytes = inputs[which].bytes();
    for (int64_t k = 0; k < std::ssize(bytes); ++k) {
      const int64_t at = row_of(inputs[which], k / inputs[which].dtype().bytes());
      if (at < rows.from || at >= rows.to) bytes[k] = 0x46;
    }
    std::vector<ir::Tensor> changed = inputs;
    changed[which] = {inputs[which].type(), bytes};
    const ir::Tensor again = semantics::Execute(graph, changed)[0];
    for (int64_t k = 0; k < output.size(); ++k) {
      if (row_of(output, k) != row || again.ElementText(k) == output.ElementText(k)) continue;
      throw Error(absl::StrCat("output row ", row, " depends on more than the input rows [",
                               rows.from, ", ", rows.to, ") that `window` gives."));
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
  if (op.window) CheckWindow(graph, built.inputs, outputs[0]);

  TargetRuns runs;
  for (const rules::Target* target : targets) {
    ir::Graph lowered = graph.Clone();
    const rewrite::Options options{
        .objector = backends::BackendOf(*target).Objector({lowered, *target, {}, &library})};
    WithContext([&] { return "on " + target->name; },
                [&] { rewrite::Lower(lowered, library, *target, options); });
    if (!IsAllPlaced(lowered)) continue;
    runs.push_back({target, std::move(lowered), built.inputs, judge, nullptr, &library});
  }
  return runs;
}

}  // namespace regraft::testing
