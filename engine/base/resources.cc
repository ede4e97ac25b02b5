#include "engine/base/resources.h"

#include <filesystem>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/base/error.h"
#include "engine/base/files.h"

namespace regraft {
namespace {

namespace fs = std::filesystem;

std::vector<std::string>& Candidates() {
  static std::vector<std::string> candidates = [] {
    const fs::path program_folder = fs::canonical("/proc/self/exe").parent_path();
    // The first is a build folder, the second an installation.
    return std::vector<std::string>{program_folder / "share/regraft",
                                    program_folder.parent_path() / "share/regraft"};
  }();
  return candidates;
}

// Another release's kernels and runtimes need not fit the code that this one prints.
bool IsOfThisRelease(const fs::path& folder) {
  return fs::exists(folder / "version") && ReadFile(folder / "version") == REGRAFT_VERSION "\n";
}

}  // namespace

void AddResourceFolder(const std::string& folder) { Candidates().push_back(folder); }

std::string ResourcePath(const std::string& name) {
  for (const fs::path folder : Candidates()) {
    if (IsOfThisRelease(folder) && fs::exists(folder / name)) return fs::canonical(folder / name);
  }
  throw Error(absl::StrCat("cannot find `", name, "` of regraft " REGRAFT_VERSION " in ",
                           absl::StrJoin(Candidates(), " or "),
                           ". Install that version again, or rebuild this program."));
}

}  // namespace regraft
