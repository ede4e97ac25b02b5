// The interface between regraft and whatever prints or runs a lowered graph. A target's file names
// its back end, and the registry finds it.

#ifndef REGRAFT_BACKENDS_BACKEND_H_
#define REGRAFT_BACKENDS_BACKEND_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/memory/map.h"
#include "engine/base/files.h"
#include "engine/ir/graph.h"
#include "engine/rewrite/session.h"

namespace regraft::formats {
struct InputFile;
struct OnnxSource;
struct TfliteSource;
}  // namespace regraft::formats

namespace regraft::backends {

struct MemoryPlan;

enum class Goal : uint8_t { kSpeed, kRam };

struct Settings {
  // The prefix of files and symbols.
  std::string name = "net";
  Goal goal = Goal::kSpeed;
  // In bytes.
  std::optional<int64_t> ram_limit;
  std::optional<int64_t> flash_limit;
  // Values for the back end's own options, by name. A repeated one has a line for each value.
  std::map<std::string, std::string> options;
  // For a back end that tries rules itself, as for micro-kernels.
  std::set<std::string> disabled_rules;
  // The names of the nodes before any rule ran, for `options` to refer to. Empty without options.
  std::vector<std::string> model_nodes;
  // Whether C is to report to a self-test, as backends/c/model/layer_reports.h says.
  bool reports_layers = false;

  bool Has(const std::string& option) const { return options.contains(option); }
  std::optional<std::string> Text(const std::string& option) const;
  // The values of a repeated option, in the order in which Add() got them.
  std::vector<std::string> Texts(const std::string& option) const;
  void Add(const std::string& option, const std::string& value);
  // These throw unless the value is a positive number, and for the first a whole one.
  std::optional<int64_t> Count(const std::string& option) const;
  std::optional<double> Number(const std::string& option) const;
};

// An option that only one back end has. On the command line it is --NAME VALUE.
struct Option {
  std::string name;
  // What the help calls the value, such as "FILE". A flag has none; see Settings::Has().
  std::string value_name;
  std::string help;
  // If not empty, the values allowed.
  std::vector<std::string> choices;
  bool is_repeated = false;
};

struct Job {
  // Lowered for `target`, with every node placed.
  const ir::Graph& graph;
  const rules::Target& target;
  Settings settings;
  // These two are for a back end that writes a model file. The second is null unless the graph came
  // from an ONNX file.
  const rules::Library* library = nullptr;
  const formats::OnnxSource* source = nullptr;
  // If not null, the memory is planned already, for the steps of graph.Nodes(). That is how an
  // accelerator's back end hands the rest of a model to its fallback's.
  // An opaque node with a kernel is then a function `int f(void *arena)` that is defined elsewhere.
  const MemoryPlan* plan = nullptr;
  // Null unless the graph came from a TFLite file.
  const formats::TfliteSource* tflite = nullptr;
};

using Figures = std::map<std::string, int64_t>;

// A file that a back end could not write, but might if some rules had not fired.
struct MissingFile {
  std::string name;
  std::set<std::string> rules;
};

// A piece of generated code whose time and result a self-test is told.
struct ReportedLayer {
  // `runs` runs of `bytes` in a value. The first is at `start`, and they start `stride` apart.
  struct Part {
    const ir::Value* value = nullptr;
    int64_t start = 0;
    int64_t bytes = 0;
    int64_t runs = 1;
    int64_t stride = 0;
  };

  // Of the job's graph. An accelerator runs several as one.
  std::vector<const ir::Node*> nodes;
  // What it reports of its results, in order.
  std::vector<Part> parts;
};

struct Compilation {
  FileSet files;
  // For the report: at least "ram_bytes" and "constant_bytes".
  Figures figures;
  // For the report's list of nodes, by Node::id in the job's graph.
  std::map<size_t, Figures> node_figures;
  // Sentences for the user, shown after the summary and kept in the report.
  std::vector<std::string> notes;
  // For each node where the back end did not take Node::kernel: the rule whose kernel it took, or
  // "" for none.
  std::map<size_t, std::string> node_kernels;
  // For each node that has no code of its own: the node in whose loops it is computed.
  std::map<size_t, const ir::Node*> hosts;
  // The rules of the micro-kernels that its loops call.
  std::set<std::string> micro_kernels;
  // For the HTML page. There may be none.
  std::vector<MemoryMap> memories;
  // The file, and the notes that name it, are then taken from a compilation without those rules.
  std::optional<MissingFile> missing_file;
  // With Settings::reports_layers, by the numbers that the code gives them.
  std::vector<ReportedLayer> reported_layers;
};

// What a compilation's files take in a program's image, once they are built.
struct FlashUse {
  // Code, constants and all else.
  int64_t bytes = 0;
  // The bytes of each function.
  Figures functions;
  // The routines that they call but do not define, which are not counted.
  std::vector<std::string> outside_routines;
  // The command that built them.
  std::string compiler;
};

struct Outcome {
  std::vector<ir::Tensor> outputs;
  // What was measured, such as "instructions". It may be empty.
  Figures measurements;
};

// The inputs of each run in a sequence.
using Steps = std::vector<std::vector<ir::Tensor>>;

// What `regraft disassemble` says of a file.
struct Listing {
  enum class Form : uint8_t { kText, kJson, kCommands };

  std::string text;
  int64_t faults = 0;
};

// Methods throw an Error on failure, and may be called from several threads at once.
class Backend {
 public:
  virtual ~Backend() = default;

  // Writes nothing to disk. The same job gives the same bytes.
  virtual Compilation Compile(const Job& job) const = 0;

  // Executes what Compile() gives. The inputs have the graph's types.
  virtual Outcome Run(const Job& job, const std::vector<ir::Tensor>& inputs) const = 0;

  // Runs the steps in order, on one instance, from the reset state. By default it calls Run() for
  // each, and refuses a graph that has states.
  virtual std::vector<Outcome> RunSteps(const Job& job, const Steps& steps) const;

  // Runs like Run(), and returns what each node took, such as "instructions", by Node::id. A back
  // end that gives its figures in Compilation::node_figures needs none of this.
  virtual std::map<size_t, Figures> Profile(const Job& /*job*/,
                                            const std::vector<ir::Tensor>& /*inputs*/) const {
    return {};
  }

  // Builds what Compile() gave, for Settings::flash_limit. Without this, that limit is refused.
  virtual std::optional<FlashUse> MeasureFlash(const Job& /*job*/, const FileSet& /*files*/) const {
    return std::nullopt;
  }

  // What to lower the job's graph with, if the back end has limits that the target cannot state.
  virtual rewrite::Objector Objector(const Job& /*job*/) const { return nullptr; }

  // An option, such as a file of choices, may have been written for a graph that was lowered with
  // other sets. The first gives the names of targets that have such sets, in the order to try them,
  // and the second says whether the options fit a lowered graph.
  virtual std::vector<std::string> OtherSets(const Job& /*job*/) const { return {}; }
  virtual bool OptionsFit(const Job& /*job*/) const { return true; }

  // The working memory that a node needs besides its tensors, for whoever makes Job::plan.
  virtual int64_t ScratchBytes(const Job& /*job*/, const ir::Node& /*node*/) const { return 0; }

  virtual std::vector<Option> Options() const { return {}; }

  // If Run() needs a program that is not installed, a sentence that says how to get it.
  virtual std::optional<std::string> MissingTool(const rules::Target& /*target*/) const {
    return std::nullopt;
  }

  // A back end claims a model file that is already compiled for it by naming the device, as in
  // "an Ethos-U". No target takes such a file, and `run` hands it to RunCompiled().
  virtual std::optional<std::string> DeviceOf(const std::string& /*contents*/) const {
    return std::nullopt;
  }
  // It runs each of the `steps`, which come from the files `inputs`, or with none those files.
  virtual std::vector<Outcome> RunCompiled(const std::string& /*contents*/,
                                           const rules::Library& /*library*/,
                                           const std::vector<formats::InputFile>& /*inputs*/,
                                           const Steps& /*steps*/) const {
    throw Error("its back end cannot run a compiled file.");
  }

  // Nothing unless the file holds commands for this back end's device.
  virtual std::optional<Listing> Disassemble(const std::string& /*contents*/,
                                             const rules::Library& /*library*/,
                                             const Settings& /*settings*/,
                                             Listing::Form /*form*/) const {
    return std::nullopt;
  }
};

// Call this before the first look-up. It replaces a back end of the same name.
void RegisterBackend(const std::string& name, std::unique_ptr<const Backend> backend);

// The built-in back ends are always there.
const Backend& BackendOf(const rules::Target& target);

std::vector<const Backend*> AllBackends();

// The back end that claims a model file, or null.
const Backend* ClaimantOf(const std::string& contents);

// The options of every back end, by its name.
std::map<std::string, std::vector<Option>> AllOptions();

// Throws if `settings` has an option, or a value of one, that the target's back end has not.
void CheckOptions(const Settings& settings, const rules::Target& target);

}  // namespace regraft::backends

#endif  // REGRAFT_BACKENDS_BACKEND_H_
