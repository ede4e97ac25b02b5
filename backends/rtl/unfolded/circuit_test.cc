#include "backends/rtl/unfolded/circuit.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>

#include "backends/rtl/unfolded/cuts.h"
#include "backends/rtl/unfolded/matrix.h"
#include "backends/rtl/unfolded/staircase.h"
#include "gtest/gtest.h"

namespace regraft::backends::rtl {
namespace {

using loops::Range;
using Op = Gate::Op;
using Integers = std::vector<int64_t>;

class Bench {
 public:
  explicit Bench(int seed) : random_(seed) {}

  int64_t Draw(Range range) {
    return range.low + static_cast<int64_t>(random_() % (range.high - range.low + 1));
  }

  Number AddInput(ir::DType dtype, Range range) {
    dtypes_.push_back(dtype);
    const Bits code = circuit.Add({.width = dtype.bits, .constants = {std::ssize(dtypes_) - 1}});
    return FromElement(code, dtype, range);
  }

  // Works out each gate as circuit.h describes it.
  void Run(const Integers& inputs) {
    values_.clear();
    for (const Gate& gate : circuit.gates()) {
      Integers in;
      for (const Bits& operand : gate.operands) in.push_back(ValueOf(operand));
      values_.push_back(gate.op == Op::kInput ? Encoded(inputs, gate.constants[0])
                                              : Apply(gate, in));
    }
  }

  int64_t ValueOf(const Bits& bits) const {
    int64_t value = 0;
    for (size_t k = 0; k < bits.size(); ++k) {
      const bool is_set =
          !bits[k].is_constant() && (values_[bits[k].gate] >> bits[k].index & 1) != 0;
      value |= is_set != bits[k].is_inverted ? int64_t{1} << k : 0;
    }
    return value;
  }

  int64_t ValueOf(const Number& number) const { return number.offset + ValueOf(number.bits); }

  int64_t Adders() const { return std::ranges::count_if(circuit.gates(), &Gate::is_adder); }

  Circuit circuit;

 private:
  int64_t Encoded(const Integers& inputs, int64_t k) const {
    return dtypes_[k] == ir::kBipolar ? (inputs[k] + 1) / 2 : inputs[k];
  }

  static int64_t Apply(const Gate& gate, const Integers& in) {
    switch (gate.op) {
      case Op::kAdd:
        return in[0] + in[1];
      case Op::kSubtract:
        return in[0] - in[1];
      case Op::kParity:
        return in[0] ^ in[1] ^ in[2];
      case Op::kMajority:
        return (in[0] & in[1]) | (in[0] & in[2]) | (in[1] & in[2]);
      case Op::kAtLeast:
        return in[0] >= gate.constants[0] ? 1 : 0;
      case Op::kTable:
        return gate.constants[in[0]];
      default:
        return in[0] != 0 ? gate.constants[0] : in[1] != 0 ? gate.constants[1] : in[2];
    }
  }

  std::mt19937_64 random_;
  std::vector<ir::DType> dtypes_;
  Integers values_;
};

Matrix RandomMatrix(Bench& bench, int64_t rows, int64_t columns, int64_t most) {
  Matrix matrix(rows, Integers(columns));
  const int64_t zeros = bench.Draw({0, 3});
  for (Integers& row : matrix) {
    for (int64_t& weight : row) weight = bench.Draw({0, 3}) < zeros ? 0 : bench.Draw({-most, most});
  }
  return matrix;
}

std::vector<Number> Bytes(Bench& bench, int count) {
  std::vector<Number> inputs(count);
  for (Number& input : inputs) input = bench.AddInput(ir::kUInt8, {0, 255});
  return inputs;
}

TEST(UnfoldedTest, AGraphOfAddersGivesTheProduct) {
  for (int seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Bench bench(seed);
    const auto bits = static_cast<int>(bench.Draw({1, seed % 5 == 0 ? 28 : 6}));
    const ir::DType dtype = seed % 7 == 0 ? ir::kBipolar : ir::DType::Int(bits, seed % 3 == 0);
    std::vector<Range> ranges(bench.Draw({1, 40}), {dtype.Lowest(), dtype.Highest()});
    std::vector<Number> inputs;
    for (Range& range : ranges) {
      if (dtype != ir::kBipolar && bench.Draw({0, 3}) == 0) {
        range.low = bench.Draw(range);
        range.high = bench.Draw(range);
      }
      inputs.push_back(bench.AddInput(dtype, range));
    }
    Matrix matrix = RandomMatrix(bench, bench.Draw({1, 12}), std::ssize(inputs),
                                 int64_t{1} << bench.Draw({0, seed % 10 == 0 ? 22 : 7}));
    matrix.push_back(matrix[0]);
    for (int64_t& weight : matrix.back()) weight = bench.Draw({0, 9}) == 0 ? 1 : -weight;
    const std::vector<Number> results = Multiply(bench.circuit, matrix, inputs, seed % 4 != 0);
    const auto width = static_cast<int>(bench.Draw({1, 40}));
    std::vector<Bits> codes;
    codes.reserve(results.size());
    for (const Number& result : results) codes.push_back(CodeOf(bench.circuit, result, width));

    // The first trials take each row to both of its ends.
    for (size_t trial = 0; trial < 2 * matrix.size() + 20; ++trial) {
      Integers x;
      for (size_t k = 0; k < ranges.size(); ++k) {
        const bool is_extreme = trial < 2 * matrix.size();
        const bool is_high =
            is_extreme ? (matrix[trial / 2][k] > 0) == (trial % 2 == 0) : bench.Draw({0, 1}) == 1;
        const bool is_end = is_extreme || dtype == ir::kBipolar || trial % 2 == 0;
        x.push_back(!is_end ? bench.Draw(ranges[k]) : is_high ? ranges[k].high : ranges[k].low);
      }
      bench.Run(x);
      for (size_t row = 0; row < matrix.size(); ++row) {
        const int64_t sum = std::inner_product(x.begin(), x.end(), matrix[row].begin(), int64_t{0});
        ASSERT_EQ(bench.ValueOf(results[row]), sum);
        ASSERT_EQ(bench.ValueOf(codes[row]), sum & ((int64_t{1} << width) - 1));
        if (trial / 2 == row) {
          ASSERT_EQ(trial % 2 == 0 ? results[row].range.high : results[row].range.low, sum);
        }
      }
    }
  }
}

TEST(UnfoldedTest, ALargeMatrixIsSearchedInBands) {
  Bench bench(1);
  const std::vector<Number> inputs = Bytes(bench, 784);
  Matrix matrix(8, Integers(inputs.size()));
  for (Integers& row : matrix) std::ranges::generate(row, [&] { return bench.Draw({-128, 127}); });
  const std::vector<Number> results = Multiply(bench.circuit, matrix, inputs, true);
  Integers x(inputs.size());
  std::ranges::generate(x, [&] { return bench.Draw({0, 255}); });
  bench.Run(x);
  for (size_t row = 0; row < matrix.size(); ++row) {
    EXPECT_EQ(bench.ValueOf(results[row]),
              std::inner_product(x.begin(), x.end(), matrix[row].begin(), int64_t{0}));
  }
}

TEST(UnfoldedTest, RowsShareTheirSums) {
  Bench bench(0);
  // a + b, and then one more adder for each row but the last two.
  Multiply(bench.circuit, {{1, 1, 1}, {2, 2, -1}, {-4, -4, 1}, {8, 8, 0}, {0, 0, 0}},
           Bytes(bench, 3), false);
  EXPECT_EQ(bench.Adders(), 4);
}

TEST(UnfoldedTest, ARowIsMadeFromOneThatIsMuchLikeIt) {
  Bench bench(0);
  Matrix matrix(2, Integers(40));
  std::ranges::generate(matrix[0], [&] { return 4 * bench.Draw({-30, 30}) + 1; });
  std::ranges::transform(matrix[0], matrix[1].begin(), std::negate());
  ++matrix[1][5];
  const std::vector<Number> results = Multiply(bench.circuit, matrix, Bytes(bench, 40), true);
  const auto needed = [&](const std::vector<Bits>& wanted) {
    return std::ranges::count(LastReads(bench.circuit, wanted), false, &std::vector<int>::empty);
  };
  const int64_t both = needed({results[0].bits, results[1].bits});
  EXPECT_EQ(both, std::min(needed({results[0].bits}), needed({results[1].bits})) + 1);
}

void ExpectCounts(Bench& bench, Range range, const Integers& thresholds, int64_t lowest) {
  const Number x = bench.AddInput(ir::DType::Int(9, true), range);
  const Number level = Staircase(bench.circuit, x, thresholds, lowest);
  for (int64_t value = range.low; value <= range.high; ++value) {
    bench.Run({value});
    const int64_t count = std::ranges::upper_bound(thresholds, value) - thresholds.begin();
    ASSERT_EQ(bench.ValueOf(level), lowest + count) << value;
  }
}

TEST(UnfoldedTest, AStaircaseCountsItsThresholds) {
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Bench bench(seed);
    Integers thresholds(bench.Draw({1, seed % 2 == 0 ? 5 : 200}));
    std::ranges::generate(thresholds, [&] { return bench.Draw({-300, 300}); });
    std::ranges::sort(thresholds);
    const int64_t low = bench.Draw({-256, 100});
    ExpectCounts(bench, {low, bench.Draw({low, 255})}, thresholds, bench.Draw({-9, 9}));
  }
}

TEST(UnfoldedTest, EvenStepsAreAShiftWithExactTies) {
  for (int seed = 0; seed < 600; ++seed) {
    SCOPED_TRACE(seed);
    Bench bench(seed);
    const int64_t shift = bench.Draw({0, 5});
    const int64_t nudge = shift == 0 ? 0 : bench.Draw({-1, 1});
    Integers thresholds(bench.Draw({4, 40}));
    const int64_t start = bench.Draw({-300, 50});
    for (int64_t k = 0; k < std::ssize(thresholds); ++k)
      thresholds[k] = start + (k << shift) + k % 2 * nudge;
    ExpectCounts(bench, {bench.Draw({-256, 0}), bench.Draw({0, 255})}, thresholds,
                 bench.Draw({-20, 9}));
    EXPECT_EQ(std::ranges::count(bench.circuit.gates(), Op::kTable, &Gate::op), 0);
  }
}

TEST(UnfoldedTest, RegistersGoWhereTheyAreFewest) {
  Bench bench(0);
  // Four levels, of which each holds fewer bits than the one before.
  const Bits sum = Multiply(bench.circuit, {Integers(16, 1)}, Bytes(bench, 16), false)[0].bits;
  const auto cuts = [&](int64_t cycle, bool ends_in_registers) {
    return CutsOf(bench.circuit, {sum}, {.cycle = cycle, .level = 10}, ends_in_registers);
  };
  EXPECT_EQ(cuts(40, false), Cuts());
  EXPECT_EQ(cuts(40, true), Cuts({3}));
  EXPECT_EQ(cuts(39, false), Cuts({2}));
  EXPECT_EQ(cuts(20, false), Cuts({1}));
  EXPECT_EQ(cuts(1, false), Cuts({0, 1, 2}));
}

}  // namespace
}  // namespace regraft::backends::rtl
