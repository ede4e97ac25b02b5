// Chooses the terms that are given a name, so that neither side need be followed to its inputs.

#ifndef REGRAFT_TOOLS_PROVE_METHODS_CUTS_H_
#define REGRAFT_TOOLS_PROVE_METHODS_CUTS_H_

#include <optional>
#include <vector>

#include "tools/prove/methods/tape.h"

namespace regraft::prove {

// The outermost terms that both sides share, and the inputs that those do not hide.
Cut SharedCut(Terms& terms, const Pair& pair);

// The outermost condition of a choice that is not shared, if the other side has that condition too.
std::optional<TermId> SharedCondition(Terms& terms, const Pair& pair);

struct SizedCut {
  Cut cut;
  // The logarithm of how many points it has.
  double bits = 0;
};

// Cuts at or below that one which could be enumerated, with the most promising first.
std::vector<SizedCut> SmallCuts(Terms& terms, const Pair& pair);

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_METHODS_CUTS_H_
