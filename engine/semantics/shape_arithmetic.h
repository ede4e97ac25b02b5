#ifndef REGRAFT_ENGINE_SEMANTICS_SHAPE_ARITHMETIC_H_
#define REGRAFT_ENGINE_SEMANTICS_SHAPE_ARITHMETIC_H_

#include <optional>

#include "engine/ir/graph.h"
#include "engine/lang/stage.h"

namespace regraft::semantics {

// The elements of a small tensor that the model works out from constants and shapes, in terms of
// the open dimensions of `stage`. Nothing if it depends on data, or takes more than a little work.
std::optional<lang::List> ElementsFromShapes(const ir::Value& value, lang::Stage& stage);

}  // namespace regraft::semantics

#endif  // REGRAFT_ENGINE_SEMANTICS_SHAPE_ARITHMETIC_H_
