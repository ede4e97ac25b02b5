#ifndef REGRAFT_ENGINE_REWRITE_ACCEPTANCE_H_
#define REGRAFT_ENGINE_REWRITE_ACCEPTANCE_H_

#include <optional>
#include <string>

#include "engine/rules/target.h"

namespace regraft::rewrite {

// Why the target does not take the node as it is, or nothing if it does.
std::optional<std::string> Objection(const rules::Target& target, const ir::Node& node);

}  // namespace regraft::rewrite

#endif  // REGRAFT_ENGINE_REWRITE_ACCEPTANCE_H_
