#ifndef REGRAFT_TOOLS_CLI_SUMMARY_H_
#define REGRAFT_TOOLS_CLI_SUMMARY_H_

#include <string>

#include "backends/backend.h"

namespace regraft::cli {

// Says what `compile` wrote into `folder`, the sizes and what fell back.
void PrintSummary(const backends::Job& job, const backends::Compilation& result,
                  const std::string& folder);

void PrintNextSteps(const backends::Job& job);

}  // namespace regraft::cli

#endif  // REGRAFT_TOOLS_CLI_SUMMARY_H_
