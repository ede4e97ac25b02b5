#ifndef REGRAFT_TOOLS_CLI_SUMMARY_H_
#define REGRAFT_TOOLS_CLI_SUMMARY_H_

#include <string>

#include "backends/backend.h"

namespace regraft::cli {

// Says what `compile` wrote into `folder`, the sizes, what fell back and what to do next.
void PrintSummary(const backends::Job& job, const backends::Compilation& result,
                  const std::string& folder);

}  // namespace regraft::cli

#endif  // REGRAFT_TOOLS_CLI_SUMMARY_H_
