#include "backends/rtl/unfolded/sharing.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <queue>
#include <utility>

namespace regraft::backends::rtl {
namespace {

// The search compares each digit of a band with the others of its row. These bound that work.
constexpr int64_t kMostPairs = 20'000'000;
constexpr int64_t kLeastDigitsInARow = 48;
// Terms that are further apart than this are not paired.
constexpr int kFarthest = 15;
// Each term of a row's tree leads to a carry, besides its own bits.
constexpr double kBitsForATerm = 0.7;
// Keeps chains of shared sums short.
constexpr double kLutsForALevel = 0.3;

// Appends the canonical signed digits, of which no two are neighbours.
void AppendDigits(int64_t weight, int input, std::vector<Term>& terms) {
  for (int shift = 0; weight != 0; ++shift, weight >>= 1) {
    if (weight % 2 == 0) continue;
    const bool is_negative = (weight & 3) == 3;
    terms.push_back({input, shift, is_negative});
    weight += is_negative ? 1 : -1;
  }
}

// Where a value's bits lie. The end has a fraction, since a top bit that is seldom needed leaves
// room for the next addition.
struct Extent {
  double first = 0;
  double end = 0;

  double size() const { return end - first; }
  Extent Shifted(int places) const { return {first + places, end + places}; }
};

Extent SumOf(Extent a, Extent b) {
  const double steps = std::exp2(a.end) + std::exp2(b.end) - std::exp2(std::max(a.first, b.first));
  return {std::min(a.first, b.first), std::log2(steps)};
}

// Takes the pair with the greatest gain, again and again. A pair belongs to the later of its two
// values, so a value's best gain can only fall, and is worked out anew only when it leads the
// queue.
class Band {
 public:
  // The band has the columns from `first` up to `end`. Here its values are numbered from 0.
  Band(const Matrix& matrix, const std::vector<Number>& inputs, int first, int end,
       bool has_wide_luts)
      : first_(first),
        columns_(end - first),
        luts_for_a_bit_(has_wide_luts ? 0.75 : 1),
        rows_(matrix.size()) {
    for (int column = first; column < end; ++column) {
      const Number& input = inputs[column];
      const auto steps = static_cast<double>(input.range.high - input.range.low);
      Value value{
          {static_cast<double>(input.first()), std::log2(steps + std::exp2(input.first()))}};
      for (size_t row = 0; row < matrix.size(); ++row) {
        AppendDigits(matrix[row][column], column - first, rows_[row]);
        if (matrix[row][column] != 0) value.rows.push_back(row);
      }
      values_.push_back(std::move(value));
    }
  }

  void Search() {
    std::priority_queue<std::pair<double, int>> queue;
    for (int value = 0; value < columns_; ++value) queue.emplace(HUGE_VAL, value);
    while (!queue.empty()) {
      const int value = queue.top().second;
      queue.pop();
      const auto [gain, partner] = BestPartner(value);
      if (gain <= 0) continue;
      if (queue.empty() || gain >= queue.top().first) {
        Replace(value, partner);
        queue.emplace(HUGE_VAL, values_.size() - 1);
      }
      queue.emplace(gain, value);
    }
  }

  void AppendTo(Sharing& sharing, int inputs) const {
    const int earlier = inputs + static_cast<int>(sharing.sums.size());
    const auto renumbered = [&](Term term) {
      term.value += term.value < columns_ ? first_ : earlier - columns_;
      return term;
    };
    for (const auto& [a, b] : sums_) sharing.sums.push_back({renumbered(a), renumbered(b)});
    for (size_t row = 0; row < rows_.size(); ++row)
      std::ranges::transform(rows_[row], std::back_inserter(sharing.rows[row]), renumbered);
  }

 private:
  struct Value {
    Extent extent;
    // Those in which it has or has had a term.
    std::vector<size_t> rows;
    int level = 0;
  };

  static constexpr int kKinds = 2 * (2 * kFarthest + 1);

  // In LUTs. Each use spares a row's tree some bits, and the sum itself costs its overlap.
  double Gain(int value, Term partner, int uses) const {
    const Extent a = values_[value].extent;
    const Extent b = values_[partner.value].extent.Shifted(partner.shift);
    const double overlap = std::min(a.end, b.end) - std::max(a.first, b.first);
    const double spared = a.size() + b.size() - SumOf(a, b).size();
    const int level = std::max(values_[value].level, values_[partner.value].level);
    return uses * luts_for_a_bit_ * (spared + kBitsForATerm) - overlap - kLutsForALevel * level;
  }

  // The partner's shift and sign are relative to the value's.
  std::pair<double, Term> BestPartner(int value) {
    counts_.resize(values_.size() * kKinds);
    std::vector<int> seen;
    for (const size_t row : values_[value].rows) {
      for (const Term own : rows_[row]) {
        if (own.value != value) continue;
        for (const Term other : rows_[row]) {
          const int shift = other.shift - own.shift;
          if (other.value > value || (other.value == value && shift <= 0) ||
              std::abs(shift) > kFarthest)
            continue;
          const int key = other.value * kKinds + 2 * (shift + kFarthest) +
                          (own.is_negative != other.is_negative ? 1 : 0);
          if (counts_[key]++ == 0) seen.push_back(key);
        }
      }
    }
    std::pair<double, Term> best;
    for (const int key : seen) {
      const int uses = std::exchange(counts_[key], 0);
      if (uses < 2) continue;
      const Term partner{key / kKinds, key % kKinds / 2 - kFarthest, key % 2 != 0};
      const double gain = Gain(value, partner, uses);
      if (gain > best.first) best = {gain, partner};
    }
    return best;
  }

  void Replace(int value, Term partner) {
    const int lift = std::max(-partner.shift, 0);
    const int sum = static_cast<int>(values_.size());
    Value made{SumOf(values_[value].extent.Shifted(lift),
                     values_[partner.value].extent.Shifted(partner.shift + lift))};
    made.level = 1 + std::max(values_[value].level, values_[partner.value].level);
    sums_.push_back(
        {Term{value, lift}, Term{partner.value, partner.shift + lift, partner.is_negative}});
    for (const size_t row : values_[value].rows) {
      std::vector<Term>& terms = rows_[row];
      for (Term& own : terms) {
        if (own.value != value) continue;
        const auto other = std::ranges::find(terms, Term{partner.value, own.shift + partner.shift,
                                                         own.is_negative != partner.is_negative});
        if (other == terms.end()) continue;
        own = {sum, own.shift - lift, own.is_negative};
        other->value = -1;
      }
      if (std::erase_if(terms, [](Term term) { return term.value < 0; }) > 0)
        made.rows.push_back(row);
    }
    values_.push_back(std::move(made));
  }

  int first_;
  int columns_;
  // What it costs a row's tree to take in one more bit.
  double luts_for_a_bit_;
  std::vector<std::vector<Term>> rows_;
  std::vector<Value> values_;
  std::vector<std::array<Term, 2>> sums_;
  // All 0 between calls of BestPartner().
  std::vector<int> counts_;
};

}  // namespace

int SignedDigits(int64_t weight) {
  const auto size = static_cast<uint64_t>(std::abs(weight));
  return std::popcount(size ^ (3 * size));
}

Sharing Share(const Matrix& matrix, const std::vector<Number>& inputs, bool has_wide_luts) {
  const int columns = static_cast<int>(inputs.size());
  std::vector<int64_t> digits(columns);
  int64_t total = 1;
  for (const std::vector<int64_t>& row : matrix) {
    for (int column = 0; column < columns; ++column) digits[column] += SignedDigits(row[column]);
  }
  for (const int64_t count : digits) total += count;
  const int64_t most = std::max(kMostPairs / total, kLeastDigitsInARow) * std::ssize(matrix);
  const int64_t even_share = total / (1 + total / most);

  Sharing sharing{.rows = std::vector<std::vector<Term>>(matrix.size())};
  for (int first = 0, end = 0; first < columns; first = end) {
    for (int64_t held = 0; end < columns && held < even_share; ++end) held += digits[end];
    Band band(matrix, inputs, first, end, has_wide_luts);
    band.Search();
    band.AppendTo(sharing, columns);
  }
  return sharing;
}

}  // namespace regraft::backends::rtl
