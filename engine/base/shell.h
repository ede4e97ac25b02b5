#ifndef REGRAFT_ENGINE_BASE_SHELL_H_
#define REGRAFT_ENGINE_BASE_SHELL_H_

#include <string>

namespace regraft {

// A name from a model, for a message that suggests a command. Pasted into bash or zsh, it is one
// word that stands for exactly that name.
std::string ShellArgument(const std::string& name);

}  // namespace regraft

#endif  // REGRAFT_ENGINE_BASE_SHELL_H_
