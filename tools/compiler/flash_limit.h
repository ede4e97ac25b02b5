#ifndef REGRAFT_TOOLS_COMPILER_FLASH_LIMIT_H_
#define REGRAFT_TOOLS_COMPILER_FLASH_LIMIT_H_

#include "tools/compiler/compiler.h"

namespace regraft::compiler {

// Of the node's constants, as the graph has them.
int64_t PlainBytes(const ir::Node& node);

// Throws if the target's output is not built into a program.
backends::FlashUse MeasureFlash(const backends::Job& job, const backends::Compilation& compilation);

// Measures the flash that `compilation` takes, and adds that to its figures and notes. If it is
// past the request's limit, this throws an Error that says what is large, and what would fit.
void CheckFlashLimit(const Request& request, const backends::Job& job,
                     backends::Compilation& compilation);

}  // namespace regraft::compiler

#endif  // REGRAFT_TOOLS_COMPILER_FLASH_LIMIT_H_
