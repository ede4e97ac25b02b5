// What the prover found.

#ifndef REGRAFT_TOOLS_PROVE_VERDICT_H_
#define REGRAFT_TOOLS_PROVE_VERDICT_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace regraft::prove {

// From the strongest to the worst. docs/guide/proving.md says what each promises.
enum class Verdict : uint8_t { kExact, kWithinTolerance, kAsReals, kUnknown, kRefuted };

inline constexpr std::array kVerdictNames = {"exact", "within-tolerance", "as-reals", "unknown",
                                             "refuted"};

// As in "12 exact, 1 unknown".
std::string Tally(const std::vector<Verdict>& verdicts);

struct Finding {
  Verdict verdict = Verdict::kExact;
  // Why it is unknown, or the counter-example.
  std::string reason;

  // A claim with several parts is as good as its worst one.
  void Add(Finding part) {
    if (part.verdict > verdict) *this = std::move(part);
  }
  const char* name() const { return kVerdictNames[static_cast<size_t>(verdict)]; }
};

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_VERDICT_H_
