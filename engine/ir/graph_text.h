// A graph as text, for people to read.

#ifndef REGRAFT_ENGINE_IR_GRAPH_TEXT_H_
#define REGRAFT_ENGINE_IR_GRAPH_TEXT_H_

#include <string>
#include <vector>

#include "engine/base/text.h"
#include "engine/ir/graph.h"

namespace regraft::ir {

// A value's name, or for a constant its type or its one element. Null is "none".
std::string OperandText(const Value* value);

// As in "perm=[1, 0]". Attributes at their defaults are left out.
std::vector<std::string> AttributeTexts(const Node& node);

// As in "y: float32[3,2] = Transpose(x, perm=[1, 0])".
std::string NodeText(const Node& node);

// One line for each input, node and output.
std::string GraphText(const Graph& graph);

}  // namespace regraft::ir

#endif  // REGRAFT_ENGINE_IR_GRAPH_TEXT_H_
