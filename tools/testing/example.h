// A rule's test in a form that can be edited, built again and printed.

#ifndef REGRAFT_TOOLS_TESTING_EXAMPLE_H_
#define REGRAFT_TOOLS_TESTING_EXAMPLE_H_

#include <optional>
#include <string>
#include <vector>

#include "tools/testing/samples.h"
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

    // Crops or repeats the elements, and the scales with them. Cropping keeps the first elements,
    // unless `keeps_last`.
    void Resize(const std::vector<int64_t>& sizes, bool keeps_last = false);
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

    // As it is stated, or else as it was in the test.
    const ir::Attribute& AttributeAt(size_t k) const {
      return std::holds_alternative<std::monostate>(attributes[k]) ? first_attributes[k]
                                                                   : attributes[k];
    }
  };

  std::vector<Leaf> leaves;
  // Producers first.
  std::vector<Call> calls;
  std::vector<Operand> outputs;

  static Example Of(const rules::TestCase& test);
  static Example Of(const TestGraph& built);

  // Throws an Error if an operator does not take its operands.
  TestGraph Build() const;
  // Gives each open dimension the size that it has in the data.
  void Close();
  // The distinct sizes of the leaves' dimensions, in rising order.
  std::vector<int64_t> Sizes() const;
  // Gives every dimension of one size another, so that shapes which agreed still do.
  void ReplaceSize(int64_t from, int64_t to, bool keeps_last = false);
  // Gives new random elements to the leaves that the test does not list.
  void Resample(Random& random);
  // The leaves that are the inputs of the built graph.
  std::vector<size_t> Inputs() const;
  Example WithInputs(const std::vector<ir::Tensor>& inputs) const;
  bool operator==(const Example& other) const;

  // As an item of a rule's `tests`. It leaves out elements that would fill pages.
  std::string Text() const;
};

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_EXAMPLE_H_
