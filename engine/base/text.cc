#include "engine/base/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "re2/re2.h"

namespace regraft {
namespace {

template <typename Float>
std::string ShortestText(Float value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

// Swapping two neighbours counts as one edit, since it is one slip of the fingers.
size_t EditDistance(const std::string& a, const std::string& b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

// The bytes of the first character, or 0 unless it is a plain one in valid UTF-8. Not plain are
// controls, invisible marks such as those of direction, and separators of lines.
size_t HarmlessLength(std::string_view text) {
  static const RE2 kHarmless(R"([^\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\x{FFFE}\x{FFFF}])");
  re2::StringPiece rest(text.data(), text.size());
  return RE2::Consume(&rest, kHarmless) ? text.size() - rest.size() : 0;
}

}  // namespace

std::string FloatText(float value) { return ShortestText(value); }

std::string FloatText(double value) { return ShortestText(value); }

std::string Printable(const std::string& name) {
  std::string text = absl::Utf8SafeCHexEscape(name);
  if (std::ranges::all_of(text, absl::ascii_isascii)) return text;
  std::string printable;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t length = HarmlessLength(rest);
    printable += length > 0 ? std::string(rest.substr(0, length))
                            : absl::CHexEscape(std::string(1, rest[0]));
    rest.remove_prefix(std::max<size_t>(length, 1));
  }
  return printable;
}

std::string Quoted(const std::string& name) { return absl::StrCat("'", Printable(name), "'"); }

std::string Counted(int64_t count, const std::string& noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string ByteSize(int64_t bytes) {
  if (bytes < 1024) return Counted(bytes, "byte");
  constexpr std::array kUnits = {" KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
  const int power = (std::bit_width(static_cast<uint64_t>(bytes)) - 1) / 10;
  const double count = std::ldexp(static_cast<double>(bytes), -10 * power);
  return absl::StrCat(std::round(10 * count) / 10, kUnits[power - 1]);
}

std::string DidYouMean(const std::string& word, const std::vector<std::string>& candidates) {
  size_t least = std::min<size_t>((word.size() + 1) / 3, 3) + 1;
  std::string nearest;
  for (const std::string& candidate : candidates) {
    if (word.size() >= candidate.size() + least) continue;
    const size_t distance =
        EditDistance(absl::AsciiStrToLower(word), absl::AsciiStrToLower(candidate));
    if (distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? "" : absl::StrCat("Did you mean `", nearest, "`?");
}

std::string SuggestOneOf(const std::string& word, const std::vector<std::string>& candidates) {
  if (candidates.empty()) return "There are none.";
  const std::string nearest = DidYouMean(word, candidates);
  return nearest.empty() ? absl::StrCat("Use one of: ", absl::StrJoin(candidates, ", "), ".")
                         : nearest;
}

}  // namespace regraft
