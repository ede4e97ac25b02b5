// The values at which a rule is likeliest to be wrong, and inputs that are made of them.

#ifndef REGRAFT_TOOLS_TESTING_EDGES_H_
#define REGRAFT_TOOLS_TESTING_EDGES_H_

#include <string>
#include <utility>
#include <vector>

#include "tools/testing/dice.h"
#include "tools/testing/example.h"

namespace regraft::testing {

// All the code in a definition, without its tests and its prose.
std::string CodeOf(const rules::Definition& definition);

std::vector<double> NumbersIn(const std::string& code);
// The numbers in a rule's `code`, and the finite ones in the example's attributes and small
// constants. It is never empty.
std::vector<double> Landmarks(const Example& example, const std::vector<double>& code);

bool HasQuant(const Example& example);

// The least and the greatest finite value to try in a leaf. No guard can see a run-time input, so
// there the test's bounds stand for what the rule assumes.
std::pair<double, double> Extremes(const Example& example, const Example::Leaf& leaf, bool is_wild);

// Makes inputs for an example's graph, in the order of Example::Inputs().
class InputMaker : Dice {
 public:
  // How many kinds of inputs AtEdges() makes. The likeliest to find something come first.
  static constexpr int kStyles = 8;

  // Only an exact rule gets NaN, infinities and the largest floats.
  InputMaker(const Example& example, std::vector<double> landmarks, bool is_exact, Random& random);

  std::vector<ir::Tensor> AtEdges(int style);

  // How many values its narrow inputs can hold together, up to 65,536. It is 0 if it has none.
  int64_t Combinations() const;
  // How many runs it takes to go through those, and the inputs of one of these runs.
  int64_t RunsToEnumerate() const;
  std::vector<ir::Tensor> Enumerated(int64_t run);

 private:
  struct Input {
    const Example::Leaf* leaf = nullptr;
    // For floats, and for integers.
    std::pair<double, double> reals;
    int64_t low = 0;
    int64_t high = 0;

    ir::DType dtype() const { return leaf->data.dtype(); }
    // How many values it can hold, or 0 if those are too many.
    int64_t count() const;
  };

  ir::Scalar Element(const Input& input, int style, bool is_first);
  ir::Scalar Held(const Input& input, double number) const;
  ir::Scalar End(const Input& input, bool is_high) const;
  ir::Scalar Spread(const Input& input);
  double EdgeFloat(const Input& input);
  double EdgeInteger(const Input& input);
  // The number of elements in the largest narrow input.
  int64_t Width() const;

  std::vector<Input> inputs_;
  std::vector<double> landmarks_;
  // Those of the results, between whose steps a float is rounded.
  std::vector<float> scales_;
  bool is_exact_;
  // What all inputs draw from, in the style that makes them equal here and there.
  std::vector<double> few_;
};

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_EDGES_H_
