#include "backends/rtl/unfolded/matrix.h"

#include <algorithm>
#include <map>
#include <utility>

#include "backends/rtl/unfolded/sum_tree.h"

namespace regraft::backends::rtl {
namespace {

using loops::Range;

// A row is made from nothing, or from `sign` times an earlier one that is much like it.
struct Origin {
  size_t row = 0;
  size_t base = 0;
  int sign = 0;
};

// A spanning tree of the rows, by Prim's method. The distance is the digits of a difference.
std::vector<Origin> NearestRows(const Matrix& matrix) {
  // Each step from a base delays a row by a level, and adds a wide term to it.
  constexpr int kLongestChain = 2;
  constexpr int64_t kDigitsOfABase = 3;
  struct Candidate {
    Origin origin;
    int64_t digits = 0;
    int chain = 0;
  };
  const auto digits_of = [&](Origin origin) {
    int64_t digits = origin.sign == 0 ? 0 : kDigitsOfABase;
    for (size_t k = 0; k < matrix[origin.row].size(); ++k)
      digits += SignedDigits(matrix[origin.row][k] - origin.sign * matrix[origin.base][k]);
    return digits;
  };
  std::vector<Candidate> open;
  open.reserve(matrix.size());
  for (size_t row = 0; row < matrix.size(); ++row) open.push_back({{row}, digits_of({row})});
  std::vector<Origin> origins;
  while (!open.empty()) {
    const auto nearest = std::ranges::min_element(open, {}, &Candidate::digits);
    const Candidate taken = *nearest;
    open.erase(nearest);
    origins.push_back(taken.origin);
    if (taken.chain == kLongestChain) continue;
    for (Candidate& candidate : open) {
      for (const int sign : {1, -1}) {
        const Origin origin{candidate.origin.row, taken.origin.row, sign};
        const int64_t digits = digits_of(origin);
        if (digits < candidate.digits) candidate = {origin, digits, taken.chain + 1};
      }
    }
  }
  return origins;
}

class Multiplier {
 public:
  Multiplier(Circuit& circuit, const std::vector<Number>& inputs, bool has_wide_luts)
      : circuit_(circuit), inputs_(inputs), has_wide_luts_(has_wide_luts), values_(inputs) {
    for (int k = 0; k < std::ssize(inputs); ++k) weights_.push_back({{k, 1}});
  }

  std::vector<Number> Build(const Matrix& matrix, const std::vector<Origin>& origins) && {
    Matrix rest = matrix;
    for (const auto& [row, base, sign] : origins) {
      for (size_t k = 0; k < inputs_.size(); ++k) rest[row][k] -= sign * matrix[base][k];
    }
    const Sharing sharing = Share(rest, inputs_, has_wide_luts_);
    for (const std::array<Term, 2>& pair : sharing.sums) AddShared(pair);

    std::vector<Number> results(matrix.size());
    for (const auto& [row, base, sign] : origins) {
      std::vector<Number> terms;
      for (const Term term : sharing.rows[row]) terms.push_back(NumberOf(term));
      if (sign != 0) terms.push_back(sign > 0 ? results[base] : Negated(results[base]));
      Range range = {0, 0};
      for (size_t k = 0; k < inputs_.size(); ++k) Widen(range, k, matrix[row][k]);
      results[row] = Sum(circuit_, std::move(terms), range, has_wide_luts_);
    }
    return results;
  }

 private:
  void Widen(Range& range, size_t input, int64_t weight) const {
    const auto [low, high] = inputs_[input].range;
    range.low += std::min(weight * low, weight * high);
    range.high += std::max(weight * low, weight * high);
  }

  Number NumberOf(Term term) const {
    const Number& value = values_[term.value];
    return Shifted(term.is_negative ? Negated(value) : value, term.shift);
  }

  // The range comes from the weights, since the two terms may have inputs in common.
  void AddShared(const std::array<Term, 2>& pair) {
    std::map<int, int64_t> weights;
    for (const Term term : pair) {
      for (const auto& [input, weight] : weights_[term.value])
        weights[input] += (term.is_negative ? -weight : weight) << term.shift;
    }
    Range range = {0, 0};
    for (const auto& [input, weight] : weights) Widen(range, input, weight);
    values_.push_back(Add(circuit_, NumberOf(pair[0]), NumberOf(pair[1]), range));
    weights_.push_back(std::move(weights));
  }

  Circuit& circuit_;
  const std::vector<Number>& inputs_;
  bool has_wide_luts_;
  std::vector<Number> values_;
  // For each value, what it has of each input.
  std::vector<std::map<int, int64_t>> weights_;
};

}  // namespace

std::vector<Number> Multiply(Circuit& circuit, Matrix matrix, const std::vector<Number>& inputs,
                             bool has_wide_luts) {
  std::vector<int64_t> constants(matrix.size());
  std::vector<Origin> plain;
  for (size_t row = 0; row < matrix.size(); ++row) {
    plain.push_back({row});
    for (size_t k = 0; k < inputs.size(); ++k) {
      if (inputs[k].bits.empty())
        constants[row] += std::exchange(matrix[row][k], 0) * inputs[k].offset;
    }
  }
  // Nothing needs the gates of the way that loses.
  const auto attempt = [&](const std::vector<Origin>& origins) {
    const size_t first = circuit.gates().size();
    std::vector<Number> results = Multiplier(circuit, inputs, has_wide_luts).Build(matrix, origins);
    int64_t luts = 0;
    for (size_t k = first; k < circuit.gates().size(); ++k) luts += circuit.gates()[k].luts;
    return std::pair(luts, std::move(results));
  };
  auto best = attempt(plain);
  if (const std::vector<Origin> origins = NearestRows(matrix);
      std::ranges::any_of(origins, &Origin::sign)) {
    auto other = attempt(origins);
    if (other.first < best.first) best = std::move(other);
  }
  std::ranges::transform(best.second, constants, best.second.begin(), Plus);
  return best.second;
}

}  // namespace regraft::backends::rtl
