// The header of a generated model. Users' programs rely on every name in it.

#ifndef REGRAFT_BACKENDS_C_MODEL_HEADER_H_
#define REGRAFT_BACKENDS_C_MODEL_HEADER_H_

#include <cstdint>
#include <string>

#include "engine/ir/graph.h"

namespace regraft::backends::c {

// `name` is the model's. `more_declarations` follow that of NAME_run().
std::string PrintHeader(const std::string& name, const ir::Graph& graph, int64_t arena_bytes,
                        const std::string& more_declarations);

}  // namespace regraft::backends::c

#endif  // REGRAFT_BACKENDS_C_MODEL_HEADER_H_
