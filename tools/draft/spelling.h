// Names, values and tensors from a model, as a rule file spells them. Nothing that a model says can
// break out of its place in the file.

#ifndef REGRAFT_TOOLS_DRAFT_SPELLING_H_
#define REGRAFT_TOOLS_DRAFT_SPELLING_H_

#include <string>

#include "engine/formats/undefined.h"

namespace regraft::draft {

// Bare if it is a plain word, and otherwise in quotes.
std::string YamlText(const std::string& text);
// Lines that start with `#`, after `indent`.
std::string Comment(const std::string& text, const std::string& indent = "");
// As `default` and a test's `attrs` take it.
std::string AttributeValue(const lang::Value& value);

// With 1 for each open dimension.
ir::TensorType FixedType(const ir::TensorType& type);
// As in "int8[1,8] q(0.5, -3)".
std::string TypeSpelling(const ir::TensorType& type);
// With its elements, for a test's `given`.
std::string GivenSpelling(const formats::UndefinedNode::Input& input);

}  // namespace regraft::draft

#endif  // REGRAFT_TOOLS_DRAFT_SPELLING_H_
