#include <filesystem>
#include <memory>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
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
  // The NAME_npu.c that has the names of the nodes.
  std::optional<std::string> nodes;
  std::optional<std::string> offset;
  bool as_json = false;
  bool shows_commands = false;
};

Store IntoOption(backends::Settings& settings, const char* option) {
  return [&settings, option](const std::string& value) { settings.Add(option, value); };
}

// Drivers print it in decimal, and debuggers often in hexadecimal.
uint32_t ParseOffset(const std::string& text) {
  uint32_t offset = 0;
  const bool is_number =
      text.starts_with("0x") ? absl::SimpleHexAtoi(text, &offset) : absl::SimpleAtoi(text, &offset);
  if (is_number && offset % 4 == 0) return offset;
  throw UsageError(absl::StrCat("--offset ", Quoted(text),
                                " is not a number of bytes that is a multiple of 4. Give the "
                                "`qread` that the driver printed."));
}

backends::Settings SettingsOf(const DisassembleOptions& options) {
  backends::Settings settings = options.settings;
  if (options.offset) settings.options["offset"] = absl::StrCat(ParseOffset(*options.offset));
  const std::string stem = std::filesystem::path(options.path).replace_extension();
  // `compile` writes the second only if the file's commands are not those of the C.
  for (const std::string& beside : {stem + "_npu.c", stem + ".nodes.txt"}) {
    if (std::error_code ignored; std::filesystem::is_regular_file(beside, ignored))
      settings.options["nodes"] = beside;
  }
  if (options.nodes) settings.options["nodes"] = *options.nodes;
  return settings;
}

void List(const std::string& contents, const DisassembleOptions& options,
          const backends::Settings& settings, const rules::Library& library) {
  using Form = backends::Listing::Form;
  const Form listed = options.as_json ? Form::kJson : Form::kText;
  for (const backends::Backend* backend : backends::AllBackends()) {
    const std::optional<backends::Listing> listing = backend->Disassemble(
        contents, library, settings, options.shows_commands ? Form::kCommands : listed);
    if (!listing) continue;
    Print(listing->text);
    if (listing->faults == 0) return;
    throw Error("the checker found " + Counted(listing->faults, "fault") + ".");
  }
  // This says so if the file is damaged.
  if (formats::IsTflite(contents)) formats::ReadTfliteLayout(contents);
  throw Error(
      "it is neither a .tflite file with an ethos-u operator, nor a NAME_npu.c, nor a payload "
      "for the NPU's driver. Compile the model for an ethos-u target first.");
}

bool Disassemble(const DisassembleOptions& options) {
  if (options.as_json && options.shows_commands)
    throw UsageError("--commands does not go with --json.");
  if (options.offset && options.shows_commands)
    throw UsageError("--commands does not go with --offset.");
  const backends::Settings settings = SettingsOf(options);
  const rules::Library library;
  library.RequireNoMistakes();
  const std::string contents = ReadFile(options.path);
  WithContext([&] { return options.path; }, [&] { List(contents, options, settings, library); });
  return true;
}

}  // namespace

Command DisassembleCommand() {
  const auto options = std::make_shared<DisassembleOptions>();
  return {
      "disassemble",
      "Lists and checks the commands for an Ethos-U",
      {{"", "FILE", "A compiled .tflite or .npz file, a NAME_npu.c, or a driver's payload",
        Into(options->path), Use::kRequired},
       {"--config", "FILE", "A .ini file that describes your board, as for Vela",
        IntoOption(options->settings, "config"), Use::kRepeated},
       {"--system-config", "NAME", "Which System_Config of those files the estimate assumes",
        IntoOption(options->settings, "system-config")},
       {"--memory-mode", "MODE", "Which regions the estimate takes for SRAM",
        IntoOption(options->settings, "memory-mode")},
       {"--offset", "BYTES", "Says what the NPU does there, for the driver's qread",
        Into(options->offset)},
       {"--nodes", "FILE", "The NAME_npu.c that names the nodes; by default the one beside FILE",
        Into(options->nodes)},
       {"--commands", "", "Lists each command as it is stored", Into(options->shows_commands)},
       JsonOption(options->as_json)},
      {{"The operations in a model that regraft or Vela compiled", "npu/net.tflite"},
       {"The same, with estimates for your board",
        "npu/net.tflite --config board.ini --system-config Mine"},
       {"The node at which the driver reported a fault", "npu/net_npu.c --offset 200"}},
      [options] { return Disassemble(*options); }};
}

}  // namespace regraft::cli
