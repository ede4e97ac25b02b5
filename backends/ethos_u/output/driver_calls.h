// The C that hands the commands to Arm's core driver. The fallback's back end writes the rest.

#ifndef REGRAFT_BACKENDS_ETHOS_U_OUTPUT_DRIVER_CALLS_H_
#define REGRAFT_BACKENDS_ETHOS_U_OUTPUT_DRIVER_CALLS_H_

#include "backends/ethos_u/output/image.h"

namespace regraft::backends::ethos_u {

// Returns NAME_npu.c, which has a function for each opaque node, and makes that the node's kernel.
std::string PrintDriverCalls(const std::string& name, const Settings& settings, Image& image);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_OUTPUT_DRIVER_CALLS_H_
