#ifndef REGRAFT_TOOLS_CLI_PARSER_H_
#define REGRAFT_TOOLS_CLI_PARSER_H_

#include <string>
#include <vector>

#include "tools/cli/command.h"

namespace regraft::cli {

// Gives each option its values from the words after the command's name, or throws a UsageError.
// Returns false if the words ask for help instead.
bool Parse(const Command& command, const std::vector<std::string>& words);

}  // namespace regraft::cli

#endif  // REGRAFT_TOOLS_CLI_PARSER_H_
