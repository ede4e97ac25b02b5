#include "tools/compiler/depfile.h"

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace regraft::compiler {
namespace {

namespace fs = std::filesystem;

std::string Escaped(const std::string& path) {
  // Make gives these a meaning, and has no escape for them that Ninja reads too.
  if (const size_t at = path.find_first_of("\n\r\t\\;|"); at != std::string::npos) {
    throw Error(absl::StrCat("a depfile cannot name ", Quoted(path), ", which has a ",
                             Quoted(path.substr(at, 1)), " in it. Rename it."));
  }
  return absl::StrReplaceAll(path, {{" ", "\\ "}, {"#", "\\#"}, {":", "\\:"}, {"$", "$$"}});
}

}  // namespace

std::string DepfileText(const std::string& output, std::vector<std::string> inputs) {
  // The build may read the depfile from another folder.
  for (std::string& input : inputs) input = fs::absolute(input);
  inputs.push_back(fs::canonical("/proc/self/exe"));
  std::string text = Escaped(fs::path(output).lexically_normal()) + ":";
  for (const std::string& input : inputs) absl::StrAppend(&text, " \\\n  ", Escaped(input));
  text += "\n\n";
  // Without a rule of its own, an input that has been deleted would stop Make.
  for (const std::string& input : inputs) absl::StrAppend(&text, Escaped(input), ":\n");
  return text;
}

}  // namespace regraft::compiler
