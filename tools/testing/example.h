// A rule's test in a form that can be edited, built again and printed.

#ifndef REGRAFT_TOOLS_TESTING_EXAMPLE_H_
#define REGRAFT_TOOLS_TESTING_EXAMPLE_H_

#include <optional>
#include <string>
#include <vector>

#include "tools/testing/test_graph.h"

namespace regraft::testing {

struct Example {
  struct Leaf {
    std::string name;
    ir::Tensor data;
    bool is_const = false;
    // The shape of `data`, except that dimensions may be open.
    std::vector<ir::Dim> shape;
    // Whether the test lists the elements, which then probably matter to the rule.
    bool is_listed = true;
    std::optional<std::pair<double, double>> bounds;

    // Crops or repeats the elements, and the scales with them.
    void Resize(const std::vector<int64_t>& sizes);
    void Fill(const std::vector<double>& elements);
    std::vector<double> Elements() const;
  };

  // A leaf, or an output of a call.
  struct Operand {
    size_t index = 0;
    std::optional<size_t> output;

    bool operator==(const Operand&) const = default;
  };

  struct Call {
    const rules::Operator* op = nullptr;
    std::vector<std::optional<Operand>> operands;
    // Absent where the default applies.
    std::vector<ir::Attribute> attributes;
    std::optional<ir::QuantPtr> quant;
    // As they were in the test: all attributes, and the type of the first output.
    std::vector<ir::Attribute> first_attributes;
    ir::TensorType first_type;
  };

  std::vector<Leaf> leaves;
  // Producers first.
  std::vector<Call> calls;
  std::vector<Operand> outputs;

  static Example Of(const rules::TestCase& test);

  // Throws an Error if an operator does not take its operands.
  TestGraph Build() const;
  // Gives each open dimension the size that it has in the data.
  void Close();
  // The distinct sizes of the leaves' dimensions, in rising order.
  std::vector<int64_t> Sizes() const;
  // Gives every dimension of one size another, so that shapes which agreed still do.
  void ReplaceSize(int64_t from, int64_t to);

  // As an item of a rule's `tests`.
  std::string Text() const;
};

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_EXAMPLE_H_
