#include "engine/rewrite/placement.h"

#include <gmock/gmock.h>

#include "engine/base/text.h"
#include "tests/support/fixtures.h"

namespace regraft::rewrite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr const char* kDefinitions = R"(target: island
backend: c
phases: [simplify, legalize]
accepts: [Add, Mul]
sets: {ranks: [1, 2]}
constraints:
  - for: [Mul]
    require: node.outputs[0].rank in ranks
    because: The rank must be one of {ranks}.
  - for: [Sub]
    require: node.outputs[0].size != 7
    because: It must not have seven elements.
---
target: small
extends: island
fallback: c
---
rule: sub-as-add
phase: legalize
targets: [island]
match: Sub(a, b)
rewrite: Add(a, Mul(b, -1))
---
rule: drop-relu
phase: legalize
targets: [island]
match: Mul(Relu(a), b)
rewrite: Mul(a, b)
---
rule: abs-of-short-rows
phase: legalize
targets: [island]
match: Abs(x)
where:
  - {require: x.rank < 3, because: It must be a row or a matrix.}
  - {require: x.size < 8, because: It must be short.}
rewrite: Mul(x, x)
---
rule: abs-of-scalars
phase: legalize
priority: 1
targets: [island]
match: Abs(x)
where: [{require: x.rank == 0, because: It must be a scalar.}]
rewrite: x
---
op: Distance
inputs: {x: float}
outputs: {y: like x}
expand: Abs(x)
---
op: Double
inputs: {x: float}
outputs: {y: like x}
expand: Add(x, x)
---
op: RowSquare
inputs: {x: float}
outputs: {y: like x}
compute: |
  require x.rank == 1, "It squares only rows."
  y[i...] = x[i...] * x[i...]
---
op: RowPower
inputs: {x: float}
outputs: {y: like x}
expand: RowSquare(RowSquare(x))
---
op: Squared
inputs: {x: float}
outputs: {y: like x}
compute: y[i...] = x[i...] * x[i...]
---
op: Amplify
inputs: {x: float, gain: like x}
outputs: {y: like x}
compute: |
  require gain[0] > 0, "The gain must be positive."
  y[i...] = x[i...] * gain[0]
---
rule: amplify-as-product
phase: simplify
match: Amplify(x, const gain)
rewrite: Mul(x, gain)
---
rule: squared-as-row-square
phase: simplify
targets: [island]
match: Squared(x)
rewrite: RowSquare(x)
---
rule: row-square-as-product
phase: legalize
targets: [island]
match: RowSquare(x)
rewrite: Mul(x, x)
---
rule: root-of-row-square
phase: simplify
targets: [island]
match: Sqrt(RowSquare(x))
rewrite: Abs(x)
)";

class PlacementTest : public ::testing::Test {
 protected:
  std::string Place(const std::string& shape, const std::string& code,
                    const std::string& target = "small") {
    graph_ = bench_.Build("{x: 'float32" + shape + "'}", code);
    bench_.Lower(graph_, target);
    return Join(graph_.Nodes(), " ", [](const ir::Node* node) {
      return node->op_name() + "@" + node->placement->target;
    });
  }
  const ir::Graph& graph() const { return graph_; }

 private:
  fixtures::Workbench bench_{kDefinitions};
  ir::Graph graph_;
};

TEST_F(PlacementTest, KeepsAResultThatTheTargetAccepts) {
  EXPECT_EQ(Place("[2]", "Sub(x, x)"), "Mul@small Add@small");
  EXPECT_EQ(Place("[2]", "Double(x)"), "Add@small");
}

TEST_F(PlacementTest, GivesTheUntouchedNodeToTheFallback) {
  EXPECT_EQ(Place("[2,1,1]", "Sub(x, x)"), "Sub@c");
  EXPECT_THAT(graph().Nodes()[0]->placement->reason,
              AllOf(HasSubstr("The rank must be one of [1, 2]."), HasSubstr("rank is 3")));
}

TEST_F(PlacementTest, LowersNoNodeThatBreaksAConstraintOnItsOperator) {
  EXPECT_EQ(Place("[7]", "Sub(x, x)"), "Sub@c");
  EXPECT_THAT(graph().Nodes()[0]->placement->reason, HasSubstr("must not have seven elements"));
}

TEST_F(PlacementTest, GivesTheGuardOfTheRuleThatCameNearest) {
  for (const char* code : {"Abs(x)", "Distance(x)"}) {
    EXPECT_EQ(Place("[9]", code), "Abs@c");
    EXPECT_EQ(graph().Nodes()[0]->placement->reason, "It must be short. (x.size is 9)");
  }
}

TEST_F(PlacementTest, FusesOnlyWithinOneTarget) {
  EXPECT_EQ(Place("[2]", "Mul(Relu(x), x)"), "Relu@c Mul@small");
}

TEST_F(PlacementTest, LetsNoRuleTakeANodeThatItsOperatorRefuses) {
  EXPECT_EQ(Place("[2]", "Squared(x)"), "Mul@small");
  EXPECT_EQ(Place("[2]", "RowPower(x)"), "Mul@small Mul@small");
  EXPECT_EQ(Place("[2]", "Sqrt(RowSquare(x))"), "Mul@small");

  EXPECT_EQ(Place("[2,2]", "RowSquare(x)"), "RowSquare@");
  EXPECT_EQ(Place("[2,2]", "Squared(x)"), "RowSquare@");
  EXPECT_EQ(Place("[2,2]", "RowPower(x)"), "RowPower@");
  EXPECT_EQ(Place("[2,2]", "Sqrt(RowSquare(x))"), "RowSquare@ Sqrt@c");
  EXPECT_THAT(fixtures::ErrorOf([&] { RequireAllPlaced(graph()); }),
              HasSubstr("It squares only rows."));
}

TEST_F(PlacementTest, ScreensANodeWithTheConstantsThatFoldingGaveIt) {
  EXPECT_EQ(Place("[2]", "Amplify(x, Abs(tensor<float32>([-1.0])))"), "Mul@small");
  EXPECT_EQ(Place("[2]", "Amplify(x, Neg(tensor<float32>([1.0])))"), "Amplify@");
  EXPECT_EQ(Place("[2]",
                  "Add(Amplify(x, tensor<float32>([-1.0])), "
                  "Amplify(x, Neg(tensor<float32>([1.0]))))"),
            "Amplify@ Add@small");
}

TEST_F(PlacementTest, ListsEveryNodeThatNoTargetTakes) {
  EXPECT_EQ(Place("[2]", "Div(Add(Relu(x), x), x)", "island"), "Relu@ Add@island Div@");
  EXPECT_THAT(fixtures::ErrorOf([&] { RequireAllPlaced(graph()); }),
              AllOf(HasSubstr("Relu at 'n1': island has no Relu."), HasSubstr("Div at 'n3'")));
}

}  // namespace
}  // namespace regraft::rewrite
