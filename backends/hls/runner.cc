#include "backends/hls/runner.h"

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "backends/dataflow/simulation.h"
#include "backends/hls/bench_data.h"
#include "backends/hls/black_box_source.h"
#include "backends/hls/verilog_stages.h"
#include "backends/toolchain/toolchain.h"
#include "engine/base/error.h"
#include "engine/base/process.h"
#include "engine/base/text.h"

namespace regraft::backends::hls {
namespace {

using dataflow::Choice;
using dataflow::Design;
using dataflow::Simulator;
using dataflow::Stage;
using dataflow::Stream;
using dataflow::Terminal;

namespace fs = std::filesystem;

// As in runtime/threads.hpp.
constexpr int kDeadlock = 3;
constexpr int64_t kFewestFrames = 3;
constexpr size_t kLongestOutput = 4000;
constexpr const char* kHeadersVariable = "REGRAFT_HLS_INCLUDE";

bool HasHeaders(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / "ap_int.h", ignored) && fs::exists(folder / "hls_stream.h", ignored);
}

// Empty if nothing says where they are.
std::string Headers(const Settings& settings) {
  const auto checked = [](const char* source, const std::string& folder) -> std::string {
    if (HasHeaders(folder)) return fs::absolute(folder);
    throw Error(absl::StrCat(source, " ", Quoted(folder),
                             " is not a folder with ap_int.h and hls_stream.h."));
  };
  if (const std::optional<std::string> given = settings.Text("hls-include"))
    return checked("--hls-include", *given);
  if (const char* given = std::getenv(kHeadersVariable); given != nullptr && *given != 0)
    return checked(kHeadersVariable, given);
  // Vitis's settings64.sh sets these.
  for (const char* variable : {"XILINX_HLS", "XILINX_VITIS"}) {
    const char* root = std::getenv(variable);
    if (root != nullptr && HasHeaders(fs::path(root) / "include"))
      return fs::absolute(root) / "include";
  }
  return "";
}

void RunCompiler(const std::vector<std::string>& command, const std::string& folder) {
  const ProcessResult result = RunProcess(command, folder);
  if (result.status == 0) return;
  throw Error(absl::StrCat(command[0], " could not build the generated C++:\n",
                           result.output.substr(0, kLongestOutput)));
}

std::vector<const Stage*> VerilogStages(const Job& job, const Design& design) {
  std::vector<const Stage*> stages;
  for (const Stage& stage : design.stages) {
    if (!IsVerilog(stage)) continue;
    if (UsesThreads(job.settings)) {
      throw Error(
          absl::StrCat("the stage ", Quoted(stage.name),
                       " is in Verilog, and so cannot be a thread. Leave out --simulation."));
    }
    if (const std::optional<std::string> missing = MissingSimulator(stage)) throw Error(*missing);
    stages.push_back(&stage);
  }
  return stages;
}

void Build(const Job& job, const std::vector<const Stage*>& verilog, const std::string& folder) {
  const std::string& name = job.settings.name;
  std::vector<std::string> command = job.target.Setting("compiler");
  command.insert(command.end(), {"-isystem", Headers(job.settings)});
  std::vector<std::string> objects;
  for (const Stage* stage : verilog) {
    const std::string model = BlackBoxName(name, *stage);
    RunCompiler(toolchain::With(command, {"-DRG_RECORD_WORDS", "-c", model + ".cpp"}), folder);
    objects.push_back(model + ".o");
  }
  command.insert(command.end(), {"-o", "bench"});
  if (UsesThreads(job.settings)) {
    command.insert(command.end(), {"-pthread", name + "_threads.cpp"});
  } else {
    // As one unit, since ap_int.h takes a second to read.
    command.insert(command.end(),
                   {"-DRG_COUNT_CYCLES", "-include", name + ".cpp", name + "_bench.cpp"});
  }
  RunCompiler(toolchain::With(command, objects), folder);
}

// While the FIFOs fill, frames can be further apart than they are afterwards.
int64_t FramesForAnInterval(const Design& design) {
  constexpr int64_t kMostFrames = 24;
  Simulator simulator(design);
  const dataflow::Timing timing = simulator.Run(kMostFrames);
  if (!timing.deadlock.empty()) return kFewestFrames;
  return std::max(kFewestFrames,
                  simulator.FirstFrameAt(timing.cycles_per_frame, kMostFrames).value_or(0) + 1);
}

// Each line of `text` has a stage, its iterations in a frame, and the cycles between its last
// frames.
Figures CheckCycles(const Design& design, const std::string& text, bool has_intervals) {
  Figures figures;
  std::istringstream lines(text);
  std::string name;
  for (int64_t iterations = 0, interval = 0; lines >> name >> iterations >> interval;) {
    const Stage& stage = design.stages.at(IndexOfName(design.stages, name));
    const Choice& choice = stage.choice();
    if (stage.hardware->DependsOnData() ? iterations > choice.costs.cycles
                                        : iterations != choice.costs.cycles) {
      throw Error(absl::StrCat("the stage ", Quoted(name), " passed RG_CYCLE() ",
                               Counted(iterations, "time"), " in a frame, but the `cycles` of ",
                               choice.implementation, " are ", choice.costs.cycles, "."));
    }
    figures["slowest_stage_iterations"] = std::max(figures["slowest_stage_iterations"], iterations);
    if (has_intervals && stage.terminal &&
        design.terminals[*stage.terminal].role != Terminal::Role::kInput)
      figures["cycles_per_frame"] = std::max(figures["cycles_per_frame"], interval);
  }
  return figures;
}

// Each line of `text` has a FIFO, and the sums of the steps in which it was written and read. The
// depths rest on what the rules say of those.
void CheckSteps(const Design& design, uint64_t frames, const std::string& text) {
  const Simulator simulator(design);
  std::istringstream lines(text);
  std::string name;
  for (uint64_t writes = 0, reads = 0; lines >> name >> writes >> reads;) {
    const Stream& stream = design.streams.at(IndexOfName(design.streams, name));
    for (const auto& [end, counted] : {std::pair{stream.writer, writes}, {stream.reader, reads}}) {
      uint64_t stated = 0;
      for (int64_t word = 0; word < design.Words(stream); ++word)
        stated += simulator.StepOf(end, word);
      const Stage& stage = design.stages[end.stage];
      if (counted == frames * stated || stage.hardware->DependsOnData()) continue;
      throw Error(absl::StrCat("the stage ", Quoted(stage.name), " does not move the words of `",
                               design.PortAt(end).name, "` in the steps that ",
                               stage.choice().implementation, " states."));
    }
  }
}

}  // namespace

std::optional<std::string> MissingTool(const rules::Target& target, const Settings& settings) {
  if (auto missing = toolchain::MissingProgram(target, "compiler", "running on")) return missing;
  if (!Headers(settings).empty()) return std::nullopt;
  return absl::StrCat("running on ", target.name,
                      " needs ap_int.h and hls_stream.h. Source Vitis's settings64.sh, or name "
                      "their folder with --hls-include or ",
                      kHeadersVariable,
                      ". The Python package hls4ml has them in templates/vivado/ap_types.");
}

bool UsesThreads(const Settings& settings) { return settings.Text("simulation") == "threads"; }

Outcome BuildAndRun(const Job& job, const Design& design, FileSet files,
                    const std::vector<ir::Tensor>& inputs) {
  const std::string& name = job.settings.name;
  const bool uses_threads = UsesThreads(job.settings);
  const std::vector<const Stage*> verilog = VerilogStages(job, design);
  std::string& frames = files[name + "_inputs.bin"];
  const int64_t frame_count = uses_threads ? FramesForAnInterval(design) : 1;
  for (int64_t k = 0; k < frame_count; ++k) frames += InputFrame(design, inputs);
  const TemporaryFolder folder;
  WriteFiles(folder.path(), files);
  Build(job, verilog, folder.path());

  const ProcessResult run = RunProcess({folder / "bench"}, folder.path());
  const std::string output(absl::StripAsciiWhitespace(run.output).substr(0, kLongestOutput));
  if (run.status == kDeadlock) throw Error("in the threaded run: " + output);
  // The stream header only warns of a read from an empty stream, or of words that are left over.
  if (run.status != 0 || absl::StrContains(run.output, "WARNING"))
    throw Error(absl::StrCat("the test bench failed, with status ", run.status, ": ", output));
  for (const Stage* stage : verilog) CheckBlackBox(*stage, name, folder.path());
  if (uses_threads) CheckSteps(design, frame_count, ReadFile(folder / (name + "_steps.txt")));
  return {OutputFrame(design, job.graph, ReadFile(folder / (name + "_outputs.bin"))),
          CheckCycles(design, ReadFile(folder / (name + "_cycles.txt")), uses_threads)};
}

}  // namespace regraft::backends::hls
