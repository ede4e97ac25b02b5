#include <algorithm>
#include <filesystem>
#include <iterator>
#include <memory>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "backends/synthesis/synthesis.h"
#include "engine/base/output.h"
#include "engine/base/read_log.h"
#include "engine/rules/setting_value.h"
#include "re2/re2.h"
#include "tools/cli/commands.h"
#include "tools/cli/inputs.h"
#include "tools/cli/model_options.h"
#include "tools/cli/quantize_options.h"
#include "tools/cli/self_test_options.h"
#include "tools/cli/summary.h"
#include "tools/cli/terminal.h"
#include "tools/compiler/depfile.h"
#include "tools/compiler/report.h"
#include "tools/firmware/layout.h"
#include "tools/firmware/self_test_files.h"
#include "tools/picture/page.h"

namespace regraft::cli {
namespace {

struct CompileOptions {
  compiler::Request request;
  std::string folder;
  std::optional<std::string> depfile;
  std::optional<std::string> html_path;
  backends::synthesis::Request synthesis;
  std::optional<std::string> layout;
  SelfTestOptions self_test;
  quantize::Options quantizing;
};

Store IntoName(std::string& name) {
  return [&name](const std::string& text) {
    if (!RE2::FullMatch(text, R"([A-Za-z]\w*)"))
      throw UsageError("It must be a letter, then letters, digits or _.");
    name = text;
  };
}

// A file that comes back through an option, as a folding file does, has the user's edits.
void KeepEditedFiles(const CompileOptions& options, backends::Compilation& result) {
  for (const auto& [option, value] : options.request.settings.options) {
    const std::filesystem::path name = std::filesystem::path(value).filename();
    std::error_code ignored;
    if (std::filesystem::equivalent(value, options.folder / name, ignored) &&
        result.files.erase(name) > 0) {
      result.notes.push_back(
          absl::StrCat(value, " stays as it is, since --", option, " names it."));
    }
  }
}

// The model to compile, which with --calibrate is the quantised one.
class Source {
 public:
  explicit Source(const CompileOptions& options) : request_(options.request) {
    const quantize::Options& quantizing = options.quantizing;
    if (quantizing.data.empty() && (quantizing.aim || quantizing.accepted))
      throw UsageError("--snr-aim and --accept-snr need --calibrate.");
    if (quantizing.data.empty()) return;
    quantized_ = quantize::Quantize(request_, quantizing);
    request_ = quantize::RequestFor(folder_.emplace() / "model", request_);
    WriteFile(request_.model_file, quantized_->contents);
  }

  const compiler::Request& request() const { return request_; }

  picture::NoiseShares shares() const {
    return quantized_ ? SharesOf(quantized_->report) : picture::NoiseShares();
  }

  void AddFiles(FileSet& files) const {
    if (!quantized_) return;
    const std::string stem = request_.settings.name + ".quantized";
    files[stem + quantized_->extension] = quantized_->contents;
    files[stem + ".json"] = compiler::JsonText(ReportJson(quantized_->report));
  }

  void PrintSummary() const {
    if (quantized_) Print(ReportText(quantized_->report) + "\n");
  }

 private:
  compiler::Request request_;
  std::optional<TemporaryFolder> folder_;
  std::optional<quantize::Result> quantized_;
};

struct Generated {
  backends::Compilation compilation;
  std::string page;
};

Generated Generate(compiler::Compiler& compiler) {
  compiler.Lower();
  ShowProgress("Generating code");
  return {compiler.Compile()};
}

// Keeping a history takes time, so only the page gets one.
Generated GenerateAndDraw(compiler::Compiler& compiler, const picture::NoiseShares& shares) {
  explain::History history(compiler, {});
  ShowProgress("Generating code");
  history.Compile();
  history.ThrowIfFailed();
  ShowProgress("Drawing the model");
  return {history.compilation(), picture::PageText(history, shares)};
}

// `steps` are the user's, if there are any.
void WriteSelfTest(const compiler::Compiler& compiler, const ir::Graph& model,
                   backends::Steps steps, std::optional<double> tolerance,
                   backends::Compilation& result) {
  const compiler::Request& request = compiler.request();
  ShowProgress("Running the reference");
  if (steps.empty()) steps = DefaultSteps(model, request);
  const auto place = [&] {
    return absl::StrCat(
        request.model, ": in the self-test",
        request.import.inputs ? "" : ", on generated inputs (--input gives real ones)");
  };
  WithContext(place, [&] {
    firmware::AddSelfTest(compiler, model, steps, tolerance.value_or(kDefaultTolerance), result);
  });
}

std::vector<std::string> NextSteps(const rules::Target& target,
                                   const std::optional<firmware::Layout>& layout,
                                   bool has_self_test) {
  std::vector<std::string> steps =
      layout ? layout->next_steps() : rules::SettingOf(target, "next_steps").Words();
  if (!has_self_test) return steps;
  if (!layout)
    steps.emplace_back("To test a board, add {name}.self_test.c, and call {name}_self_test().");
  steps.emplace_back("`regraft profile --log FILE` reads what the self-test printed.");
  return steps;
}

bool Compile(const CompileOptions& options) {
  if (options.html_path && options.html_path == options.depfile)
    throw UsageError("--html and --depfile name the same file.");
  const ReadLog inputs;
  if (options.html_path) picture::RequireGraphviz();
  ShowProgress("Reading the model");
  const bool has_self_test = options.self_test.is_wanted;
  std::optional<firmware::Layout> layout;
  if (options.layout) layout.emplace(*options.layout, has_self_test);
  const Source source(options);
  compiler::Request request = source.request();
  const backends::Steps steps = options.self_test.Prepare(request);
  compiler::Compiler compiler(request);
  if (has_self_test || layout)
    firmware::ProcessorOf(compiler.target(), has_self_test ? "--self-test" : "--layout");
  const ir::Graph model = has_self_test ? compiler.graph().Clone() : ir::Graph();
  backends::synthesis::CheckRequest(compiler.Job(), options.synthesis);
  ShowProgress("Applying rules");
  Generated generated =
      options.html_path ? GenerateAndDraw(compiler, source.shares()) : Generate(compiler);
  backends::Compilation& result = generated.compilation;
  const auto synthesize = [&] {
    return backends::synthesis::Synthesize(compiler.Job(), options.synthesis, ShowProgress, result);
  };
  const auto tools = WithContext([&] { return options.request.model; }, synthesize);
  if (has_self_test) WriteSelfTest(compiler, model, steps, options.self_test.tolerance, result);
  result.files["report.json"] =
      compiler::ReportText(compiler.graph(), compiler.library(), compiler.target(), result, tools);
  if (layout) layout->Apply(request.settings.name, result.files);
  KeepEditedFiles(options, result);
  source.AddFiles(result.files);
  FileSet others;
  if (options.html_path) others[*options.html_path] = generated.page;
  if (options.depfile)
    others[*options.depfile] =
        compiler::DepfileText(options.folder + "/report.json", inputs.Paths());
  std::ranges::move(
      WriteOutputFolder(options.folder, options.request.settings.name, result.files, others),
      std::back_inserter(result.notes));
  source.PrintSummary();
  PrintSummary(compiler.Job(), result, options.folder);
  // A build system that asks for a depfile takes those steps itself.
  if (!options.depfile)
    PrintNextSteps(NextSteps(compiler.target(), layout, has_self_test), request.settings.name);
  return true;
}

}  // namespace

Command CompileCommand() {
  const auto options = std::make_shared<CompileOptions>();
  std::vector<Option> own = {
      TargetOption(options->request),
      OutputOption("DIR", "The folder for the code", options->folder),
      {"--name", "NAME", "The prefix of files and symbols; by default net",
       IntoName(options->request.settings.name)},
      {"--layout", "NAME",
       "Lays C out for arduino, zephyr or esp-idf, or as a folder of yours says",
       Into(options->layout)},
      FlashLimitOption(options->request),
      HtmlOption(options->html_path),
      {"--depfile", "FILE", "Lists the files that were read, for Make or Ninja",
       Into(options->depfile)},
      {"--synthesize", "", "For rtl, counts the design's cells with Yosys",
       Into(options->synthesis.synthesizes)},
      {"--place", "", "Also places and routes it, and finds the clock that it reaches",
       Into(options->synthesis.places)},
      {"--board", "DIR", "Also makes a bitstream, with the top module and the pins in this folder",
       Into(options->synthesis.board)}};
  std::ranges::move(options->self_test.Options(), std::back_inserter(own));
  return {
      "compile",
      "Writes a model as code for a target, with report.json",
      ModelOptions(options->request, WithQuantizeOptions(options->quantizing, own)),
      {{"C for a Cortex-M4, as out/net.h and out/net.c", "model.tflite --target cortex-m4 -o out"},
       {"The fastest code that fits in 64 KiB of RAM and 512 KiB of flash",
        "model.tflite --target cortex-m4 --ram-limit 64K --flash-limit 512K -o out"},
       {"An Arduino library, whose example tests and times the model on a board",
        "model.tflite --target cortex-m4 --layout arduino --self-test -o net"},
       {"For an Ethos-U65 beside a Cortex-M33",
        "model.tflite --target ethos-u65-256 --host cortex-m33 -o out"},
       {"Vela's raw .npz file, with regions for the inputs and outputs",
        "model.tflite --target ethos-u85-256 --output-format raw --separate-io-regions -o out"},
       {"Portable C named kws, with rules of your own",
        "model.onnx --target c --name kws --rules mine.yaml -o kws"}},
      [options] { return Compile(*options); }};
}

}  // namespace regraft::cli
