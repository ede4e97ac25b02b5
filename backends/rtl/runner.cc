#include "backends/rtl/runner.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "backends/rtl/bench_source.h"
#include "backends/rtl/verilog.h"
#include "backends/toolchain/toolchain.h"
#include "engine/base/error.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "re2/re2.h"

namespace regraft::backends::rtl {
namespace {

constexpr size_t kMostShown = 4000;

// Each parameter is a file of its name. With no argument it packs, and with one it unpacks.
constexpr const char* kHostMain = R"(#include <stdio.h>
#include <stdlib.h>

#include "$0_host.h"

static void transfer(const char* name, void* data, size_t size, int writes) {
  FILE* file = fopen(name, writes ? "wb" : "rb");
  if (!file || (writes ? fwrite(data, 1, size, file) : fread(data, 1, size, file)) != size) exit(2);
  if (fclose(file) != 0) exit(2);
}

int main(int count, char** arguments) {
  if (count == 1) {
$1  } else {
$2  }
  return 0;
}
)";

std::string HostCall(const std::string& function, const std::vector<HostArray>& arrays) {
  std::string before;
  std::string after;
  for (const HostArray& array : arrays) {
    absl::StrAppend(&before, "    static ", TypeName(array.dtype), " ", array.name, "[",
                    array.size + 1, "];\n");
    absl::SubstituteAndAppend(array.is_written ? &after : &before,
                              "    transfer(\"$0\", $0, $1, $2);\n", array.name,
                              array.size * array.dtype.bytes(), array.is_written ? 1 : 0);
  }
  return absl::StrCat(before, "    if (", function, "(",
                      Join(arrays, ", ", [](const HostArray& array) { return array.name; }),
                      ") != 0) return 1;\n", after);
}

// Returns what it prints.
std::string RunStep(const toolchain::Command& command, const std::string& folder,
                    const std::string& aim) {
  const ProcessResult result = RunProcess(command, folder);
  if (result.status == 0) return result.output;
  throw Error(
      absl::StrCat(command[0], " could not ", aim, ":\n", result.output.substr(0, kMostShown)));
}

void RunHost(const toolchain::Command& command, const std::string& folder) {
  const int status = RunProcess(command, folder).status;
  if (status == 1)
    throw Refusal("the generated code refused these inputs. `--target reference` says why.");
  if (status != 0) throw Error(absl::StrCat("the host's code failed, with status ", status, "."));
}

// The bytes of one frame. All the frames in `text` must be the same.
std::string FrameBytes(const std::string& text, const std::string& port, int frames) {
  std::string bytes;
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    if (!std::ranges::all_of(line, absl::ascii_isxdigit))
      throw Error(absl::StrCat("the design gives undefined bits on ", port, "."));
    const std::string word = absl::HexStringToBytes(line);
    bytes.append(word.rbegin(), word.rend());
  }
  const size_t size = bytes.size() / frames;
  for (int frame = 1; frame < frames; ++frame) {
    if (bytes.compare(frame * size, size, bytes, 0, size) == 0) continue;
    throw Error(absl::StrCat(
        "the design gives another result on ", port, " when the same frame comes again",
        frame > frames / 2 ? " with stalls" : "", ". One of its blocks is faulty."));
  }
  return bytes.substr(0, size);
}

Figures CyclesIn(const std::string& log, int frames) {
  std::vector<int64_t> ends(frames);
  re2::StringPiece rest(log);
  const RE2 line(R"(frame (\d+) ends after (\d+) cycles)");
  for (int64_t frame = 0, cycles = 0; RE2::FindAndConsume(&rest, line, &frame, &cycles);)
    ends.at(frame) = std::max(ends.at(frame), cycles);
  return {{"latency_cycles", ends[0]},
          {"cycles_per_frame", ends[frames / 2] - ends[frames / 2 - 1]}};
}

}  // namespace

std::optional<std::string> MissingTool(const rules::Target& target) {
  if (auto missing = toolchain::MissingProgram(target, "simulator", "running on")) return missing;
  return toolchain::MissingProgram(target, "compiler", "running on");
}

std::string Simulate(const rules::Target& target, const FileSet& files, const std::string& folder) {
  toolchain::Command build = target.Setting("simulator");
  for (const auto& file : files) {
    if (file.first.ends_with(".v")) build.push_back(file.first);
  }
  RunStep(build, folder, "build the design");
  std::string log = RunStep(target.Setting("simulation"), folder, "simulate the design");
  if (!absl::StrContains(log, "Wrong words: 0."))
    throw Error("the test bench failed:\n" + log.substr(0, kMostShown));
  return log;
}

Outcome BuildAndRun(const Job& job, const dataflow::Plan& plan, FileSet files,
                    const HostSource& host, const std::vector<ir::Tensor>& inputs) {
  const std::string& name = job.settings.name;
  const dataflow::Design& design = plan.design;
  // The earlier half have no stalls, and give the latency and the interval.
  const auto frames = static_cast<int>(2 * plan.timing.settled_frame + 1);
  files.merge(PrintBench(plan, name, frames, /*compares=*/false));
  files.insert(host.files.begin(), host.files.end());
  files["main.c"] = absl::Substitute(kHostMain, name, HostCall(name + "_pack", host.pack),
                                     HostCall(name + "_unpack", host.unpack));
  for (size_t k = 0; k < inputs.size(); ++k) files[absl::StrCat("input_", k)] = inputs[k].bytes();
  const TemporaryFolder folder;
  WriteFiles(folder.path(), files);
  RunStep(toolchain::With(job.target.Setting("compiler"),
                          {"main.c", name + "_host.c", "-o", "host", "-lm"}),
          folder.path(), "build the host's C");
  RunHost({folder / "host"}, folder.path());

  const auto is_input = [](const dataflow::Terminal& terminal) {
    return terminal.role == dataflow::Terminal::Role::kInput;
  };
  for (size_t k = 0; k < design.terminals.size(); ++k) {
    const dataflow::Terminal& terminal = design.terminals[k];
    if (!is_input(terminal)) continue;
    const std::string frame = ReadFile(folder / (terminal.name + "_stream"));
    std::string bytes;
    for (int copy = 0; copy < frames; ++copy) bytes += frame;
    const ir::TensorType type =
        ir::TensorType::Fixed(ir::DType::Int(8, false), {std::ssize(bytes)});
    WriteFile(folder / WordsFile(name, terminal),
              MemoryText({type, std::move(bytes)}, design.BeatBits(k) / 8));
  }
  const std::string log = Simulate(job.target, files, folder.path());

  for (const dataflow::Terminal& terminal : design.terminals) {
    if (is_input(terminal)) continue;
    WriteFile(
        folder / (terminal.name + "_stream"),
        FrameBytes(ReadFile(folder / (WordsFile(name, terminal) + ".out")), terminal.name, frames));
  }
  RunHost({folder / "host", "unpack"}, folder.path());
  Outcome outcome{.measurements = CyclesIn(log, frames)};
  for (size_t k = 0; k < job.graph.outputs().size(); ++k)
    outcome.outputs.emplace_back(job.graph.outputs()[k].value->type,
                                 ReadFile(folder / absl::StrCat("output_", k)));
  return outcome;
}

}  // namespace regraft::backends::rtl
