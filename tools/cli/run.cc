#include <iostream>

#include "absl/strings/str_cat.h"
#include "backends/ethos_u/simulator/model_runner.h"
#include "engine/formats/npy.h"
#include "tools/cli/commands.h"
#include "tools/compiler/report.h"

namespace regraft::cli {
namespace {

namespace npu = backends::ethos_u;

backends::Outcome RunCompiled(const compiler::Request& request, const std::string& contents) {
  const rules::Library library(request.rule_paths);
  library.RequireNoMistakes();
  const auto run = [&] {
    const bool changes_model = !request.constants.empty() || !request.import.shapes.empty();
    if (request.target != "reference" || changes_model) {
      throw Error(
          "it is already compiled for an Ethos-U, so it runs without --target, --shape or "
          "--const.");
    }
    return npu::RunCompiledModel(npu::CompiledModel(contents), library, *request.import.inputs);
  };
  return {WithContext([&] { return request.model; }, run)};
}

backends::Outcome OutcomeOf(const compiler::Request& request) {
  if (const std::string contents = ReadFile(request.model); npu::IsCompiledModel(contents)) {
    return RunCompiled(request, contents);
  }
  compiler::Compiler compiler(request);
  compiler.Lower();
  return compiler.Run();
}

}  // namespace

bool Run(compiler::Request request, const std::vector<std::string>& input_paths,
         const std::string& folder) {
  std::vector<formats::InputFile>& inputs = request.import.inputs.emplace();
  for (const std::string& path : input_paths) inputs.push_back({path, formats::ReadNpy(path)});
  const backends::Outcome outcome = OutcomeOf(request);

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
  WriteFiles(folder, files);
  std::cout << summary;
  return true;
}

}  // namespace regraft::cli
