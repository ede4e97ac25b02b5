#include <memory>

#include "absl/strings/str_cat.h"
#include "backends/backend.h"
#include "engine/base/output.h"
#include "engine/formats/npy.h"
#include "engine/formats/tflite/signatures.h"
#include "tools/cli/commands.h"
#include "tools/cli/model_options.h"
#include "tools/cli/steps.h"
#include "tools/cli/terminal.h"
#include "tools/compiler/report.h"

namespace regraft::cli {
namespace {

struct RunOptions {
  compiler::Request request{.target = "reference"};
  std::vector<std::string> input_paths;
  std::string folder;
  bool has_steps = false;
};

backends::Outcome RunCompiled(const backends::Backend& backend, const compiler::Request& request,
                              const std::string& contents, const backends::Steps& steps) {
  const rules::Library library(request.rule_paths);
  library.RequireNoMistakes();
  const auto run = [&] {
    const bool changes_model = !request.constants.empty() || !request.import.shapes.empty();
    if (request.target != "reference" || changes_model) {
      throw Error(absl::StrCat("it is already compiled for ", *backend.DeviceOf(contents),
                               ", so it runs without --target, --shape or --const."));
    }
    if (!request.import.states.empty()) {
      throw Error(absl::StrCat("it is already compiled for ", *backend.DeviceOf(contents),
                               ". For --state, give the model that it was made from."));
    }
    RequireNoIo(request);
    if (formats::IsTflite(contents))
      formats::ChooseFirstSubgraph(contents, request.import.signature);
    const auto outcomes = backend.RunCompiled(contents, library, *request.import.inputs, steps);
    return steps.empty() ? outcomes.front() : JoinSteps(outcomes);
  };
  return WithContext([&] { return request.model; }, run);
}

// `steps` is empty for a single run.
backends::Outcome OutcomeOf(const compiler::Request& request, const backends::Steps& steps,
                            std::vector<std::string>& notes) {
  if (const std::string contents = ReadFile(request.model);
      const backends::Backend* claimant = backends::ClaimantOf(contents)) {
    return RunCompiled(*claimant, request, contents, steps);
  }
  compiler::Compiler compiler(request);
  notes = compiler.assumptions();
  ShowProgress("Applying rules");
  compiler.Lower();
  ShowProgress("Running on " + request.target);
  return steps.empty() ? compiler.Run() : JoinSteps(compiler.RunSteps(steps));
}

bool Run(const RunOptions& options) {
  compiler::Request request = options.request;
  std::vector<formats::InputFile>& inputs = request.import.inputs.emplace();
  for (const std::string& path : options.input_paths)
    inputs.push_back({path, formats::ReadNpy(path)});
  const backends::Steps steps = options.has_steps ? SplitSteps(inputs) : backends::Steps();
  std::vector<std::string> notes;
  const backends::Outcome outcome = OutcomeOf(request, steps, notes);

  FileSet files;
  std::string summary;
  for (size_t k = 0; k < outcome.outputs.size(); ++k) {
    const std::string name = absl::StrCat("output_", k, ".npy");
    files[name] = formats::EncodeNpy(outcome.outputs[k]);
    absl::StrAppend(&summary, name, ": ", outcome.outputs[k].ToString(), "\n");
  }
  for (const auto& [name, value] : outcome.measurements)
    absl::StrAppend(&summary, name, ": ", value, "\n");
  if (!outcome.measurements.empty())
    files["measurements.json"] = compiler::FiguresText(outcome.measurements);
  for (const std::string& note : notes) absl::StrAppend(&summary, note, "\n");
  // No --name is like this one.
  for (const std::string& note : WriteOutputFolder(options.folder, "(run)", files))
    absl::StrAppend(&summary, note, "\n");
  Print(summary);
  return true;
}

}  // namespace

Command RunCommand() {
  const auto options = std::make_shared<RunOptions>();
  return {"run",
          "Runs a model on a target, by default in the interpreter",
          ModelOptions(
              options->request,
              {TargetOption(options->request, Use::kOptional),
               {"--input", "FILE", "A .npy file for each input, in the model's order",
                Into(options->input_paths), Use::kRepeated},
               {"--steps", "", "Runs a sequence: each file has one more leading axis, for time",
                Into(options->has_steps)},
               OutputOption("DIR", "The folder for output_0.npy and so on", options->folder)}),
          {{"Run it in the interpreter", "model.tflite --input x.npy -o results"},
           {"Run the generated C under QEMU, and count its instructions",
            "model.tflite --target cortex-m4 --input x.npy -o results"}},
          [options] { return Run(*options); }};
}

}  // namespace regraft::cli
