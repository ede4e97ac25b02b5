// Writes a command's results where the user asked for them, as docs/output.md describes. Both
// functions refuse to overwrite a file that the current ReadLog has.

#ifndef REGRAFT_ENGINE_BASE_OUTPUT_H_
#define REGRAFT_ENGINE_BASE_OUTPUT_H_

#include <string>
#include <vector>

#include "engine/base/files.h"

namespace regraft {

void WriteOutputFile(const std::string& path, const std::string& contents);

// Also removes what was earlier written into `folder` for the same `owner`, which is one word, if
// it is unchanged and not among `files`. Returns a note for each such file that had to stay.
std::vector<std::string> WriteOutputFolder(const std::string& folder, const std::string& owner,
                                           const FileSet& files);

}  // namespace regraft

#endif  // REGRAFT_ENGINE_BASE_OUTPUT_H_
