#include "tools/prove/methods/cuts.h"

#include <algorithm>
#include <array>
#include <set>

#include "tools/prove/methods/enumeration.h"

namespace regraft::prove {
namespace {

bool CanVary(const Term& term) { return !term.is_constant() && term.type != Term::Type::kError; }

}  // namespace

Cut SharedCut(Terms& terms, const Pair& pair) {
  const std::vector<TermId> wanted = terms.Parts(std::array{pair.want});
  const Cut in_want(wanted.begin(), wanted.end());
  Cut shared;
  for (const TermId id : terms.Parts(std::array{pair.got}, in_want)) {
    if (in_want.contains(id) && CanVary(terms[id])) shared.insert(id);
  }
  Cut cut;
  for (const TermId id : terms.Parts(std::array{pair.want, pair.got}, shared)) {
    if (shared.contains(id) || terms[id].type == Term::Type::kInput) cut.insert(id);
  }
  return cut;
}

std::optional<TermId> SharedCondition(Terms& terms, const Pair& pair) {
  const Cut shared = SharedCut(terms, pair);
  const std::vector<TermId> parts = terms.Parts(std::array{pair.want, pair.got}, shared);
  const auto choice = std::ranges::find_if(parts.rbegin(), parts.rend(), [&](TermId id) {
    return terms[id].type == Term::Type::kSelect && !shared.contains(id) &&
           shared.contains(terms[id].operands[0]);
  });
  return choice == parts.rend() ? std::nullopt : std::optional(terms[*choice].operands[0]);
}

std::vector<SizedCut> SmallCuts(Terms& terms, const Pair& pair) {
  constexpr size_t kMostOpened = 200;
  constexpr size_t kMostVariables = 24;
  constexpr double kMostBitsOfMany = 24;
  const Cut shared = SharedCut(terms, pair);
  // A term is newer than its parts, so opening the newest one never skips a part that two share.
  std::set<TermId> open(shared.begin(), shared.end());
  std::vector<SizedCut> cuts;
  for (size_t round = 0; round < kMostOpened && open.size() <= kMostVariables; ++round) {
    double bits = 0;
    for (const TermId id : open) bits += BitsOf(terms[id]);
    if (open.size() <= 2 || bits <= kMostBitsOfMany)
      cuts.push_back({{open.begin(), open.end()}, bits});
    const auto newest = std::ranges::find_if(open.rbegin(), open.rend(),
                                             [&](TermId id) { return !terms[id].is_leaf(); });
    if (newest == open.rend()) break;
    const TermId id = *newest;
    open.erase(id);
    for (const TermId operand : terms[id].operands) {
      if (CanVary(terms[operand])) open.insert(operand);
    }
  }
  // Of two that are as large, the deeper one knows more.
  std::ranges::reverse(cuts);
  std::ranges::stable_sort(cuts, {}, &SizedCut::bits);
  return cuts;
}

}  // namespace regraft::prove
