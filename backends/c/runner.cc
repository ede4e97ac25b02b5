#include "backends/c/runner.h"

#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/base/process.h"

namespace regraft::backends::c {
namespace {

using Command = std::vector<std::string>;

// As in runtime/harness.c.
constexpr int kRequirementFailed = 3;
constexpr std::array kMeasurements = {"instructions", "ram_bytes", "flash_bytes"};

bool IsEmulated(const rules::Target& target) { return target.settings.contains("emulator"); }

std::string InstallAdvice(const rules::Target& target, const std::string& tool) {
  return absl::StrCat("On Debian or Ubuntu: apt-get install ",
                      absl::StrJoin(target.Setting(tool + "_packages"), " "));
}

Command With(Command command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

// Tells the harness which inputs and outputs there are.
std::string PortsHeader(const ir::Graph& graph) {
  std::string text = "#define FOR_EACH_INPUT(DO)";
  for (size_t k = 0; k < graph.inputs().size(); ++k) absl::StrAppend(&text, " DO(", k, ")");
  text += "\n#define FOR_EACH_OUTPUT(DO)";
  for (size_t k = 0; k < graph.outputs().size(); ++k) absl::StrAppend(&text, " DO(", k, ")");
  return text + "\n";
}

Command BoardOptions(const rules::Target& target, const std::string& runtime) {
  Command options = {runtime + "/board.c", "-nostartfiles"};
  for (const char* name :
       {"board_flash_start", "board_flash_bytes", "board_ram_start", "board_ram_bytes"}) {
    options.push_back(absl::StrCat("-Wl,--defsym=", name, "=", target.Setting(name)[0]));
  }
  return With(options, {"-T", runtime + "/board.ld"});
}

void Build(const rules::Target& target, const std::string& folder) {
  const std::string runtime = ResourcePath("c-runtime");
  const Command compile = With(target.Setting("compiler"), {"-std=c99", "-I.", "-c", "net.c"});
  Command link = With(target.Setting(target.settings.contains("linker") ? "linker" : "compiler"),
                      {"-std=c99", "-I.", "-o", "program", runtime + "/harness.c", "net.o"});
  link =
      With(link, IsEmulated(target) ? BoardOptions(target, runtime) : Command{runtime + "/host.c"});
  for (const Command& step : {compile, With(link, {"-lm"})}) {
    const ProcessResult result = RunProcess(step, folder);
    if (result.status == 0) continue;
    const bool lacks_libc = absl::StrContains(result.output, "math.h: No such file") ||
                            absl::StrContains(result.output, "'math.h' file not found");
    throw Error(absl::StrCat(absl::StrContains(result.output, "board is too small")
                                 ? "the model does not fit the emulated board"
                                 : step[0] + " could not build the generated C",
                             ":\n", result.output.substr(0, 4000),
                             lacks_libc ? InstallAdvice(target, "compiler") : ""));
  }
}

// Reads what the harness wrote: for each output its sizes and its bytes, and then the measurements.
class Results {
 public:
  explicit Results(std::string bytes) : bytes_(std::move(bytes)) {}

  int64_t Number() { return ir::LoadElement(ir::kInt64, Take(sizeof(int64_t)).data(), 0).integer; }

  ir::Tensor Tensor(const ir::TensorType& largest) {
    ir::TensorType type = largest;
    for (ir::Dim& dim : type.shape) dim = ir::Dim::Fixed(Number());
    type.Validate();
    return {type, Take(largest.ByteCount()).substr(0, type.ByteCount())};
  }

 private:
  std::string Take(size_t count) {
    if (count > bytes_.size() - next_) throw Error("the generated program's results are cut off.");
    next_ += count;
    return bytes_.substr(next_ - count, count);
  }

  std::string bytes_;
  size_t next_ = 0;
};

}  // namespace

std::optional<std::string> MissingTool(const rules::Target& target) {
  for (const char* tool : {"compiler", "linker", "emulator"}) {
    if (!target.settings.contains(tool) || IsInstalled(target.Setting(tool)[0])) continue;
    return absl::StrCat("running on ", target.name, " needs ", target.Setting(tool)[0],
                        ", which is not on the PATH. ", InstallAdvice(target, tool));
  }
  return std::nullopt;
}

Outcome BuildAndRun(const Job& job, FileSet sources, const std::vector<ir::Tensor>& inputs) {
  sources["ports.h"] = PortsHeader(job.graph);
  std::string& input_bytes = sources["inputs.bin"];
  for (const ir::Tensor& input : inputs) input_bytes += input.bytes();
  const TemporaryFolder folder;
  WriteFiles(folder.path(), sources);
  Build(job.target, folder.path());

  const ProcessResult run = RunProcess(
      IsEmulated(job.target) ? With(job.target.Setting("emulator"), {"-kernel", "program"})
                             : Command{folder / "program"},
      folder.path());
  if (run.status == kRequirementFailed) {
    throw Refusal("the generated code refused these inputs. `--target reference` says why.");
  }
  if (run.status != 0) {
    throw Error(
        absl::StrCat("the generated program ended with status ", run.status, ": ", run.output));
  }

  Results results(ReadFile(folder / "outputs.bin"));
  Outcome outcome;
  for (const ir::Port& output : job.graph.outputs())
    outcome.outputs.push_back(results.Tensor(output.value->type));
  for (const char* name : kMeasurements) {
    if (IsEmulated(job.target)) outcome.measurements[name] = results.Number();
  }
  return outcome;
}

}  // namespace regraft::backends::c
