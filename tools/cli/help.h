#ifndef REGRAFT_TOOLS_CLI_HELP_H_
#define REGRAFT_TOOLS_CLI_HELP_H_

#include <string>
#include <vector>

#include "tools/cli/command.h"

namespace regraft::cli {

// `term` on the left, and `text` wrapped between `column` and the edge of the page.
std::string Row(const std::string& term, const std::string& text, size_t column);

// The list of commands, with a first example.
std::string Overview(const std::vector<Command>& commands);

void PrintHelp(const Command& command);

}  // namespace regraft::cli

#endif  // REGRAFT_TOOLS_CLI_HELP_H_
