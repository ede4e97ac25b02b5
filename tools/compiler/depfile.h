#ifndef REGRAFT_TOOLS_COMPILER_DEPFILE_H_
#define REGRAFT_TOOLS_COMPILER_DEPFILE_H_

#include <string>
#include <vector>

namespace regraft::compiler {

// Tells Make or Ninja that `output` depends on these files and folders, and on this program.
std::string DepfileText(const std::string& output, std::vector<std::string> inputs);

}  // namespace regraft::compiler

#endif  // REGRAFT_TOOLS_COMPILER_DEPFILE_H_
