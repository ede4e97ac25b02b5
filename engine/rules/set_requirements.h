#ifndef REGRAFT_ENGINE_RULES_SET_REQUIREMENTS_H_
#define REGRAFT_ENGINE_RULES_SET_REQUIREMENTS_H_

#include "engine/rules/reader.h"

namespace regraft::rules {

// Reads the target's `members`, and holds its sets to those and to the ones that it inherits. A
// member that fails is left out, so no rule ever sees it. A set that fails as a whole is a mistake.
// `checker` has the sets.
void ReadSetRequirements(Reader& reader, const lang::Checker& checker, Target& target);

}  // namespace regraft::rules

#endif  // REGRAFT_ENGINE_RULES_SET_REQUIREMENTS_H_
