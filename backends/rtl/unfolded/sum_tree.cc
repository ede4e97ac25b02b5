#include "backends/rtl/unfolded/sum_tree.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>

namespace regraft::backends::rtl {
namespace {

// A LUT is worth so many places of a carry chain that need none.
constexpr int kPlacesForALut = 3;
// In LUTs. A full adder's results have looser ranges than its terms, which costs about one.
constexpr int kLeastSaving = 2;

// The places from `first` up to `end`.
struct Span {
  int first = 0;
  int end = 0;

  int size() const { return end - first; }
};

int Distance(Span a, Span b) { return std::abs(a.first - b.first) + std::abs(a.end - b.end); }

int Uncovered(Span span, Span cover) {
  return std::min(span.size(),
                  std::max(cover.first - span.first, 0) + std::max(span.end - cover.end, 0));
}

// Adds the terms that are ready at one level.
class Level {
 public:
  Level(Circuit& circuit, int level, std::vector<Number> terms, std::vector<Number>& results)
      : circuit_(circuit), level_(level), terms_(std::move(terms)), results_(results) {
    for (const Number& term : terms_) spans_.push_back({term.first(), term.end()});
    is_taken_.resize(terms_.size());
  }

  void AddFives() {
    for (const size_t k : OrderBy([](Span span) { return std::pair(span.size(), span.first); })) {
      if (!is_taken_[k]) TryFive(k);
    }
  }

  void AddPairs() {
    for (const size_t k : OrderBy([](Span span) { return std::pair(span.end, span.first); })) {
      if (is_taken_[k]) continue;
      is_taken_[k] = true;
      const std::optional<size_t> other = Take([&](size_t j) {
        const int end = std::max(spans_[k].end, spans_[j].end);
        const bool grows = (Most(k) + Most(j)) >> end != 0;
        return Distance(spans_[k], spans_[j]) + (grows ? kPlacesForALut : 0);
      });
      results_.push_back(other ? Add(circuit_, terms_[k], terms_[*other]) : terms_[k]);
    }
  }

 private:
  int64_t Most(size_t k) const { return terms_[k].range.high - terms_[k].offset; }

  template <typename Key>
  std::vector<size_t> OrderBy(const Key& key) const {
    std::vector<size_t> order(terms_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t k) { return key(spans_[k]); });
    return order;
  }

  // The free term with the lowest price.
  template <typename Price>
  std::optional<size_t> Take(const Price& price) {
    std::optional<size_t> best;
    int lowest = 0;
    for (size_t k = 0; k < terms_.size(); ++k) {
      if (is_taken_[k]) continue;
      const int own = price(k);
      if (best && own >= lowest) continue;
      best = k;
      lowest = own;
    }
    if (best) is_taken_[*best] = true;
    return best;
  }

  // A full adder saves a LUT where all three terms have a bit. Each of its results costs one where
  // the adder that takes it has no other bit.
  void TryFive(size_t start) {
    if (std::ranges::count(is_taken_, false) < 5) return;
    is_taken_[start] = true;
    std::vector<size_t> five = {start};
    while (five.size() < 3)
      five.push_back(Take([&](size_t k) { return Distance(spans_[start], spans_[k]); }).value());
    std::array<int, 3> firsts{};
    std::array<int, 3> ends{};
    for (size_t k = 0; k < 3; ++k) {
      firsts[k] = spans_[five[k]].first;
      ends[k] = spans_[five[k]].end;
    }
    std::ranges::sort(firsts);
    std::ranges::sort(ends);
    int saving = ends[0] - firsts[2];
    for (const Span logic : {Span{firsts[1], ends[1]}, Span{firsts[1] + 1, ends[1] + 1}}) {
      five.push_back(Take([&](size_t k) {
                       return kPlacesForALut * Uncovered(logic, spans_[k]) +
                              Distance(logic, spans_[k]);
                     }).value());
      saving -= Uncovered(logic, spans_[five.back()]);
    }
    if (saving < kLeastSaving) {
      for (const size_t k : five) is_taken_[k] = false;
      return;
    }
    const auto [sums, carries] =
        CarrySave(circuit_, {terms_[five[0]], terms_[five[1]], terms_[five[2]]}, level_);
    results_.push_back(Add(circuit_, terms_[five[3]], sums));
    results_.push_back(Add(circuit_, terms_[five[4]], carries));
  }

  Circuit& circuit_;
  int level_;
  std::vector<Number> terms_;
  std::vector<Span> spans_;
  std::vector<bool> is_taken_;
  std::vector<Number>& results_;
};

// Three single bits in one place make a number of two bits, with no carry chain.
std::vector<Number> WithBitsCounted(Circuit& circuit, std::vector<Number> terms) {
  std::vector<Number> results;
  std::map<int, std::vector<Number>> singles;
  for (Number& term : terms) {
    std::vector<Number>& list = term.end() - term.first() == 1 ? singles[term.end()] : results;
    list.push_back(std::move(term));
    if (&list == &results || list.size() < 3) continue;
    const auto [sums, carries] = CarrySave(circuit, {list[0], list[1], list[2]}, 0);
    results.push_back(Add(circuit, sums, carries));
    list.clear();
  }
  for (const auto& [place, rest] : singles) results.insert(results.end(), rest.begin(), rest.end());
  return results;
}

}  // namespace

Number Sum(Circuit& circuit, std::vector<Number> terms, loops::Range range, bool has_wide_luts) {
  int64_t constant = 0;
  for (const Number& term : terms) constant += term.bits.empty() ? term.offset : 0;
  std::erase_if(terms, [](const Number& term) { return term.bits.empty(); });
  if (terms.empty()) return ConstantNumber(constant);
  terms = WithBitsCounted(circuit, std::move(terms));
  for (int level = 0; terms.size() > 1; ++level) {
    std::vector<Number> ready;
    std::vector<Number> later;
    for (Number& term : terms)
      (circuit.ReadyAt(term.bits) <= level ? ready : later).push_back(std::move(term));
    Level adders(circuit, level, std::move(ready), later);
    if (has_wide_luts) adders.AddFives();
    adders.AddPairs();
    terms = std::move(later);
  }
  return MakeNumber(terms[0].bits, terms[0].offset + constant, range);
}

}  // namespace regraft::backends::rtl
