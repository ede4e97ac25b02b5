#include "engine/base/byte_count.h"

#include <limits>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "re2/re2.h"

namespace regraft {

int64_t ParseByteCount(const std::string& text) {
  std::string digits;
  std::string prefix;
  if (RE2::FullMatch(text, "([0-9]+) ?(?:([KMG])(?:iB)?)?", &digits, &prefix)) {
    const size_t shift = prefix.empty() ? 0 : 10 * std::string_view(" KMG").find(prefix);
    int64_t count = 0;
    if (!absl::SimpleAtoi(digits, &count) || count > std::numeric_limits<int64_t>::max() >> shift)
      throw Error(absl::StrCat(Quoted(text), " is too large."));
    return count << shift;
  }
  if (RE2::FullMatch(text, "(?i)([0-9]+) ?([KMG])B?", &digits, &prefix)) {
    throw Error(absl::StrCat(Quoted(text), " could count in 1000s or in 1024s. Write ", digits,
                             absl::AsciiStrToUpper(prefix), "iB for 1024s, or give the bytes."));
  }
  throw Error(absl::StrCat(Quoted(text), " is not a size. Write a whole number of bytes, or of ",
                           "KiB, MiB or GiB, as in 65536, 128KiB or 1M."));
}

}  // namespace regraft
