// The rule files that `lint` and `test` look at.

#ifndef REGRAFT_TOOLS_CLI_RULE_FILES_H_
#define REGRAFT_TOOLS_CLI_RULE_FILES_H_

#include <string>
#include <vector>

#include "tools/cli/command.h"

namespace regraft::cli {

struct RuleFiles {
  // Those to look at; the built-in ones if there are none.
  std::vector<std::string> paths;
  // More to load, which those may rely on.
  std::vector<std::string> rule_paths;

  Option PathsOption() {
    return {"", "PATH", "Rule files or folders; by default the built-in ones", Into(paths),
            Use::kRepeated};
  }

  std::vector<std::string> AllPaths() const {
    std::vector<std::string> all = paths;
    all.insert(all.end(), rule_paths.begin(), rule_paths.end());
    return all;
  }
};

}  // namespace regraft::cli

#endif  // REGRAFT_TOOLS_CLI_RULE_FILES_H_
