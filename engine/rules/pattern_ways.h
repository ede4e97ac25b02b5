// Spells out a pattern: one way for each choice of alternatives, with named patterns filled in.

#ifndef REGRAFT_ENGINE_RULES_PATTERN_WAYS_H_
#define REGRAFT_ENGINE_RULES_PATTERN_WAYS_H_

#include <map>
#include <vector>

#include "engine/rules/pattern.h"

namespace regraft::rules {

// The variables that one way binds, with the types that they have there.
using WayTypes = std::map<size_t, lang::Type>;

// Fills the variables, nodes, ways and alternatives of `pattern`, and checks its code in the scope
// of `checker`. `definition` is the named pattern whose code this is, or null.
//
// Throws an Error with its location.
std::vector<WayTypes> SpellOutWays(const lang::Span& code, const NamedPattern* definition,
                                   const Library& library, const lang::Checker& checker,
                                   Pattern& pattern);

}  // namespace regraft::rules

#endif  // REGRAFT_ENGINE_RULES_PATTERN_WAYS_H_
