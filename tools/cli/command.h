// A command of the program, as data. The parser, the help and the shell completions all read it.

#ifndef REGRAFT_TOOLS_CLI_COMMAND_H_
#define REGRAFT_TOOLS_CLI_COMMAND_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/usage_error.h"

namespace regraft::cli {

// Takes an option's value. For a bad one, it throws a UsageError that says what to write.
using Store = std::function<void(const std::string&)>;

Store Into(bool& flag);
Store Into(std::string& text);
Store Into(std::optional<std::string>& text);
Store Into(std::vector<std::string>& texts);
// These refuse negative numbers.
Store Into(int& count);
Store Into(uint32_t& seed);
Store Into(std::optional<int64_t>& bytes);
Store Into(std::optional<double>& number);

enum class Use : uint8_t { kOptional, kRequired, kRepeated };

struct Option {
  // Such as "--target". It is empty for a word that is known by its position.
  std::string name;
  // What the help calls the value; a flag has none. Shells complete MODEL, FILE and PATH as files,
  // DIR as folders and TARGET as targets.
  std::string value;
  std::string help;
  Store store;
  Use use = Use::kOptional;
  // If not empty, the values allowed.
  std::vector<std::string> choices;
  std::string short_name;
  std::string heading = "Options";

  bool is_positional() const { return name.empty(); }
  // "--target TARGET", "-o DIR" or "MODEL".
  std::string Spelling() const;
};

// -o or --output.
Option OutputOption(std::string value, std::string help, std::string& path,
                    Use use = Use::kRequired);
Option JsonOption(bool& as_json);
Option RulesOption(std::vector<std::string>& paths);

struct Example {
  std::string purpose;
  // What follows the command's name. A test runs it.
  std::string arguments;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::vector<Example> examples;
  // Returns whether it succeeded, or throws. It owns what the options store into.
  std::function<bool()> run;
};

}  // namespace regraft::cli

#endif  // REGRAFT_TOOLS_CLI_COMMAND_H_
