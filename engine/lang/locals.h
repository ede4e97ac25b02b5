// The variables and loop counters that staged code declares.

#ifndef REGRAFT_ENGINE_LANG_LOCALS_H_
#define REGRAFT_ENGINE_LANG_LOCALS_H_

#include <string>
#include <vector>

#include "engine/lang/stage.h"

namespace regraft::lang {

// float16 is computed on as float32.
ir::DType VariableType(ir::DType dtype);

loops::VariablePtr NewVariable(Stage& stage, const std::string& name, ir::DType dtype);

// An integer wraps. A float goes into an integer only if the code says how.
loops::ExprPtr ForVariable(Stage& stage, const Value& value, ir::DType dtype);

// The names of a pack's counters: p0, p1, ...
void AppendNames(std::vector<std::string>& names, const std::string& pack, size_t count);

// The counters of one pack, among those of a nest of loops.
List Part(const List& list, size_t first, size_t count);

}  // namespace regraft::lang

#endif  // REGRAFT_ENGINE_LANG_LOCALS_H_
