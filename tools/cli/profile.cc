#include "tools/profile/profile.h"

#include <memory>

#include "tools/cli/commands.h"
#include "tools/cli/inputs.h"
#include "tools/cli/model_options.h"
#include "tools/cli/terminal.h"

namespace regraft::cli {
namespace {

struct ProfileOptions {
  compiler::Request request;
  std::vector<std::string> input_paths;
  bool as_json = false;
};

bool Profile(const ProfileOptions& options) {
  compiler::Request request = options.request;
  ReadInputs(options.input_paths, request);
  compiler::Compiler compiler(request);
  ShowProgress("Applying rules");
  compiler.Lower();
  ShowProgress("Measuring on " + request.target);
  const profile::Profile profile =
      profile::Measure(compiler, InputsFor(compiler.graph(), request, 0));
  Print(options.as_json ? profile::ProfileJson(profile) : profile::ProfileText(profile));
  return true;
}

}  // namespace

Command ProfileCommand() {
  const auto options = std::make_shared<ProfileOptions>();
  return {
      "profile",
      "Says what each layer costs on a target",
      ModelOptions(options->request,
                   {TargetOption(options->request), InputOption(options->input_paths),
                    JsonOption(options->as_json)}),
      {{"Instructions and memory for each layer, under QEMU", "model.tflite --target cortex-m4"}},
      [options] { return Profile(*options); }};
}

}  // namespace regraft::cli
