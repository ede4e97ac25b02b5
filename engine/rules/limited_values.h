// Values that YAML allows, but that would make a key mean nothing, or the opposite of what it says.
// These throw an Error with its location.

#ifndef REGRAFT_ENGINE_RULES_LIMITED_VALUES_H_
#define REGRAFT_ENGINE_RULES_LIMITED_VALUES_H_

#include "engine/rules/reader.h"

namespace regraft::rules {

// For a list that stands for everything when it is left out. `list` may be null.
void RefuseEmptyList(const Yaml* list);

double ToleranceOf(const Reader& reader, const Yaml& yaml);

}  // namespace regraft::rules

#endif  // REGRAFT_ENGINE_RULES_LIMITED_VALUES_H_
