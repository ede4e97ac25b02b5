// The API of a generated model: the functions that its header declares.

#ifndef REGRAFT_BACKENDS_C_MODEL_INTERFACE_H_
#define REGRAFT_BACKENDS_C_MODEL_INTERFACE_H_

#include <string>

#include "backends/c/files/source_file.h"
#include "backends/c/model/resumption.h"
#include "backends/memory/plan.h"

namespace regraft::backends::c {

// Throws unless `name` can be the prefix of C files and symbols.
void CheckModelName(const std::string& name);

// Keeps the names of the API from being handed out.
void ReserveInterface(const std::string& name, const ir::Graph& graph, Identifiers& identifiers);

// Appends the definitions to `file`. `calls` are the statements that run the nodes.
// `resumption` may be null.
void PrintInterface(const std::string& name, const ir::Graph& graph, const MemoryPlan& plan,
                    const std::string& calls, bool reports_layers, const Resumption* resumption,
                    SourceFile& file);

}  // namespace regraft::backends::c

#endif  // REGRAFT_BACKENDS_C_MODEL_INTERFACE_H_
