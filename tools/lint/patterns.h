// What can be said of patterns with no graph at hand.

#ifndef REGRAFT_TOOLS_LINT_PATTERNS_H_
#define REGRAFT_TOOLS_LINT_PATTERNS_H_

#include <optional>

#include "engine/rules/pattern.h"
#include "tools/lint/logic.h"

namespace regraft::lint {

// What holds of the pattern's variables whenever it matches.
Formula FactsOf(const rules::Pattern& pattern);
// What holds of the attributes of any node of this operator.
Formula FactsOf(const rules::Operator& op);

// If `general` is sure to match wherever `special` does: what the latter calls its variables.
std::optional<Vocabulary::Renaming> Covers(const rules::Pattern& general,
                                           const rules::Pattern& special);

}  // namespace regraft::lint

#endif  // REGRAFT_TOOLS_LINT_PATTERNS_H_
