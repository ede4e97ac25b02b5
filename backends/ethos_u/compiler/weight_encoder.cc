// The search has three levels: where runs of zeros pay (sections), which palette suits each
// section, and where within it the Golomb-Rice parameters should change (slices).

#include "backends/ethos_u/compiler/weight_encoder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <optional>

#include "absl/strings/str_cat.h"
#include "backends/ethos_u/compiler/weight_bitstream.h"
#include "engine/base/error.h"

namespace regraft::backends::ethos_u {
namespace weights {
namespace {

using Codes = std::span<const uint16_t>;
using Histogram = std::array<int64_t, kCodeCount>;

// A cost in bits for each of several choices. They are narrow and fixed so that loops vectorise.
template <size_t kChoices>
using Costs = std::array<int16_t, kChoices>;

// The ways to code a value: Rice with 0 to 5 remainder bits, the same truncated, and raw.
constexpr int kRiceWays = 6;
constexpr int kRawWay = 2 * kRiceWays;
constexpr size_t kValueWays = 16;
constexpr size_t kRunWays = 4;
constexpr int16_t kImpossible = 250;

// Slices are cut at multiples of so many values, and sections of so many weights.
constexpr size_t kSliceGrain = 4;
constexpr size_t kSectionGrain = 32;
// On average, half of a slice's last round is wasted.
constexpr int kLastRoundBits = 5;
// How many palettes are tried in full, of those that look best.
constexpr size_t kPaletteTrials = 3;

constexpr auto kRiceCosts = [] {
  std::array<Costs<kValueWays>, kCodeCount> table{};
  for (int value = 0; value < kCodeCount; ++value) {
    table[value].fill(kImpossible);
    for (int bits = 0; bits < kRiceWays; ++bits) {
      const int quotient = value >> bits;
      if (quotient <= kLargestQuotient) table[value][bits] = quotient + 1 + bits;
      if (quotient <= kLargestTruncatedQuotient)
        table[value][kRiceWays + bits] = std::min(quotient + 1, 2) + bits;
    }
  }
  return table;
}();

// Finds the cheapest series of choices, one for each step, when a change of choice has a price.
template <size_t kChoices>
class CodingPath {
 public:
  CodingPath(size_t steps, int price) : price_(price) { excess_.reserve(steps); }

  void Step(Costs<kChoices> costs) {
    const Costs<kChoices> before = excess_.empty() ? Costs<kChoices>{} : excess_.back();
    int16_t least = INT16_MAX;
    for (size_t k = 0; k < kChoices; ++k) costs[k] += before[k];
    for (const int16_t cost : costs) least = std::min(least, cost);
    for (int16_t& cost : costs) cost = std::min<int16_t>(cost - least, price_);
    excess_.push_back(costs);
    bits_ += least;
  }

  int64_t bits() const { return bits_ + price_; }

  struct Stretch {
    size_t first;
    size_t end;
    size_t choice;
  };

  std::vector<Stretch> Stretches() const {
    std::vector<Stretch> stretches;
    for (size_t end = excess_.size(); end > 0; end = stretches.back().first) {
      const size_t choice = std::ranges::find(excess_[end - 1], 0) - excess_[end - 1].begin();
      size_t first = end - 1;
      while (first > 0 && excess_[first - 1][choice] < price_) --first;
      stretches.push_back({first, end, choice});
    }
    std::ranges::reverse(stretches);
    return stretches;
  }

 private:
  int16_t price_;
  int64_t bits_ = 0;
  // After each step, how much dearer than the cheapest it is to go on with each choice.
  std::vector<Costs<kChoices>> excess_;
};

// A palette, as the encoder looks things up in it.
class Codebook {
 public:
  // Every code that `used` lists and `entries` does not is coded directly.
  Codebook(std::vector<int> entries, const std::vector<int>& used) {
    const int size = std::ssize(entries);
    std::array<bool, kCodeCount> is_entry{};
    for (const int code : entries) is_entry[code] = true;
    int offset = kLargestDirectOffset;
    for (const int code : used) offset = is_entry[code] ? offset : std::min(offset, code);
    for (const int code : used) values_[code] = code - offset + size;
    for (int k = 0; k < size; ++k) values_[entries[k]] = k;
    for (const int code : used) largest_ = std::max<int>(largest_, values_[code]);
    const unsigned widest = entries.empty() ? largest_ : std::ranges::max(entries);
    palette_ = {std::move(entries), offset, std::max<int>(2, std::bit_width(widest))};
    raw_bits_ = palette_.RawBits();
    raw_limit_ = size == 0 ? kCodeCount : size;
  }

  bool is_valid() const { return largest_ < kCodeCount; }
  const Palette& palette() const { return palette_; }
  uint16_t ValueOf(int code) const { return values_[code]; }

  Costs<kValueWays> CostsOf(Codes codes) const {
    Costs<kValueWays> costs{};
    int largest = 0;
    for (const uint16_t code : codes) {
      const Costs<kValueWays>& more = kRiceCosts[values_[code]];
      for (size_t way = 0; way < kValueWays; ++way) costs[way] += more[way];
      largest = std::max<int>(largest, values_[code]);
    }
    if (largest < raw_limit_) costs[kRawWay] = raw_bits_ * codes.size();
    return costs;
  }

  // The bits of one slice, supposing that the few values which it cannot hold get their own.
  int64_t Estimate(const Histogram& counts, const std::vector<int>& used) const {
    std::array<int64_t, kValueWays> bits{};
    for (const int code : used) {
      const auto one = static_cast<uint16_t>(code);
      const Costs<kValueWays> costs = CostsOf({&one, 1});
      for (size_t way = 0; way < kValueWays; ++way)
        bits[way] += counts[code] * std::min<int>(costs[way], 2 * kSliceHeaderBits);
    }
    return palette_.HeaderBits() + std::ranges::min(bits);
  }

 private:
  Palette palette_;
  std::array<uint16_t, kCodeCount> values_{};
  int largest_ = 0;
  int raw_bits_ = 0;
  int raw_limit_ = 0;
};

// The most promising first. `codes` is not empty.
std::vector<Codebook> CodebooksFor(Codes codes) {
  Histogram counts{};
  for (const uint16_t code : codes) ++counts[code];
  std::vector<int> used;
  for (int code = 0; code < kCodeCount; ++code) {
    if (counts[code] > 0) used.push_back(code);
  }
  const auto rarity = [&](int code) { return std::pair(-counts[code], code); };
  std::vector<int> commonest = used;
  std::ranges::sort(commonest, {}, rarity);

  std::vector<std::vector<int>> palettes = {{}};
  const auto add = [&](const std::vector<int>& order, size_t size) {
    std::vector<int> entries(order.begin(), order.begin() + std::min(size, order.size()));
    std::ranges::sort(entries, {}, rarity);
    if (entries.size() == 1) entries = {order[0], order[0]};
    if (std::ranges::count(palettes, entries) == 0) palettes.push_back(entries);
  };
  for (size_t size = 2; size <= kLargestPalette; size *= 2) add(commonest, size);
  // The smallest codes cost few bits to list, and close the gap that the unused code of -0 leaves.
  for (const size_t size : {2, kLargestDirectOffset - 1}) add(used, size);

  std::vector<Codebook> books;
  std::vector<std::pair<int64_t, size_t>> ranking;
  for (std::vector<int>& entries : palettes) {
    const Codebook& book = books.emplace_back(std::move(entries), used);
    if (book.is_valid()) ranking.emplace_back(book.Estimate(counts, used), books.size() - 1);
  }
  std::ranges::sort(ranking);
  std::vector<Codebook> best;
  for (size_t k = 0; k < std::min(kPaletteTrials, ranking.size()); ++k)
    best.push_back(std::move(books[ranking[k].second]));
  return best;
}

// The codes to write, and the zeros that are left out around them, as in a Section.
struct Symbols {
  std::vector<uint16_t> codes;
  std::vector<uint32_t> runs;
};

Symbols WithRuns(Codes codes) {
  Symbols symbols{.runs = {0}};
  for (const uint16_t code : codes) {
    if (code == 0) {
      ++symbols.runs.back();
    } else {
      symbols.codes.push_back(code);
      symbols.runs.push_back(0);
    }
  }
  // A slice needs a value.
  return symbols.codes.empty() ? Symbols{{0}, {0, symbols.runs[0] - 1}} : symbols;
}

std::array<int64_t, kRunWays> RunCosts(std::span<const uint32_t> runs) {
  std::array<int64_t, kRunWays> costs{};
  for (const uint32_t run : runs) {
    for (size_t bits = 0; bits < kRunWays; ++bits) costs[bits] += (run >> bits) + 1 + bits;
  }
  return costs;
}

template <typename Element>
std::span<const Element> Part(std::span<const Element> all, size_t first, size_t end) {
  return all.subspan(first, std::min(end, all.size()) - first);
}

struct Slicing {
  std::vector<Slice> slices;
  int64_t bits = 0;
};

// A choice is a way to code values, plus kValueWays times one of `kWays` to code runs.
template <size_t kWays>
Slicing FindSlices(const Symbols& symbols, const Codebook& book) {
  constexpr bool kHasRuns = kWays > 1;
  const size_t size = symbols.codes.size();
  CodingPath<kWays * kValueWays> path(size / kSliceGrain + 1,
                                      kSliceHeaderBits + kLastRoundBits * (kHasRuns ? 2 : 1));
  Slicing slicing{.bits = book.palette().HeaderBits()};
  for (size_t first = 0; first < size; first += kSliceGrain) {
    const size_t end = first + kSliceGrain;
    const Costs<kValueWays> values = book.CostsOf(Part<uint16_t>(symbols.codes, first, end));
    std::array<int64_t, kRunWays> runs{};
    if (kHasRuns) runs = RunCosts(Part<uint32_t>(symbols.runs, first + (first > 0), end + 1));
    const int64_t least = std::ranges::min(runs);
    slicing.bits += least;
    Costs<kWays * kValueWays> costs;
    for (size_t bits = 0; bits < kWays; ++bits) {
      const int16_t extra = std::min<int64_t>(runs[bits] - least, kImpossible);
      for (size_t way = 0; way < kValueWays; ++way)
        costs[bits * kValueWays + way] = values[way] + extra;
    }
    path.Step(costs);
  }
  slicing.bits += path.bits();
  for (const auto& [first, end, choice] : path.Stretches()) {
    const int way = choice % kValueWays;
    slicing.slices.push_back({std::min(end * kSliceGrain, size) - first * kSliceGrain,
                              static_cast<ValueCoding>(way / kRiceWays), way % kRiceWays,
                              static_cast<int>(choice / kValueWays)});
  }
  return slicing;
}

struct Plan {
  std::vector<Section> sections;
  int64_t bits = 0;
};

void AddSection(Codes codes, bool has_runs, Plan& plan) {
  Symbols symbols = has_runs ? WithRuns(codes) : Symbols{{codes.begin(), codes.end()}};
  std::optional<std::pair<Codebook, Slicing>> best;
  for (const Codebook& book : CodebooksFor(symbols.codes)) {
    Slicing slicing = has_runs ? FindSlices<kRunWays>(symbols, book) : FindSlices<1>(symbols, book);
    if (!best || slicing.bits < best->second.bits) best.emplace(book, std::move(slicing));
  }
  auto& [book, slicing] = *best;
  for (uint16_t& code : symbols.codes) code = book.ValueOf(code);
  plan.sections.push_back({book.palette(), std::move(symbols.codes), std::move(symbols.runs),
                           std::move(slicing.slices)});
  plan.bits += slicing.bits;
}

// A stretch with no zeros may do with a smaller palette than the whole stream.
enum SectionKind : uint8_t { kPlain, kWithRuns, kWithoutZeros, kSectionKinds };

std::vector<CodingPath<kSectionKinds>::Stretch> FindSections(Codes codes) {
  const Symbols sparse = WithRuns(codes);
  const Codebook plain_book = CodebooksFor(codes).front();
  const Codebook sparse_book = CodebooksFor(sparse.codes).front();
  const int palette_bits =
      std::min(plain_book.palette().HeaderBits(), sparse_book.palette().HeaderBits());
  CodingPath<kSectionKinds> path(codes.size() / kSectionGrain + 1,
                                 kSliceHeaderBits + 2 * kLastRoundBits + palette_bits);
  size_t next = 0;
  for (size_t first = 0; first < codes.size(); first += kSectionGrain) {
    const Codes part = Part(codes, first, first + kSectionGrain);
    const size_t zeros = std::ranges::count(part, 0);
    const size_t count = part.size() - zeros;
    int64_t run_bits = INT16_MAX;
    for (size_t bits = 0; bits < kRunWays; ++bits)
      run_bits = std::min<int64_t>(run_bits, (zeros >> bits) + count * (1 + bits));
    const int16_t value_bits =
        std::ranges::min(sparse_book.CostsOf(Codes(sparse.codes).subspan(next, count)));
    path.Step({std::ranges::min(plain_book.CostsOf(part)),
               static_cast<int16_t>(value_bits + run_bits),
               zeros == 0 ? value_bits : static_cast<int16_t>(kImpossible * kSectionGrain)});
    next += count;
  }
  return path.Stretches();
}

Plan BestPlan(Codes codes) {
  Plan best;
  size_t sparse_grains = 0;
  const std::vector<CodingPath<kSectionKinds>::Stretch> stretches = FindSections(codes);
  for (const auto& [first, end, kind] : stretches) {
    const bool has_runs = kind == kWithRuns;
    AddSection(Part(codes, first * kSectionGrain, end * kSectionGrain), has_runs, best);
    sparse_grains += has_runs * (end - first);
  }
  // The sections came from a rough estimate, so one for the whole may yet be better.
  for (const bool has_runs : {false, true}) {
    if (stretches.size() == 1 && (stretches[0].choice == kWithRuns) == has_runs) continue;
    if (has_runs && sparse_grains == 0 && std::ranges::count(codes, 0) < std::ssize(codes) / 8)
      continue;
    Plan whole;
    AddSection(codes, has_runs, whole);
    if (whole.bits < best.bits) best = std::move(whole);
  }
  return best;
}

}  // namespace
}  // namespace weights

std::string EncodeWeights(std::span<const int16_t> ordered) {
  if (ordered.empty()) return "";
  std::vector<uint16_t> codes;
  codes.reserve(ordered.size());
  for (const int16_t weight : ordered) {
    const int code = weights::CodeOf(weight);
    if (code >= weights::kCodeCount)
      throw Error(absl::StrCat("the weight ", weight, " is outside the NPU's range, -255 to 255."));
    codes.push_back(code);
  }
  return weights::WriteStream(weights::BestPlan(codes).sections);
}

std::string EncodeFastWeights(std::span<const int16_t> ordered) {
  return ordered.empty() ? "" : weights::WriteFastStream(ordered);
}

}  // namespace regraft::backends::ethos_u
