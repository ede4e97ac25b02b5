// A tape of integers as SMT-LIB. The script is satisfiable if its two sides can differ. Step k has
// the name `tk`.

#ifndef REGRAFT_TOOLS_PROVE_METHODS_SCRIPTS_H_
#define REGRAFT_TOOLS_PROVE_METHODS_SCRIPTS_H_

#include <string>

#include "absl/strings/substitute.h"
#include "tools/prove/methods/tape.h"

namespace regraft::prove {

// Unless `multiplies`, a product of two unknowns is one more unknown, with the sign that it must
// have. That is far easier, but a difference may then be none.
//
// Unbounded integers suit sums and products, and 64-bit words suit masks and shifts.
std::string IntegerScript(const Tape& tape, bool multiplies);
std::string WordScript(const Tape& tape, bool multiplies);

// `option(k)`, for the k in the range that is nearest to an index. `is_at_most(k)` tests that
// index.
std::string Choice(Range range, const auto& is_at_most, const auto& option) {
  if (range.low == range.high) return option(range.low);
  const int64_t middle = range.low + (range.high - range.low) / 2;
  return absl::Substitute("(ite $0 $1 $2)", is_at_most(middle),
                          Choice({range.low, middle}, is_at_most, option),
                          Choice({middle + 1, range.high}, is_at_most, option));
}

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_METHODS_SCRIPTS_H_
