#include "backends/ethos_u/compiler/weight_bitstream.h"

#include <algorithm>
#include <bit>

namespace regraft::backends::ethos_u::weights {
namespace {

constexpr size_t kLongestSlice = 32767;
constexpr int kStreamAlignment = 16;
constexpr int kStepsInRound = 12;
constexpr int kStepsInShortRound = 8;
// How many values the decoder takes in before it waits for their runs.
constexpr int64_t kLargestLead = 8;
// What the fields that count remainder bits may hold instead.
constexpr int kNoRuns = 6;
constexpr int kEndOfStream = 7;
constexpr int kRawValues = 7;

class BitWriter {
 public:
  // Writes the low `count` bits, lowest first.
  void Put(uint32_t bits, int count) {
    pending_ |= (bits & ((uint64_t{1} << count) - 1)) << pending_count_;
    for (pending_count_ += count; pending_count_ >= 8; pending_count_ -= 8) {
      bytes_.push_back(static_cast<char>(pending_));
      pending_ >>= 8;
    }
  }

  std::string FilledWithOnes() && {
    Put(0xFF, (8 - pending_count_) % 8);
    while (bytes_.size() % kStreamAlignment != 0) Put(0xFF, 8);
    return std::move(bytes_);
  }

 private:
  std::string bytes_;
  uint64_t pending_ = 0;
  int pending_count_ = 0;
};

// A slice's values or its runs, as they are dealt out over its rounds.
template <typename Number>
class Side {
 public:
  Side(std::span<const Number> numbers, int remainder_bits)
      : numbers_(numbers), remainder_bits_(remainder_bits) {}

  // This counts the zeros that fill the last round too, as the decoder does.
  int64_t completed() const { return completed_; }
  bool has_more() const { return completed_ < std::ssize(numbers_); }

  // Takes up to `most` from the current quotient. A shorter step completes it, as does a last one.
  uint32_t Step(uint32_t most, bool is_last) {
    const uint32_t quotient = has_more() ? numbers_[completed_] >> remainder_bits_ : 0;
    const uint32_t step = std::min(most, quotient - taken_);
    const bool completes = step < most || is_last;
    taken_ = completes ? 0 : taken_ + step;
    completed_ += completes;
    return step;
  }

  void PutRemainders(int64_t end, BitWriter& writer) {
    for (; written_ < std::min(end, std::ssize(numbers_)); ++written_)
      writer.Put(numbers_[written_], remainder_bits_);
  }

 private:
  std::span<const Number> numbers_;
  int remainder_bits_;
  int64_t completed_ = 0;
  int64_t written_ = 0;
  uint32_t taken_ = 0;
};

// One round of value quotients: which steps are at least 1, and which of those are 2.
struct ValueSteps {
  uint32_t nonzero = 0;
  uint32_t twos = 0;
};

ValueSteps TakeValueSteps(Side<uint16_t>& values, int count, bool is_truncated) {
  ValueSteps steps;
  int nonzero_count = 0;
  for (int k = 0; k < count; ++k) {
    const uint32_t step = values.Step(2, is_truncated);
    steps.nonzero |= uint32_t{step > 0} << k;
    steps.twos |= (step / 2) << nonzero_count;
    nonzero_count += step > 0;
  }
  return steps;
}

void PutRounds(const Slice& slice, Side<uint16_t> values, Side<uint32_t> runs, BitWriter& writer) {
  const bool has_runs = runs.has_more();
  const bool is_raw = slice.coding == ValueCoding::kRaw;
  const int value_steps = slice.value_bits > 5 ? kStepsInShortRound : kStepsInRound;
  const int run_steps = slice.run_bits == 3 ? kStepsInShortRound : kStepsInRound;
  for (bool is_active = true; is_active;) {
    const int64_t values_before = values.completed();
    const int64_t runs_before = runs.completed();
    const int64_t lead = has_runs ? values_before - runs_before : 0;
    const bool takes_values = values.has_more() && lead < kLargestLead;
    const bool takes_runs = runs.has_more() && lead >= 0;
    const ValueSteps steps = TakeValueSteps(values, takes_values ? value_steps : 0,
                                            slice.coding == ValueCoding::kTruncatedRice);
    if (takes_values && !is_raw) writer.Put(steps.nonzero, value_steps);
    for (int k = 0; takes_runs && k < run_steps; ++k) writer.Put(runs.Step(1, false), 1);
    writer.Put(steps.twos, std::popcount(steps.nonzero));
    values.PutRemainders(values_before, writer);
    runs.PutRemainders(runs_before, writer);
    is_active = takes_values || takes_runs;
  }
}

void PutPalette(const Palette& palette, BitWriter& writer) {
  writer.Put(palette.direct_offset, 5);
  writer.Put(palette.codes.empty() ? 0 : palette.codes.size() - 1, 5);
  writer.Put(palette.width - 2, 3);
  for (const int code : palette.codes) writer.Put(code, palette.width);
}

// `first` is the index in the section of the slice's first value.
void PutSlice(const Section& section, size_t first, Slice slice, BitWriter& writer) {
  const bool is_raw = slice.coding == ValueCoding::kRaw;
  writer.Put(section.runs.empty() ? kNoRuns : slice.run_bits, 3);
  writer.Put(slice.size - 1, 15);
  writer.Put(is_raw ? kRawValues : slice.value_bits, 3);
  writer.Put(slice.coding == ValueCoding::kTruncatedRice, 1);
  writer.Put(first == 0, 1);
  if (first == 0) PutPalette(section.palette, writer);

  if (is_raw) slice.value_bits = section.palette.RawBits();
  std::span<const uint32_t> runs = section.runs;
  if (!runs.empty())
    runs = first == 0 ? runs.first(slice.size + 1) : runs.subspan(first + 1, slice.size);
  PutRounds(slice, {std::span(section.values).subspan(first, slice.size), slice.value_bits},
            {runs, slice.run_bits}, writer);
}

}  // namespace

int Palette::RawBits() const {
  return codes.empty() ? width : static_cast<int>(std::bit_width(codes.size() - 1));
}

std::string WriteStream(std::span<const Section> sections) {
  BitWriter writer;
  for (const Section& section : sections) {
    size_t first = 0;
    for (Slice slice : section.slices) {
      for (const size_t end = first + slice.size; first < end; first += slice.size) {
        slice.size = std::min(end - first, kLongestSlice);
        PutSlice(section, first, slice, writer);
      }
    }
  }
  writer.Put(kEndOfStream, 3);
  return std::move(writer).FilledWithOnes();
}

std::string WriteFastStream(std::span<const int16_t> weights) {
  constexpr size_t kEntries = 16;
  constexpr size_t kLineBits = 256;
  std::vector<int16_t> palette;
  for (size_t k = 0; k < weights.size() && palette.size() <= kEntries; ++k) {
    if (std::ranges::count(palette, weights[k]) == 0) palette.push_back(weights[k]);
  }
  const int width = palette.size() <= 4 ? 2 : palette.size() <= kEntries ? 4 : 8;
  const auto [least, most] = std::ranges::minmax(weights);
  // It brings raw weights within int8.
  const int offset = width == 8 ? std::clamp(0, -128 - least, 127 - most) : 0;
  palette.resize(kEntries);

  BitWriter bits;
  bits.Put(width == 8, 1);
  bits.Put(width == 2, 1);
  for (int reserved = 0; reserved < 102; ++reserved) bits.Put(0, 1);
  bits.Put(offset, 8);
  for (const int16_t entry : palette) bits.Put(CodeOf(entry), 9);
  for (const int16_t weight : weights)
    bits.Put(width == 8 ? weight + offset : std::ranges::find(palette, weight) - palette.begin(),
             width);
  for (size_t end = weights.size() * width; end % kLineBits != 0; end += width) bits.Put(0, width);
  return std::move(bits).FilledWithOnes();
}

}  // namespace regraft::backends::ethos_u::weights
