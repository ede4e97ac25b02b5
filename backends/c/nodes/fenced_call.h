// A kernel's call in a build for testing it. The operands are copied to places with guard bytes
// around them, which harness/fence.h checks. From one run of the model to the next, the kernel is
// called in each way that its rule allows: whole, in place, and in strips.

#ifndef REGRAFT_BACKENDS_C_NODES_FENCED_CALL_H_
#define REGRAFT_BACKENDS_C_NODES_FENCED_CALL_H_

#include <string>
#include <vector>

#include "backends/c/files/source_file.h"

namespace regraft::backends::c {

// After this many runs, the kernel has been called in all those ways.
inline constexpr size_t kFencedTurns = 8;

// How the kernel is called in one of the runs, as the end of a sentence. It may be empty.
std::string FencedManner(const ir::Node& node, size_t turn);

// `arguments` are those of an ordinary call on whole tensors.
std::string FencedCall(const ir::Node& node, const std::vector<std::string>& arguments,
                       int64_t alignment, SourceFile& file);

}  // namespace regraft::backends::c

#endif  // REGRAFT_BACKENDS_C_NODES_FENCED_CALL_H_
