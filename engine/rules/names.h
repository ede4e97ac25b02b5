// Names that both the readers and the writers of rule files need.

#ifndef REGRAFT_ENGINE_RULES_NAMES_H_
#define REGRAFT_ENGINE_RULES_NAMES_H_

#include <array>
#include <string>

namespace regraft::rules {

// In the order of ir::AttributeType, from after kNone.
inline constexpr std::array kAttributeTypeNames = {"bool",   "int",  "float",  "string", "dtype",
                                                   "tensor", "ints", "floats", "strings"};

// The text itself if an attribute can have that name. Otherwise `_` stands for each character that
// is no letter or digit, goes before a leading digit, and follows a reserved word.
std::string AttributeNameFor(std::string text);

}  // namespace regraft::rules

#endif  // REGRAFT_ENGINE_RULES_NAMES_H_
