#include "tools/cli/help.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/base/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/terminal.h"

namespace regraft::cli {
namespace {

constexpr size_t kPageWidth = 80;
constexpr size_t kCommandColumn = 15;
constexpr size_t kOptionColumn = 28;

std::string OptionRow(const Option& option) {
  const std::string term = option.short_name.empty() ? option.Spelling()
                                                     : absl::StrCat(option.short_name, ", ",
                                                                    option.name, " ", option.value);
  std::string text = option.help;
  if (!option.choices.empty())
    absl::StrAppend(&text, " (", absl::StrJoin(option.choices, ", "), ")");
  if (option.use == Use::kRepeated && !option.is_positional()) text += " (repeatable)";
  return Row(term, text, kOptionColumn);
}

std::string Usage(const Command& command) {
  std::string usage = "regraft " + command.name;
  bool has_more = false;
  for (const Option& option : command.options) {
    if (option.use == Use::kRequired) {
      absl::StrAppend(&usage, " ", option.Spelling());
    } else if (option.is_positional()) {
      absl::StrAppend(&usage, " [", option.value, option.use == Use::kRepeated ? "...]" : "]");
    } else {
      has_more = true;
    }
  }
  return has_more ? usage + " [OPTIONS]" : usage;
}

void PrintSection(const std::string& heading, const std::string& body) {
  Print("\n" + heading + ":\n", Style::kStrong);
  Print(body);
}

}  // namespace

std::string Row(const std::string& term, const std::string& text, size_t column) {
  std::string rows;
  std::string line = "  " + term;
  bool is_full = line.size() + 2 > column;
  for (const absl::string_view word :
       absl::StrSplit(text, absl::ByAnyChar(" \n"), absl::SkipEmpty())) {
    if (std::exchange(is_full, false) || line.size() + 1 + word.size() > kPageWidth) {
      absl::StrAppend(&rows, std::exchange(line, ""), "\n");
    }
    line.resize(std::max(line.size() + 1, column), ' ');
    absl::StrAppend(&line, word);
  }
  return absl::StrCat(rows, line, "\n");
}

std::string Overview(const std::vector<Command>& commands) {
  std::string text =
      "regraft compiles neural networks for microcontrollers, FPGAs and NPUs.\n\n"
      "Usage:\n  regraft COMMAND [OPTIONS]\n  regraft --version\n\nCommands:\n";
  for (const Command& command : commands)
    text += Row(command.name, command.summary, kCommandColumn);
  return absl::StrCat(text, "\nTo start:\n  regraft ", commands[0].name, " ",
                      commands[0].examples[0].arguments, "\n  regraft help ", commands[0].name,
                      "\n");
}

void PrintHelp(const Command& command) {
  Print(command.summary + ".\n");
  PrintSection("Usage", "  " + Usage(command) + "\n");
  PrintSection("Examples", Join(command.examples, "", [&](const Example& example) {
                 return absl::StrCat("  # ", example.purpose, "\n  regraft ", command.name,
                                     example.arguments.empty() ? "" : " ", example.arguments, "\n");
               }));
  std::string heading;
  for (const Option& option : command.options) {
    if (std::exchange(heading, option.heading) != option.heading) PrintSection(heading, "");
    Print(OptionRow(option));
  }
}

Command HelpCommand(const std::vector<Command>& others) {
  const auto name = std::make_shared<std::string>();
  std::vector<std::string> names = NamesOf(others);
  names.emplace_back("help");
  return {"help",
          "Lists the commands, or a command's options and examples",
          {{"", "COMMAND", "The command", Into(*name), Use::kOptional, names}},
          {{"The same as regraft compile --help", "compile"}},
          [name] {
            const std::vector<Command> commands = AllCommands();
            if (name->empty()) {
              Print(Overview(commands));
            } else {
              PrintHelp(commands.at(IndexOfName(commands, *name)));
            }
            return true;
          }};
}

}  // namespace regraft::cli
