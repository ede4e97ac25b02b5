#include "tools/profile/profile.h"

#include <iostream>

#include "tools/cli/commands.h"
#include "tools/cli/inputs.h"

namespace regraft::cli {

bool Profile(compiler::Request request, const ProfileOptions& options) {
  ReadInputs(options.input_paths, request);
  compiler::Compiler compiler(request);
  compiler.Lower();
  const profile::Profile profile =
      profile::Measure(compiler, InputsFor(compiler.graph(), request, 0));
  std::cout << (options.as_json ? profile::ProfileJson(profile) : profile::ProfileText(profile));
  return true;
}

}  // namespace regraft::cli
