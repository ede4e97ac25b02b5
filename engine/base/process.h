// Running other programs. No shell is involved, so arguments stay text.

#ifndef REGRAFT_ENGINE_BASE_PROCESS_H_
#define REGRAFT_ENGINE_BASE_PROCESS_H_

#include <string>
#include <vector>

namespace regraft {

struct ProcessResult {
  // The exit status, or 128 plus the signal that ended it.
  int status = 0;
  // Standard output and standard error together.
  std::string output;
};

// Whether `program` is a path to an executable, or the name of one on PATH.
bool IsInstalled(const std::string& program);

// Runs `command` in `folder`, with no input, and waits for it. It is killed once it has taken
// `most_seconds` of processor time.
ProcessResult RunProcess(const std::vector<std::string>& command, const std::string& folder,
                         int most_seconds = 600);

}  // namespace regraft

#endif  // REGRAFT_ENGINE_BASE_PROCESS_H_
