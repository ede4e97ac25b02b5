#include <filesystem>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "engine/base/files.h"
#include "engine/base/output.h"
#include "engine/base/text.h"
#include "engine/rules/library.h"
#include "re2/re2.h"
#include "tools/cli/commands.h"
#include "tools/cli/terminal.h"

namespace regraft::cli {
namespace {

struct NewOptions {
  // "op" or "rule".
  std::string kind;
  std::string name;
  std::string path;
};

namespace fs = std::filesystem;

void CheckName(const std::string& name, bool is_operator) {
  const char* form = is_operator ? R"([A-Za-z]\w*(\.[A-Za-z]\w*)*)" : R"([A-Za-z][\w.-]*)";
  // YAML reads the second kind as no value at all.
  if (RE2::FullMatch(name, form) && !RE2::FullMatch(name, "null|Null|NULL")) return;
  throw Error({}, "",
              absl::StrCat(Quoted(name), " cannot name ", is_operator ? "an operator." : "a rule."),
              is_operator ? "Use a letter and then letters, digits and `_`, as in Softsign."
                          : "Use a letter and then letters, digits and `-`, as in fuse-softsign.");
}

bool New(const NewOptions& options) {
  const bool is_operator = options.kind == "op";
  CheckName(options.name, is_operator);
  const std::string path = options.path.empty() ? options.name + ".yaml" : options.path;
  if (fs::exists(fs::symlink_status(path))) {
    throw Error({}, "", path + ": it exists already.", "Choose another file with -o.");
  }
  const rules::Library built_in;
  const int namesake = is_operator ? IndexOfName(built_in.operators(), options.name)
                                   : IndexOfName(built_in.rules(), options.name);
  const std::string text = ReadFile(ResourcePath("templates/" + options.kind + ".yaml"));
  WriteOutputFile(path, absl::StrReplaceAll(text, {{"NAME", options.name}}));

  Print(absl::StrCat("Wrote ", path,
                     ". Edit it, check it with `regraft lint` and `regraft test`,\n",
                     "and pass it to other commands with --rules.\n"));
  if (namesake >= 0)
    Print(absl::StrCat("It will take the place of the built-in ", options.name, ".\n"));
  return true;
}

}  // namespace

Command NewCommand() {
  const auto options = std::make_shared<NewOptions>();
  return {
      "new",
      "Writes an operator or a rule to start from",
      {{"", "KIND", "What to define", Into(options->kind), Use::kRequired, {"op", "rule"}},
       {"", "NAME", "Such as Swirl or fuse-swirl", Into(options->name), Use::kRequired},
       OutputOption("FILE", "The new file; by default NAME.yaml", options->path, Use::kOptional)},
      {{"An operator, in Swirl.yaml", "op Swirl"},
       {"A rewrite, in a file that you name", "rule fuse-swirl -o fusion.yaml"}},
      [options] { return New(*options); }};
}

}  // namespace regraft::cli
