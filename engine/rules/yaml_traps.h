#ifndef REGRAFT_ENGINE_RULES_YAML_TRAPS_H_
#define REGRAFT_ENGINE_RULES_YAML_TRAPS_H_

#include <vector>

#include "engine/rules/yaml.h"

namespace regraft::rules {

// The keys that say what a document defines, as a regular expression.
inline constexpr const char* kDefiningKeys = "op|rule|target|pattern|lemma|functions|domain";

// Notes what YAML reads without complaint, but not as the author meant it: a key that comes twice,
// a comment that swallows the next line of code, a stray comma, and a fraction such as `1/4`.
void FindTraps(const Yaml& yaml, std::vector<Diagnostic>& mistakes);

// Parts the definitions that a missing `---` has run together, with one mistake for each such
// place.
std::vector<Yaml> Separated(std::vector<Yaml> documents, std::vector<Diagnostic>& mistakes);

// Throws if an item of a list of names is several names, as in `[Relu Clip]`.
void RefuseSeveralNames(const Yaml& item);

}  // namespace regraft::rules

#endif  // REGRAFT_ENGINE_RULES_YAML_TRAPS_H_
