// All that the program prints goes through here. Control characters other than line ends and tabs
// are spelled out, so that no name in a model can steer the terminal.

#ifndef REGRAFT_TOOLS_CLI_TERMINAL_H_
#define REGRAFT_TOOLS_CLI_TERMINAL_H_

#include <cstdint>
#include <string_view>

namespace regraft::cli {

// A style shows only on a terminal, and not if NO_COLOR is set or TERM is dumb.
enum class Style : uint8_t { kPlain, kStrong, kGood, kWarning, kBad };

// To standard output. Throws an Error if that fails, unless it is a pipe whose reader has left.
void Print(std::string_view text, Style style = Style::kPlain);

void PrintError(std::string_view text, Style style = Style::kPlain);

// Says what is going on, if standard error is a terminal. The line stays until the next call to
// anything here, and an empty text clears it. Any thread may call this.
void ShowProgress(std::string_view text);

}  // namespace regraft::cli

#endif  // REGRAFT_TOOLS_CLI_TERMINAL_H_
