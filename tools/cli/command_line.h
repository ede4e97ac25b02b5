#ifndef REGRAFT_TOOLS_CLI_COMMAND_LINE_H_
#define REGRAFT_TOOLS_CLI_COMMAND_LINE_H_

namespace regraft::cli {

// The whole program. One with a back end of its own registers that, and then calls this.
//
// Returns 0 on success, 1 if the model, a rule or a check failed, and 2 for wrong usage.
int Main(int argc, const char* const* argv);

}  // namespace regraft::cli

#endif  // REGRAFT_TOOLS_CLI_COMMAND_LINE_H_
