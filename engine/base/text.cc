#include "engine/base/text.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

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

}  // namespace

std::string FloatText(float value) { return ShortestText(value); }

std::string FloatText(double value) { return ShortestText(value); }

std::string Quoted(const std::string& name) {
  return absl::StrCat("'", absl::Utf8SafeCHexEscape(name), "'");
}

std::string Counted(int64_t count, const std::string& noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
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
