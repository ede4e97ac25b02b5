// Rules that compete for one node.

#ifndef REGRAFT_TOOLS_LINT_RIVALS_H_
#define REGRAFT_TOOLS_LINT_RIVALS_H_

#include <map>
#include <vector>

#include "tools/lint/review.h"
#include "tools/lint/trial.h"

namespace regraft::lint {

// For each selected rule that is sound, the tests in which it fires.
using Witnesses = std::map<const rules::Rule*, std::vector<Witness>>;

// Finds rules that another one shadows, and pairs whose order only their names decide.
void CheckRivals(Review& review, const Witnesses& witnesses);

}  // namespace regraft::lint

#endif  // REGRAFT_TOOLS_LINT_RIVALS_H_
