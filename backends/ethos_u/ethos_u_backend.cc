#include "backends/ethos_u/ethos_u_backend.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/c/model/resumption.h"
#include "backends/ethos_u/board/board.h"
#include "backends/ethos_u/compiler/machine.h"
#include "backends/ethos_u/compiler/serial.h"
#include "backends/ethos_u/disassembly/disassembly.h"
#include "backends/ethos_u/disassembly/offsets.h"
#include "backends/ethos_u/output/driver_calls.h"
#include "backends/ethos_u/output/model_file.h"
#include "backends/ethos_u/output/simulator_service.h"
#include "backends/ethos_u/simulator/model_runner.h"
#include "backends/ethos_u/simulator/raw_model.h"
#include "backends/printing/spelling.h"
#include "backends/toolchain/toolchain.h"
#include "engine/ir/control_flow.h"

namespace regraft::backends {
namespace ethos_u {
namespace {

constexpr const char* kRunOnOption = "run-on";

const rules::Target& FallbackOf(const rules::Target& target) {
  if (target.fallback != nullptr) return *target.fallback;
  throw Error(target.where(), "no-fallback",
              absl::StrCat("The target `", target.name, "` has no `fallback`."),
              "Name the target of the processor that drives the NPU, such as `cortex-m55`.");
}

// The target whose compiler builds for this machine: the portable one that the fallback extends.
const rules::Target& HostOf(const rules::Target& target) {
  const rules::Target* host = &FallbackOf(target);
  while (toolchain::IsEmulated(*host) && host->parent != nullptr) host = host->parent;
  return *host;
}

// The fallback's back end writes the model's interface, its own nodes, and the calls of the NPU's.
Job ProcessorJob(const Job& job, const Image& image, const rules::Target& processor) {
  Job rest{image.program.graph, processor, job.settings, job.library};
  rest.plan = &image.program.plan;
  std::erase_if(rest.settings.options,
                [](const auto& option) { return option.first != c::kAsyncOption; });
  return rest;
}

void AddFigures(const Image& image, Compilation& compilation) {
  const Program& program = image.program;
  compilation.figures.insert(image.figures.begin(), image.figures.end());
  compilation.figures["constant_bytes"] += std::ssize(program.constants);
  std::map<size_t, Figures> of_copies =
      std::exchange(compilation.node_figures, program.node_figures);
  for (const auto& [copy, node] : program.originals)
    compilation.node_figures[node->id] = of_copies[copy];
  compilation.memories = program.memories;
  if (program.streams.empty()) {
    return compilation.notes.push_back(
        "No node runs on the NPU. It takes only integers, so a float model must be quantised "
        "first.");
  }
  const int64_t cycles = image.figures.at("estimated_npu_cycles");
  std::string time;
  if (const std::optional<double> hertz = program.chip.clock_hertz) {
    const int64_t microseconds = std::llround(1e6 * static_cast<double>(cycles) / *hertz);
    compilation.figures["estimated_npu_microseconds"] = microseconds;
    time = absl::StrCat(", or ", microseconds, " microseconds at ", *hertz / 1e6, " MHz");
  }
  compilation.notes.push_back(absl::StrCat("Commands: ", image.figures.at("command_bytes"),
                                           " bytes. The NPU takes an estimated ", cycles, " cycles",
                                           time, "; no hardware was measured."));
  compilation.notes.insert(compilation.notes.end(), image.notes.begin(), image.notes.end());
  const auto is_repeated = [](const ir::Node* node) {
    return node->op == nullptr && ir::LoopAround(node->region) != nullptr;
  };
  if (std::ranges::any_of(program.graph.Nodes(), is_repeated))
    compilation.notes.emplace_back("That estimate counts one turn of each loop.");
  if (program.fast_bytes == 0) return;
  compilation.figures["fast_ram_bytes"] = program.fast_bytes;
  compilation.notes.push_back(
      absl::StrCat("Give ethosu_init() ", program.fast_bytes, " bytes of fast memory as well."));
}

// Makes the layers speak of the job's graph.
void RestoreOriginals(const Program& program, std::vector<ReportedLayer>& layers) {
  for (ReportedLayer& layer : layers) {
    const ir::Node& copy = *layer.nodes[0];
    const Run* run = copy.op == nullptr ? &program.runs.at(copy.id) : nullptr;
    layer.nodes = run != nullptr ? run->nodes : std::vector{program.originals.at(copy.id)};
    for (ReportedLayer::Part& part : layer.parts) {
      const auto k = std::ranges::find(copy.outputs, part.value) - copy.outputs.begin();
      part.value = run != nullptr ? run->outputs[k] : layer.nodes[0]->outputs[k];
    }
  }
}

// Gives `work` a job that builds the C as `processor` does, with a driver that hands each payload
// to the simulator.
void WithSimulator(rules::Target processor, const Job& job, const Image& image,
                   const std::string& calls, const std::function<void(const Job&)>& work) {
  const TemporaryFolder folder;
  const std::string stand_in = ResourcePath("ethos-u-stand-in");
  const toolchain::Command compiler = processor.Setting("compiler");
  toolchain::Command& linker = processor.settings["linker"];
  linker = toolchain::With(
      toolchain::LinkerOf(processor),
      {"-I" + ResourcePath("harness"), "-DSIMULATOR_FOLDER=" + StringLiteral(folder.path()),
       stand_in + "/driver.c"});
  if (!image.payloads.empty()) {
    WriteFile(folder / "net_npu.c", calls);
    processor.settings["compiler"] = toolchain::With(
        compiler, {"-I" + stand_in, "-DREGRAFT_OWN_CACHE_FUNCTIONS", folder / "net_npu.c"});
    linker.emplace_back("net_npu.o");
  }
  ServeSimulator(folder, *job.library, [&] { work(ProcessorJob(job, image, processor)); });
}

std::vector<Outcome> RunOn(const rules::Target& processor, const Job& job, const Image& image,
                           const std::string& calls, const Steps& steps) {
  std::vector<Outcome> outcomes;
  WithSimulator(processor, job, image, calls,
                [&](const Job& rest) { outcomes = BackendOf(processor).RunSteps(rest, steps); });
  // The other figures leave out the NPU's constants and the real driver.
  for (Outcome& outcome : outcomes) {
    const Figures measured = std::exchange(outcome.measurements, {});
    if (measured.contains("instructions"))
      outcome.measurements["processor_instructions"] = measured.at("instructions");
  }
  return outcomes;
}

std::vector<Outcome> RunRaw(const RawModel& model, const rules::Library& library,
                            const std::vector<formats::InputFile>& inputs, Steps steps) {
  if (steps.empty()) {
    steps.emplace_back();
    for (const formats::InputFile& input : inputs) steps[0].push_back(input.tensor);
  }
  std::vector<Outcome> outcomes;
  for (const auto& step : steps) outcomes.push_back({RunRawModel(model, library, step)});
  return outcomes;
}

// A NAME_npu.c has its own names, and any other file takes those of the one at `path`.
void NameNodesBy(const std::optional<std::string>& path, const std::string& contents,
                 const rules::Library& library, Disassembly& disassembly) {
  if (!path) return NameNodes(contents, library, disassembly);
  const std::string source = ReadFile(*path);
  WithContext([&] { return *path; }, [&] { NameNodes(source, library, disassembly); });
}

class EthosUBackend : public Backend {
 public:
  Compilation Compile(const Job& job) const override {
    const rules::Target& processor = FallbackOf(job.target);
    Image image = BuildImage(job);
    const std::string calls = PrintDriverCalls(job.settings.name, job.settings, image);
    Compilation compilation = BackendOf(processor).Compile(ProcessorJob(job, image, processor));
    if (!image.payloads.empty()) compilation.files[job.settings.name + "_npu.c"] = calls;
    AddFigures(image, compilation);
    if (job.settings.Has(kSerialOption))
      compilation.notes.emplace_back("--serial slows the NPU, so ship the model without it.");
    RestoreOriginals(image.program, compilation.reported_layers);
    AddModelFile(job, std::move(image), compilation);
    return compilation;
  }

  bool OptionsFit(const Job& job) const override {
    try {
      BuildImage(job);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  Outcome Run(const Job& job, const std::vector<ir::Tensor>& inputs) const override {
    return RunSteps(job, {inputs}).front();
  }

  std::vector<Outcome> RunSteps(const Job& job, const Steps& steps) const override {
    Image image = BuildImage(job);
    // A C back end runs every model under this name.
    const std::string calls = PrintDriverCalls("net", job.settings, image);
    const rules::Target& core = FallbackOf(job.target);
    const rules::Target& host = HostOf(job.target);
    const std::optional<std::string> place = job.settings.Text(kRunOnOption);
    if (place == "core") {
      if (const auto missing = BackendOf(core).MissingTool(core)) throw Error(*missing);
      return RunOn(core, job, image, calls, steps);
    }
    if (!place && !image.program.originals.empty() && !BackendOf(core).MissingTool(core)) {
      try {
        return RunOn(core, job, image, calls, steps);
      } catch (const toolchain::BoardTooSmall&) {
        return RunOn(host, job, image, calls, steps);
      }
    }
    return RunOn(host, job, image, calls, steps);
  }

  // The NPU's nodes have estimates already. The processor's are counted, if the core can run them.
  std::map<size_t, Figures> Profile(const Job& job,
                                    const std::vector<ir::Tensor>& inputs) const override {
    const rules::Target& core = FallbackOf(job.target);
    const auto is_on_npu = [&](const ir::Node* node) {
      return node->placement->target == job.target.name;
    };
    if (std::ranges::all_of(job.graph.Nodes(), is_on_npu) ||
        job.settings.Text(kRunOnOption) == "pc" || !toolchain::HasBoard(core) ||
        BackendOf(core).MissingTool(core)) {
      return {};
    }
    Image image = BuildImage(job);
    const std::string calls = PrintDriverCalls("net", job.settings, image);
    std::map<size_t, Figures> of_copies;
    try {
      WithSimulator(core, job, image, calls,
                    [&](const Job& rest) { of_copies = BackendOf(core).Profile(rest, inputs); });
    } catch (const toolchain::BoardTooSmall&) {
      return {};
    } catch (const Refusal&) {
      return {};  // The estimates hold for any input, and generated ones may not be valid.
    }
    std::map<size_t, Figures> figures;
    for (const auto& [copy, node] : image.program.originals)
      figures[node->id]["processor_instructions"] = of_copies[copy]["instructions"];
    return figures;
  }

  std::optional<FlashUse> MeasureFlash(const Job& job, const FileSet& files) const override {
    const rules::Target& processor = FallbackOf(job.target);
    FileSet sources = files;
    sources["ethosu_driver.h"] = ReadFile(ResourcePath("ethos-u-stand-in") + "/ethosu_driver.h");
    return BackendOf(processor).MeasureFlash({job.graph, processor, job.settings}, sources);
  }

  std::vector<Option> Options() const override {
    return {
        {kConfigOption, "FILE", "A .ini file that describes your board, as for Vela", {}, true},
        {kSystemOption, "NAME", "Which System_Config of those files gives the memories' speeds"},
        {kMemoryModeOption, "MODE",
         "Shared_Sram (the default), Sram_Only, Dedicated_Sram, or a Memory_Mode of those files"},
        {kFastBytesOption, "BYTES",
         "With Dedicated_Sram, the size of the NPU's own SRAM; 384K by default"},
        {kOutputFormatOption,
         "FORMAT",
         "Whether the file beside the C is a .tflite, the default, or a .npz",
         {"tflite", "raw"}},
        {kCopFormatOption,
         "FORMAT",
         "The header of the commands in that file; COP1 by default",
         {"COP1", "COP2"}},
        {kIoRegionsOption, "",
         "Gives the inputs and the outputs of that file regions of their own, in COP2"},
        {c::kAsyncOption, "", "Adds C functions that start the NPU and return at once"},
        {kSerialOption, "", "Has the NPU end each operation before the next, to find faults"},
        {kRunOnOption,
         "PLACE",
         "Where `run` runs the processor's part; by default on the emulated core if it can",
         {"core", "pc"}}};
  }

  std::optional<std::string> MissingTool(const rules::Target& target) const override {
    const rules::Target& host = HostOf(target);
    return BackendOf(host).MissingTool(host);
  }

  std::optional<std::string> DeviceOf(const std::string& contents) const override {
    if (!IsCompiledModel(contents) && !IsRawModel(contents)) return std::nullopt;
    return "an Ethos-U";
  }

  std::vector<Outcome> RunCompiled(const std::string& contents, const rules::Library& library,
                                   const std::vector<formats::InputFile>& inputs,
                                   const Steps& steps) const override {
    if (IsRawModel(contents)) return RunRaw(ReadRawModel(contents), library, inputs, steps);
    std::vector<Outcome> outcomes;
    for (auto& outputs : RunCompiledModel(CompiledModel(contents), library, inputs, steps))
      outcomes.push_back({std::move(outputs)});
    return outcomes;
  }

  std::optional<Listing> Disassemble(const std::string& contents, const rules::Library& library,
                                     const Settings& settings, Listing::Form form) const override {
    if (!HasCommands(contents)) return std::nullopt;
    if (form == Listing::Form::kCommands) return Listing{CommandsText(contents, library)};
    Disassembly result = ethos_u::Disassemble(contents, BoardOf(settings), library);
    NameNodesBy(settings.Text("nodes"), contents, library, result);
    if (const std::optional<std::string> text = settings.Text("offset")) {
      const int64_t offset = std::stoll(*text);
      const std::vector<Whereabouts> places = WhereaboutsAt(offset, result);
      return Listing{form == Listing::Form::kJson ? WhereaboutsJson(offset, places)
                                                  : WhereaboutsText(offset, places)};
    }
    Listing listing{form == Listing::Form::kJson ? ListingJson(result) : ListingText(result)};
    for (const CommandStream& stream : result.streams)
      listing.faults += std::ssize(stream.findings);
    return listing;
  }
};

}  // namespace
}  // namespace ethos_u

std::unique_ptr<const Backend> MakeEthosUBackend() {
  return std::make_unique<ethos_u::EthosUBackend>();
}

}  // namespace regraft::backends
