#include "tools/prove/verdict.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace regraft::prove {

std::string Tally(const std::vector<Verdict>& verdicts) {
  std::vector<std::string> parts;
  for (size_t k = 0; k < kVerdictNames.size(); ++k) {
    const auto count = std::ranges::count(verdicts, static_cast<Verdict>(k));
    if (count > 0) parts.push_back(absl::StrCat(count, " ", kVerdictNames[k]));
  }
  return absl::StrJoin(parts, ", ");
}

}  // namespace regraft::prove
