#include "backends/rtl/unfolded/generators.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/str_cat.h"
#include "backends/rtl/unfolded/matrix.h"
#include "backends/rtl/unfolded/staircase.h"
#include "engine/base/text.h"

namespace regraft::backends::rtl {
namespace {

using loops::Range;

// It leaves a Number room for the sums on the way.
constexpr int kMostBits = 56;

// The arguments of a call: the input, the ranges of its elements, some constants, and the output.
class Call {
 public:
  explicit Call(const dataflow::Stage& stage)
      : stage_(stage), body_(std::get<dataflow::BlockBody>(stage.hardware->BodyOf(stage))) {
    Require(body_.ports.size() == 4 && body_.ports[0] == 0 && body_.ports[3] == 1,
            "have the form `name(x, ranges, constants, y)`");
    Require(std::ranges::all_of(stage.ports,
                                [](const dataflow::Port& port) { return !port.dtype.is_float(); }),
            "have streams of integers");
  }

  const std::string& name() const { return body_.kernel.function; }
  int64_t width(size_t port) const { return stage_.choice().widths[port]; }
  ir::DType dtype(size_t port) const { return stage_.ports[port].dtype; }

  void Require(bool holds, const std::string& what) const {
    if (!holds) throw dataflow::Fault(body_.rule, absl::StrCat("Its `call` must ", what, "."));
  }

  void RequireRoom(double size) const {
    Require(size <= std::ldexp(1.0, kMostBits),
            absl::StrCat("keep its numbers within ", kMostBits, " bits"));
  }

  // With a row for each element of a word at this port.
  Matrix Rows(size_t argument, size_t port, std::optional<int64_t> columns) const {
    const auto* tensor = std::get_if<ir::Tensor>(&body_.kernel.arguments[argument].constant);
    Require(tensor != nullptr && !tensor->dtype().is_float() && tensor->type().shape.size() == 2,
            "pass matrices of integers");
    const std::vector<int64_t> sizes = tensor->type().Sizes();
    Require(sizes[0] == width(port) && sizes[1] == columns.value_or(sizes[1]),
            absl::StrCat("pass a matrix of ", width(port), " x ", columns.value_or(sizes[1]),
                         " as argument ", argument + 1));
    Matrix rows(sizes[0]);
    for (int64_t k = 0; k < tensor->size(); ++k)
      rows[k / sizes[1]].push_back(tensor->At(k).integer);
    return rows;
  }

  int64_t Define(const std::string& key, Range range) const {
    for (const auto& [name, value] : body_.kernel.defines) {
      const auto* integer = std::get_if<int64_t>(&value);
      if (name == key && integer != nullptr && range.low <= *integer && *integer <= range.high)
        return *integer;
    }
    throw dataflow::Fault(body_.rule, absl::StrCat("Its `defines` must give ", key, ", from ",
                                                   range.low, " to ", range.high, "."));
  }

  Range RangeAt(size_t port) const { return {dtype(port).Lowest(), dtype(port).Highest()}; }

 private:
  const dataflow::Stage& stage_;
  dataflow::BlockBody body_;
};

double SizeOf(int64_t value) { return std::abs(static_cast<double>(value)); }
double SizeOf(Range range) { return std::max({SizeOf(range.low), SizeOf(range.high), 1.0}); }

using Word = std::vector<Number>;

Word MatrixProduct(Circuit& circuit, const Call& call, const Word& word, bool has_wide_luts) {
  Matrix weights = call.Rows(2, 1, call.width(0));
  for (const std::vector<int64_t>& row : weights) {
    double size = 0;
    for (size_t k = 0; k < word.size(); ++k) size += SizeOf(row[k]) * SizeOf(word[k].range);
    call.RequireRoom(size);
  }
  return Multiply(circuit, std::move(weights), word, has_wide_luts);
}

Word Staircases(Circuit& circuit, const Call& call, const Word& word, bool /*has_wide_luts*/) {
  const Matrix thresholds = call.Rows(2, 0, std::nullopt);
  const int64_t lowest = call.Define("LOWEST", call.RangeAt(1));
  call.RequireRoom(SizeOf(lowest));
  Word results;
  for (size_t k = 0; k < word.size(); ++k) {
    call.Require(std::ranges::is_sorted(thresholds[k]), "pass thresholds in ascending order");
    const bool is_bipolar = call.dtype(1) == ir::kBipolar;
    const Number level = Staircase(circuit, word[k], thresholds[k], is_bipolar ? 0 : lowest);
    results.push_back(is_bipolar ? Plus(Shifted(level, 1), -1) : level);
  }
  return results;
}

Word RoundedLines(Circuit& circuit, const Call& call, const Word& word, bool has_wide_luts) {
  const Matrix lines = call.Rows(2, 0, 2);
  const auto shift = static_cast<int>(call.Define("SHIFT", {0, kMostBits}));
  const bool is_to_even = call.Define("TO_EVEN", {0, 1}) != 0 && shift > 0;
  const int64_t low = call.Define("LOW", call.RangeAt(1));
  const int64_t high = call.Define("HIGH", {low, call.RangeAt(1).high});
  Word results;
  for (size_t k = 0; k < word.size(); ++k) {
    const int64_t multiplier = lines[k][0];
    const int64_t addend = lines[k][1];
    call.RequireRoom(SizeOf(multiplier) * SizeOf(word[k].range) + SizeOf(addend));
    results.push_back(
        Round(circuit, Multiply(circuit, {{multiplier}}, {word[k]}, has_wide_luts)[0],
              {shift, addend, is_to_even ? Rounding::Ties::kToEven : Rounding::Ties::kNone},
              {low, high}));
  }
  return results;
}

}  // namespace

std::vector<Number> ReadWord(Circuit& circuit, const dataflow::Stage& stage) {
  const Call call(stage);
  const ir::DType dtype = call.dtype(0);
  Word word;
  for (const std::vector<int64_t>& ends : call.Rows(1, 0, 2)) {
    const Range range = {std::max(ends[0], dtype.Lowest()), std::min(ends[1], dtype.Highest())};
    call.Require(range.low <= range.high, "pass ranges that are not empty");
    call.RequireRoom(SizeOf(range));
    const Bits code =
        circuit.Add({.width = dtype.bits, .constants = {std::ssize(word) * dtype.bits}});
    word.push_back(FromElement(code, dtype, range));
  }
  return word;
}

std::vector<Number> Generate(Circuit& circuit, const dataflow::Stage& stage,
                             const std::vector<Number>& word, bool has_wide_luts) {
  const std::map<std::string, decltype(&MatrixProduct)> generators = {
      {"matrix_product", MatrixProduct},
      {"rounded_lines", RoundedLines},
      {"staircases", Staircases}};
  const Call call(stage);
  const auto generator = generators.find(call.name());
  call.Require(
      generator != generators.end(),
      "name one of " + Join(generators, ", ", [](const auto& each) { return each.first; }));
  Word results = generator->second(circuit, call, word, has_wide_luts);
  call.Require(std::ssize(results) == call.width(1), "give as many elements as a word of `y` has");
  const Range range = call.RangeAt(1);
  for (Number& result : results) {
    if (result.range.Within(range)) continue;
    call.RequireRoom(SizeOf(range));
    result = FromElement(ElementOf(circuit, result, call.dtype(1)), call.dtype(1), range);
  }
  return results;
}

}  // namespace regraft::backends::rtl
