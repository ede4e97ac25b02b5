// The interpreter and the printed C must agree, and the C must be free of warnings and of undefined
// behaviour.

#include <gtest/gtest.h>

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "backends/backend.h"
#include "engine/semantics/execution.h"
#include "tests/support/fixtures.h"

namespace regraft::backends {
namespace {

constexpr const char* kStrictTarget = R"(target: strict
extends: c
settings:
  compiler: [cc, -O1, -Wall, -Wextra, -Werror, "-fsanitize=address,undefined,float-cast-overflow", -fno-sanitize-recover=all]
---
)";

std::vector<ir::Tensor> RunBothWays(const fixtures::Workbench& bench, ir::Graph& graph,
                                    const std::vector<ir::Tensor>& inputs) {
  std::vector<ir::Tensor> want = semantics::Execute(graph, inputs);
  bench.Lower(graph, "strict");
  const rules::Target& target = bench.library().GetTarget("strict");
  const std::vector<ir::Tensor> got = BackendOf(target).Run({graph, target}, inputs).outputs;
  for (size_t k = 0; k < want.size(); ++k) {
    EXPECT_EQ(got[k].type(), want[k].type());
    for (int64_t i = 0; i < want[k].size() && got[k].type() == want[k].type(); ++i) {
      EXPECT_EQ(got[k].ElementText(i), want[k].ElementText(i))
          << "element " << i << " of output " << k;
    }
  }
  return want;
}

std::string RandomInteger(std::mt19937& random, int depth) {
  const auto pick = [&](const std::vector<const char*>& choices) {
    return choices[random() % choices.size()];
  };
  if (depth == 0) {
    return pick({"a[i]", "b[i]", "c[i]", "d[i]", "e[i]", "(c[i] - 2147483647)",
                 "(a[i] * 4294967296)", "(i - 3)"});
  }
  const char* form = pick({"($0 + $1)",
                           "($0 - $1)",
                           "($0 * $1)",
                           "($0 / ($1 | 1))",
                           "($0 % ($1 | 1))",
                           "($0 << ($1 & 63))",
                           "($0 >> ($1 & 63))",
                           "($0 << ($1 & 7))",
                           "($0 & $1)",
                           "($0 ^ $1)",
                           "min($0, $1)",
                           "max($0, $1)",
                           "(-$0)",
                           "abs($0)",
                           "(~$0)",
                           "bit_length($0)",
                           "wrap<int32>($0)",
                           "wrap<uint32>($0)",
                           "wrap<int5>($0)",
                           "wrap<uint40>($0)",
                           "saturate<int16>($0)",
                           "($0 < $1 ? $1 : 3)",
                           "int($0 == $1 or not $1 > 0)",
                           "wrap<int64>(wrap<uint64>($0) / (wrap<uint64>($1) | 1))",
                           "saturate<int32>(float32($0) * 0.75)",
                           "saturate<int64>(float64($0) * $1)",
                           "saturate<uint8>(float16($0 % 70001) / 3)"});
  const std::string left = RandomInteger(random, depth - 1);
  return absl::Substitute(form, left, RandomInteger(random, static_cast<int>(random() % depth)));
}

ir::Tensor Extremes(const ir::TensorType& type, std::mt19937& random) {
  const int64_t lowest = type.dtype.Lowest();
  const int64_t highest = type.dtype.Highest();
  const std::array<int64_t, 7> choices = {
      lowest, highest, lowest / 3, highest / 5, 0, 1, std::max<int64_t>(lowest, -1)};
  std::vector<int64_t> elements(type.ElementCount());
  for (int64_t& element : elements) element = choices[random() % choices.size()];
  return ir::Tensor::FromIntegers(type, elements);
}

TEST(LoopPrinter, AgreesWithTheInterpreterOnRandomArithmetic) {
  constexpr int kExpressions = 300;
  std::mt19937 random(1);
  std::string op = absl::StrCat(R"(op: Mix
inputs: {a: int8, b: uint16, c: int32, d: uint32, e: int64}
outputs: {y: {dtype: int64, shape: [)",
                                kExpressions, ", a.size]}}\ncompute: |\n");
  for (int k = 0; k < kExpressions; ++k)
    absl::StrAppend(&op, "  y[", k, ", i] = ", RandomInteger(random, 3), "\n");
  const fixtures::Workbench bench(kStrictTarget + op);
  ir::Graph graph = bench.Build(
      "{a: 'int8[99]', b: 'uint16[99]', c: 'int32[99]', d: 'uint32[99]', e: 'int64[99]'}",
      "Mix(a, b, c, d, e)");
  std::vector<ir::Tensor> inputs;
  for (const ir::Port& input : graph.inputs())
    inputs.push_back(Extremes(input.value->type, random));
  RunBothWays(bench, graph, inputs);
}

TEST(LoopPrinter, PassesARunTimeCountThroughLaterNodes) {
  const fixtures::Workbench bench(absl::StrCat(kStrictTarget, R"(op: Positives
inputs: {x: float}
outputs: {y: {dtype: x.dtype, shape: "[at_most(x.size), 1]"}}
compute: |
  var count: int32 = 0
  for i < x.size {
    if x[i] > 0 { y[count, 0] = x[i]; count += 1 }
  }
  y.shape[0] = count)"));
  ir::Graph graph = bench.Build("{x: 'float32[5]', row: 'const float32[2] = [1, 10]'}",
                                "Reshape(Transpose(Mul(Positives(x), row)), shape=[-1])");
  const ir::Tensor x = ir::Tensor::FromReals(graph.inputs()[0].value->type, {-1, 2, 0, 3, -4});
  EXPECT_EQ(RunBothWays(bench, graph, {x}).at(0).ToString(), "float32[4] = [2, 3, 20, 30]");
}

TEST(LoopPrinter, CopiesAViewOfAConstantThatIsNotFolded) {
  const fixtures::Workbench bench(absl::StrCat(kStrictTarget, R"(op: First
inputs: {x: any, other: any}
outputs: {y: like x}
view: x)"));
  ir::Graph graph = bench.Build("{c: 'const int32[2] = [4, 5]', x: 'int32[2]'}", "First(c, x)");
  EXPECT_EQ(RunBothWays(bench, graph, fixtures::SeededInputs(graph)).at(0).ToString(),
            "int32[2] = [4, 5]");
}

TEST(LoopPrinter, RefusesAnIndexThatTheDataPutsOutOfRange) {
  const fixtures::Workbench bench(absl::StrCat(kStrictTarget, R"(op: Pick
inputs: {x: float, at: int32}
outputs: {y: {dtype: x.dtype, shape: []}}
compute: y[] = x[at[]])"));
  ir::Graph graph = bench.Build("{x: 'float32[5]', at: 'int32[]'}", "Pick(x, at)");
  std::vector<ir::Tensor> inputs = fixtures::SeededInputs(graph);
  inputs[1] = ir::Tensor::FromIntegers(inputs[1].type(), {5});
  EXPECT_THROW(semantics::Execute(graph, inputs), Refusal);
  bench.Lower(graph, "strict");
  const rules::Target& target = bench.library().GetTarget("strict");
  EXPECT_THROW(BackendOf(target).Run({graph, target}, inputs), Refusal);
}

}  // namespace
}  // namespace regraft::backends
