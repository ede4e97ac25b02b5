#include "backends/ethos_u/output/model_file.h"

#include "absl/strings/str_cat.h"
#include "backends/ethos_u/output/command_arrays.h"
#include "backends/ethos_u/output/raw_file.h"
#include "backends/ethos_u/output/tflite_file.h"
#include "engine/base/text.h"
#include "engine/base/usage_error.h"

namespace regraft::backends::ethos_u {

void AddModelFile(const Job& job, Image image, Compilation& compilation) {
  const Settings& settings = job.settings;
  const bool has_io_regions = settings.Has(kIoRegionsOption);
  if (has_io_regions) {
    if (settings.Text(kCopFormatOption) == "COP1")
      throw UsageError("--separate-io-regions needs --cop-format COP2.");
    Machine machine = MachineOf(job);
    machine.has_io_regions = true;
    image = BuildImage(job, machine);
    // These commands are not those of the C, so its comments cannot name their nodes.
    std::string& names = compilation.files[settings.name + ".nodes.txt"];
    names =
        "// `regraft disassemble` takes the names of nodes from here. Firmware does not need it.\n";
    size_t count = 0;
    for (const auto& [node, payload] : image.payloads)
      names += PrintCommandArray(count++, node, image);
  }
  const Program& program = image.program;
  image.is_cop2 = has_io_regions || settings.Text(kCopFormatOption) == "COP2";
  for (auto& [node, payload] : image.payloads) payload = image.PayloadFor(program.streams.at(node));
  if (settings.Text(kOutputFormatOption) != "raw") return AddTfliteFile(job, image, compilation);
  const std::string name = settings.name + ".npz";
  compilation.files[name] = RawFile(image);
  compilation.notes.push_back(ScratchNote(name, program));
  if (program.graph.states().empty()) return;
  const auto first_byte = [](const ir::State& state) {
    return absl::StrCat("0x",
                        absl::Hex(static_cast<uint8_t>(state.initial.bytes()[0]), absl::kZeroPad2));
  };
  compilation.notes.push_back(absl::StrCat(
      "Before the first run, fill the variables of ", name,
      " with these bytes, in order: ", Join(program.graph.states(), ", ", first_byte), "."));
}

}  // namespace regraft::backends::ethos_u
