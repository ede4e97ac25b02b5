#include <gtest/gtest.h>

#include "engine/base/error.h"
#include "tests/support/fixtures.h"

namespace regraft::semantics {
namespace {

constexpr const char* kOperators = R"(
op: Take
inputs: {x: float, count: int}
outputs: {y: {dtype: x.dtype, shape: "[count[0]]"}}
compute: y[i] = x[i]
---
op: Invert
inputs: {x: float}
where:
  - require: not x.is_const or all(values(x) > 0)
    because: A constant must be positive.
outputs: {y: like x}
compute: y[i...] = 1 / x[i...]
---
op: Pair
inputs: {a: float, b: float}
outputs: {y: {dtype: a.dtype, shape: "[a == b ? 1 : 2]"}}
compute: y[i] = a[0]
)";

// In each test, nodes with the same types and attributes must not get the same answer.
class TypeMemoTest : public testing::Test {
 protected:
  int64_t Size(const std::string& given, const std::string& code) const {
    return bench_.Build(given, code).outputs()[0].value->type.ElementCount();
  }

 private:
  const fixtures::Workbench bench_{kOperators};
};

TEST_F(TypeMemoTest, SeesTheElementsOfAConstant) {
  EXPECT_EQ(Size(R"({x: "float32[4]", n: "const int64[1] = [2]"})", "Take(x, n)"), 2);
  EXPECT_EQ(Size(R"({x: "float32[4]", n: "const int64[1] = [3]"})", "Take(x, n)"), 3);
}

TEST_F(TypeMemoTest, SeesWhetherAnInputIsConstant) {
  EXPECT_EQ(Size(R"({x: "float32[1]"})", "Invert(x)"), 1);
  EXPECT_EQ(Size(R"({x: "const float32[1] = [2]"})", "Invert(x)"), 1);
  EXPECT_THROW(Size(R"({x: "const float32[1] = [-2]"})", "Invert(x)"), Error);
}

TEST_F(TypeMemoTest, SeesWhetherTwoInputsAreOne) {
  EXPECT_EQ(Size(R"({a: "float32[1]", b: "float32[1]"})", "Pair(a, a)"), 1);
  EXPECT_EQ(Size(R"({a: "float32[1]", b: "float32[1]"})", "Pair(a, b)"), 2);
}

}  // namespace
}  // namespace regraft::semantics
