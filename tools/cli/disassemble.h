// The command that lists what a compiled model asks of an Ethos-U.

#ifndef REGRAFT_TOOLS_CLI_DISASSEMBLE_H_
#define REGRAFT_TOOLS_CLI_DISASSEMBLE_H_

#include <string>

namespace regraft::cli {

struct DisassembleOptions {
  std::string path;
  // Empty to tell it from the regions that the commands use.
  std::string memory_mode;
  bool as_json = false;
  bool shows_commands = false;
};

// Throws an Error after the listing if the checker found a fault.
bool Disassemble(const DisassembleOptions& options);

}  // namespace regraft::cli

#endif  // REGRAFT_TOOLS_CLI_DISASSEMBLE_H_
