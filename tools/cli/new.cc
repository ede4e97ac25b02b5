#include <algorithm>
#include <filesystem>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "engine/base/files.h"
#include "engine/base/output.h"
#include "engine/base/text.h"
#include "engine/base/text_layout.h"
#include "engine/rules/library.h"
#include "re2/re2.h"
#include "tools/cli/commands.h"
#include "tools/cli/model_options.h"
#include "tools/cli/terminal.h"
#include "tools/draft/draft.h"

namespace regraft::cli {
namespace {

struct NewOptions {
  // "op", "rule" or "kernel".
  std::string kind;
  std::optional<std::string> name;
  std::string path;
  // For --from.
  compiler::Request request{.target = "reference"};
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

void RequireFree(const fs::path& path, const std::string& way_out) {
  if (fs::exists(fs::symlink_status(path)))
    throw Error({}, "", path.string() + ": it exists already.", way_out);
}

void PrintNextSteps(const std::vector<std::string>& paths) {
  const char* them = paths.size() == 1 ? "it" : "them";
  Print(absl::StrCat("Wrote ", ListText(paths), ". Edit ", them, ", check ", them,
                     " with `regraft lint` and `regraft test`,\nand pass ", them,
                     " to other commands with --rules.\n"));
}

void WriteTemplate(const std::string& kind, const std::string& name, const fs::path& path) {
  CheckName(name, kind == "op");
  const auto filled = [&](const std::string& extension) {
    return absl::StrReplaceAll(ReadFile(ResourcePath("templates/" + kind + extension)),
                               {{"NAME", name}});
  };
  RequireFree(path, "Choose another file with -o.");
  const rules::Library built_in;
  if (kind == "kernel") {
    const fs::path source = path.parent_path() / (name + ".c");
    RequireFree(source, "Choose another name.");
    if (source == path) throw UsageError("-o names the rule file, and the C file goes beside it.");
    WriteFiles(path.has_parent_path() ? path.parent_path() : ".",
               {{path.filename(), filled(".yaml")}, {source.filename(), filled(".c")}});
    Print(absl::StrCat("Wrote ", source.string(), ", which has the kernel's C.\n"));
  } else {
    WriteOutputFile(path, filled(".yaml"));
  }
  PrintNextSteps({path});
  const std::vector<std::string> names =
      kind == "op" ? built_in.OperatorNames() : built_in.RuleNames();
  if (std::ranges::count(names, name) > 0)
    Print(absl::StrCat("It will take the place of the built-in ", name, ".\n"));
}

void WriteDrafts(const NewOptions& options) {
  std::vector<formats::UndefinedNode> nodes;
  compiler::Request request = options.request;
  request.import.undefined = &nodes;
  const compiler::Compiler compiler(request);
  std::vector<draft::Draft> drafts = draft::DraftOperators(nodes, compiler.library());
  if (drafts.empty()) {
    Print("Every operator of the model is defined, so there is nothing to draft.\n");
    return;
  }
  const std::string types =
      Join(drafts, ", ", [](const draft::Draft& each) { return Quoted(each.type); });
  std::erase_if(drafts, [&](const draft::Draft& each) {
    return each.type != options.name.value_or(each.type);
  });
  if (drafts.empty()) {
    throw Error({}, "", absl::StrCat(Quoted(*options.name), " is not a missing operator."),
                absl::StrCat("The model needs ", types, "."));
  }
  FileSet files;
  std::vector<std::string> paths;
  for (const draft::Draft& each : drafts) {
    files[each.name + ".yaml"] = each.text;
    paths.push_back(fs::path(options.path) / (each.name + ".yaml"));
    RequireFree(paths.back(), "Pass it with --rules, or choose another folder with -o.");
  }
  WriteFiles(options.path.empty() ? "." : options.path, files);
  PrintNextSteps(paths);
  Print("A draft refuses every node until the parts that are marked TODO are written.\n");
}

bool New(const NewOptions& options) {
  const compiler::Request& request = options.request;
  if (!request.model.empty()) {
    if (options.kind != "op") throw UsageError("--from drafts operators, so it goes with `op`.");
    WriteDrafts(options);
    return true;
  }
  if (!options.name) throw UsageError("new needs a NAME, such as Swirl, or --from MODEL.");
  if (!request.rule_paths.empty() || request.import.signature)
    throw UsageError("--rules and --signature go with --from.");
  WriteTemplate(options.kind, *options.name,
                options.path.empty() ? *options.name + ".yaml" : options.path);
  return true;
}

}  // namespace

Command NewCommand() {
  const auto options = std::make_shared<NewOptions>();
  return {"new",
          "Writes an operator, a rule or a kernel to start from",
          {{"",
            "KIND",
            "What to define",
            Into(options->kind),
            Use::kRequired,
            {"op", "rule", "kernel"}},
           {"", "NAME", "Such as Swirl or fuse-swirl", Into(options->name)},
           {"--from", "MODEL", "Drafts each operator that the model lacks, or only NAME",
            Into(options->request.model)},
           OutputOption("PATH", "The new file, by default NAME.yaml; with --from, a folder",
                        options->path, Use::kOptional),
           RulesOption(options->request.rule_paths),
           SignatureOption(options->request)},
          {{"An operator, in Swirl.yaml", "op Swirl"},
           {"A draft of each operator that a model lacks", "op --from model.onnx -o drafts"},
           {"A rewrite, in a file that you name", "rule fuse-swirl -o fusion.yaml"},
           {"A kernel, in fast-swirl.yaml and fast-swirl.c", "kernel fast-swirl"}},
          [options] { return New(*options); }};
}

}  // namespace regraft::cli
