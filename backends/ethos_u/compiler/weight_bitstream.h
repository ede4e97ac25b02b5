// The format of a weight stream. What to put in one is the choice of weight_encoder.cc.
//
// A weight has a code: twice its magnitude, plus 1 if it is negative. A palette turns codes into
// values, and values and the lengths of runs of zeros are written as Golomb-Rice codes.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_WEIGHT_BITSTREAM_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_WEIGHT_BITSTREAM_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace regraft::backends::ethos_u::weights {

inline constexpr int kCodeCount = 512;
inline constexpr int kLargestPalette = 32;
inline constexpr int kLargestDirectOffset = 31;
inline constexpr int kLargestQuotient = 31;
inline constexpr int kLargestTruncatedQuotient = 2;
inline constexpr int kSliceHeaderBits = 23;

constexpr int CodeOf(int weight) { return weight < 0 ? 1 - 2 * weight : 2 * weight; }

// Value v stands for codes[v], or past their end for v - codes.size() + direct_offset.
struct Palette {
  // None, or at least two.
  std::vector<int> codes;
  int direct_offset = 0;
  // The width of each of `codes`, or without them of a raw value: 2 to 9.
  int width = 2;

  int RawBits() const;
  int HeaderBits() const { return 13 + static_cast<int>(codes.size()) * width; }
};

enum class ValueCoding : uint8_t { kRice, kTruncatedRice, kRaw };

// Values that are coded alike.
struct Slice {
  size_t size = 0;
  ValueCoding coding = ValueCoding::kRaw;
  // The bits in the remainder of a value that is not raw (0 to 5), and of a run (0 to 3).
  int value_bits = 0;
  int run_bits = 0;
};

// Slices that share a palette, and either all code runs of zeros or none does.
struct Section {
  Palette palette;
  std::vector<uint16_t> values;
  // Empty, or the zeros before the first value and then those after each.
  std::vector<uint32_t> runs;
  std::vector<Slice> slices;
};

std::string WriteStream(std::span<const Section> sections);
// Each weight takes 2 or 4 bits if a palette holds them all, and otherwise 8.
std::string WriteFastStream(std::span<const int16_t> weights);

}  // namespace regraft::backends::ethos_u::weights

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_WEIGHT_BITSTREAM_H_
