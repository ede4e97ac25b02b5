#include "engine/semantics/analyses.h"

#include <gtest/gtest.h>

#include "tests/support/fixtures.h"

namespace regraft::semantics {
namespace {

constexpr const char* kRaise = R"(
op: Raise
inputs: {x: int32, by: int32}
outputs: {y: like x}
compute: y[n, c] = wrap<int32>(x[n, c] + by[c])
bounds: |
  require min(values(by)) >= 0, "It must not lower."
  [tensor<int64>(c < by.size) { broadcast_at(side, [0, c]) + by[c] } for side in bounds(x)]
---
op: Nibble
inputs: {x: int32}
outputs: {y: like x}
compute: y[i...] = x[i...] & 15
bounds: "[0, 15]"
)";

ir::Tensor Row(ir::DType dtype, const std::vector<int64_t>& elements) {
  return ir::Tensor::FromIntegers(ir::TensorType::Fixed(dtype, {1, std::ssize(elements)}),
                                  elements);
}

class AnalysesTest : public testing::Test {
 protected:
  const ir::Value& Result(const std::string& by, const std::string& code) {
    graph_ = bench_.Build(
        R"({x: "int32[3,2]", other: "int32[2]", by: "const int32[2] = )" + by + "\"}", code);
    return *graph_.outputs()[0].value;
  }

  const ir::Value& Source() const { return *graph_.inputs()[0].value; }

 private:
  fixtures::Workbench bench_{kRaise};
  ir::Graph graph_;
};

TEST_F(AnalysesTest, BoundsFollowTheOperators) {
  const ir::Bounds& bounds = BoundsOf(Result("[1, 100]", "Raise(Raise(Nibble(x), by), by)"));
  EXPECT_EQ(bounds.low, Row(ir::kInt64, {2, 200}));
  EXPECT_EQ(bounds.high, Row(ir::kInt64, {17, 215}));
}

TEST_F(AnalysesTest, BoundsThatRefuseLeaveTheRangeOfTheDType) {
  const ir::Bounds& bounds = BoundsOf(Result("[-1, 0]", "Raise(Nibble(x), by)"));
  EXPECT_EQ(bounds.low, Row(ir::kInt64, {INT32_MIN}));
  EXPECT_EQ(bounds.high, Row(ir::kInt64, {INT32_MAX}));
}

TEST_F(AnalysesTest, FloatsHaveNoBounds) {
  EXPECT_THROW(BoundsOf(Result("[0, 0]", "Cast(x, to=float32)")), Refusal);
}

TEST_F(AnalysesTest, EvaluatesOnASampleOfAnotherShape) {
  const ir::Value& result = Result("[1, 100]", "Raise(Nibble(x), by)");
  EXPECT_EQ(EvaluateFrom(result, Source(), Row(ir::kInt32, {18, 3})), Row(ir::kInt32, {3, 103}));
}

TEST_F(AnalysesTest, RefusesToEvaluateWhatHasAnotherSource) {
  const ir::Value& result = Result("[0, 0]", "Raise(x, other)");
  EXPECT_THROW(EvaluateFrom(result, Source(), Row(ir::kInt32, {1, 2})), Refusal);
}

}  // namespace
}  // namespace regraft::semantics
