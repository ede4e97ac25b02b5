// What can be said of patterns with no graph at hand.

#ifndef REGRAFT_TOOLS_LINT_PATTERNS_H_
#define REGRAFT_TOOLS_LINT_PATTERNS_H_

#include <vector>

#include "engine/rules/pattern.h"
#include "tools/lint/logic.h"

namespace regraft::lint {

// What holds of the pattern's variables whenever it matches.
Formula FactsOf(const rules::Pattern& pattern);
Formula FactsOf(const rules::Pattern& pattern, const rules::Pattern::Way& way);
// What holds of the attributes of any node of this operator.
Formula FactsOf(const rules::Operator& op);

// For each way of `general` that is sure to match wherever this way of `special` does: what the
// latter calls its variables.
std::vector<Vocabulary::Renaming> Covers(const rules::Pattern& general,
                                         const rules::Pattern& special,
                                         const rules::Pattern::Way& way);

}  // namespace regraft::lint

#endif  // REGRAFT_TOOLS_LINT_PATTERNS_H_
