#ifndef REGRAFT_TOOLS_LINT_ALLOWANCE_H_
#define REGRAFT_TOOLS_LINT_ALLOWANCE_H_

#include <string>

#include "engine/base/error.h"

namespace regraft::lint {

// Whether this line, or a comment line above it, says `# lint: allow CODE`.
bool IsAllowed(const Location& where, const std::string& code);

}  // namespace regraft::lint

#endif  // REGRAFT_TOOLS_LINT_ALLOWANCE_H_
