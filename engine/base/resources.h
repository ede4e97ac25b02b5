// Where ResourcePath() looks for share/regraft, which has the files that ship with the program.

#ifndef REGRAFT_ENGINE_BASE_RESOURCES_H_
#define REGRAFT_ENGINE_BASE_RESOURCES_H_

#include <string>

namespace regraft {

// For a program that links the library: where share/regraft is, if not beside that program.
// Call it before any thread starts.
void AddResourceFolder(const std::string& folder);

}  // namespace regraft

#endif  // REGRAFT_ENGINE_BASE_RESOURCES_H_
