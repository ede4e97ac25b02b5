#include <memory>

#include "backends/backend.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/formats/tflite/import.h"
#include "engine/formats/tflite/layout.h"
#include "engine/rules/library.h"
#include "tools/cli/commands.h"
#include "tools/cli/terminal.h"

namespace regraft::cli {
namespace {

struct DisassembleOptions {
  std::string path;
  backends::Settings settings;
  bool as_json = false;
  bool shows_commands = false;
};

Store IntoOption(backends::Settings& settings, const char* option) {
  return [&settings, option](const std::string& value) { settings.Add(option, value); };
}

void List(const std::string& contents, const DisassembleOptions& options,
          const rules::Library& library) {
  using Form = backends::Listing::Form;
  const Form listed = options.as_json ? Form::kJson : Form::kText;
  for (const backends::Backend* backend : backends::AllBackends()) {
    const std::optional<backends::Listing> listing = backend->Disassemble(
        contents, library, options.settings, options.shows_commands ? Form::kCommands : listed);
    if (!listing) continue;
    Print(listing->text);
    if (listing->faults == 0) return;
    throw Error("the checker found " + Counted(listing->faults, "fault") + ".");
  }
  // This says so if the file is damaged.
  if (formats::IsTflite(contents)) formats::ReadTfliteLayout(contents);
  throw Error(
      "it is neither a .tflite file with an ethos-u operator nor a payload for the NPU's "
      "driver. Compile the model for an ethos-u target first.");
}

bool Disassemble(const DisassembleOptions& options) {
  if (options.as_json && options.shows_commands)
    throw UsageError("--commands does not go with --json.");
  const rules::Library library;
  library.RequireNoMistakes();
  const std::string contents = ReadFile(options.path);
  WithContext([&] { return options.path; }, [&] { List(contents, options, library); });
  return true;
}

}  // namespace

Command DisassembleCommand() {
  const auto options = std::make_shared<DisassembleOptions>();
  return {"disassemble",
          "Lists and checks the commands for an Ethos-U",
          {{"", "FILE", "A compiled .tflite or .npz file, or a driver's payload",
            Into(options->path), Use::kRequired},
           {"--config", "FILE", "A .ini file that describes your board, as for Vela",
            IntoOption(options->settings, "config"), Use::kRepeated},
           {"--system-config", "NAME", "Which System_Config of those files the estimate assumes",
            IntoOption(options->settings, "system-config")},
           {"--memory-mode", "MODE", "Which regions the estimate takes for SRAM",
            IntoOption(options->settings, "memory-mode")},
           {"--commands", "", "Lists each command as it is stored", Into(options->shows_commands)},
           JsonOption(options->as_json)},
          {{"The operations in a model that regraft or Vela compiled", "npu/net.tflite"},
           {"The same, with estimates for your board",
            "npu/net.tflite --config board.ini --system-config Mine"}},
          [options] { return Disassemble(*options); }};
}

}  // namespace regraft::cli
