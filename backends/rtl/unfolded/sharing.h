// Writes the rows of a constant matrix as sums of shifted inputs, and finds the sums of two terms
// that are worth making once for several rows.

#ifndef REGRAFT_BACKENDS_RTL_UNFOLDED_SHARING_H_
#define REGRAFT_BACKENDS_RTL_UNFOLDED_SHARING_H_

#include <array>
#include <cstdint>
#include <vector>

#include "backends/rtl/unfolded/number.h"

namespace regraft::backends::rtl {

// A row for each result, with a column for each input.
using Matrix = std::vector<std::vector<int64_t>>;

// A value times a power of two. The values are the inputs, and after them the shared sums.
struct Term {
  int value = 0;
  int shift = 0;
  bool is_negative = false;

  bool operator==(const Term&) const = default;
};

struct Sharing {
  // Each reads only the values before it.
  std::vector<std::array<Term, 2>> sums;
  std::vector<std::vector<Term>> rows;
};

// The fewest powers of two, each added or subtracted, that make a weight.
int SignedDigits(int64_t weight);

// Its time is about proportional to the digits of the matrix, since a large one is searched in
// bands of columns. `has_wide_luts` is as for Sum().
Sharing Share(const Matrix& matrix, const std::vector<Number>& inputs, bool has_wide_luts);

}  // namespace regraft::backends::rtl

#endif  // REGRAFT_BACKENDS_RTL_UNFOLDED_SHARING_H_
