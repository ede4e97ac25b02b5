#ifndef REGRAFT_TOOLS_CLI_INSPECT_H_
#define REGRAFT_TOOLS_CLI_INSPECT_H_

#include "tools/compiler/compiler.h"

namespace regraft::cli {

// Lists the inputs and outputs of any model that `run` takes.
bool Inspect(const compiler::Request& request, bool as_json);

}  // namespace regraft::cli

#endif  // REGRAFT_TOOLS_CLI_INSPECT_H_
