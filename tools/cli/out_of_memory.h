#ifndef REGRAFT_TOOLS_CLI_OUT_OF_MEMORY_H_
#define REGRAFT_TOOLS_CLI_OUT_OF_MEMORY_H_

namespace regraft::cli {

// From now on, an allocation that fails ends the program with a message and this status. It does
// not throw, since Abseil's tables and protobuf's messages cannot be destroyed safely after that.
void ExitWhenOutOfMemory(int status);

}  // namespace regraft::cli

#endif  // REGRAFT_TOOLS_CLI_OUT_OF_MEMORY_H_
