#include <iostream>

#include "absl/strings/str_cat.h"
#include "engine/formats/npy.h"
#include "tools/cli/commands.h"
#include "tools/compiler/report.h"

namespace regraft::cli {

bool Run(compiler::Request request, const std::vector<std::string>& input_paths,
         const std::string& folder) {
  std::vector<formats::InputFile>& inputs = request.import.inputs.emplace();
  for (const std::string& path : input_paths) inputs.push_back({path, formats::ReadNpy(path)});
  compiler::Compiler compiler(request);
  compiler.Lower();
  const backends::Outcome outcome = compiler.Run();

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
