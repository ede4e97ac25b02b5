#include "tools/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <cmath>
#include <functional>
#include <iostream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"
#include "tools/cli/commands.h"
#include "tools/cli/disassemble.h"

namespace regraft::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

using Words = std::vector<std::string>;

// Each use takes one value, so that it cannot swallow the model's path.
CLI::Option* AddRepeatable(CLI::App& command, const std::string& name, Words& values,
                           const std::string& type, const std::string& help) {
  return command.add_option(name, values, help)->allow_extra_args(false)->type_name(type);
}

void AddShape(const std::string& text, formats::ImportOptions& options) {
  const size_t equals = text.rfind('=');
  bool is_valid = equals != std::string::npos;
  std::vector<int64_t>& sizes = options.shapes[text.substr(0, equals)] = {};
  for (const absl::string_view size :
       absl::StrSplit(text.substr(equals + 1), ',', absl::SkipEmpty())) {
    is_valid = is_valid && absl::SimpleAtoi(size, &sizes.emplace_back()) && sizes.back() >= 0;
  }
  if (!is_valid) throw CLI::ValidationError("--shape", "write it as NAME=1,3,96,96, not " + text);
}

void AddConstant(const std::string& text, compiler::Request& request) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || equals + 1 == text.size()) {
    throw CLI::ValidationError("--const", "write it as NAME=FILE.npy, not " + text);
  }
  request.constants[text.substr(0, equals)] = text.substr(equals + 1);
}

void AddGrid(const std::string& text, formats::ImportOptions& options) {
  std::string name;
  std::string type;
  std::string step;
  ir::Grid grid;
  const bool has_form = RE2::FullMatch(text, R"((.*)=(\w+)(?:,(.+))?)", &name, &type, &step);
  grid.dtype = ir::DType::Parse(type).value_or(ir::kFloat32);
  if (!has_form || !grid.dtype.is_int() || (!step.empty() && !absl::SimpleAtof(step, &grid.step)) ||
      !std::isnormal(grid.step) || grid.step < 0) {
    throw CLI::ValidationError(
        "--grid", "write it as NAME=uint8 or, with a step, as NAME=int12,0.25, not " + text);
  }
  options.grids[name] = grid;
}

class CommandLine {
 public:
  CommandLine() : app_("Compiles neural networks by rules that are written in YAML.", "regraft") {
    app_.set_version_flag("--version", "regraft " REGRAFT_VERSION);
    app_.require_subcommand(1);
    AddCompile();
    AddRewrite();
    AddRun();
    AddDryRun();
    AddExplain();
    AddOps();
    AddNew();
    AddLint();
    AddTest();
    AddVerify();
    AddDisassemble();
    AddProfile();
  }

  int Main(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : kWrongUsage;
    }
    try {
      return action_() ? 0 : kFailure;
    } catch (const Error& error) {
      std::cout.flush();
      std::cerr << (error.diagnostic().where.file ? "" : "regraft: ") << error.what() << "\n";
    } catch (const std::bad_alloc&) {
      std::cerr << "regraft: out of memory.\n";
    } catch (const std::exception& error) {
      std::cerr << "regraft: " << error.what() << "\n";
    }
    return kFailure;
  }

 private:
  CLI::App& AddCommand(const std::string& name, const std::string& help,
                       const std::function<bool()>& action) {
    return *app_.add_subcommand(name, help)->callback([this, action] { action_ = action; });
  }

  // Returns the --target option.
  CLI::Option* AddModelOptions(CLI::App& command) {
    command.add_option("model", request_.model, "An .onnx or .tflite file")
        ->required()
        ->type_name("FILE");
    CLI::Option* target = command.add_option("--target", request_.target, "Such as c or cortex-m4")
                              ->type_name("NAME");
    AddRepeatable(command, "--rules", request_.rule_paths, "PATH",
                  "A rule file or folder of your own");
    AddRepeatable(command, "--disable", request_.disabled, "REGEX",
                  "Leaves out the rules with such a name");
    command.add_flag("--allow-inexact", request_.allows_inexact,
                     "Lets a node run where its integer result can differ from the reference");
    AddRepeatable(command, "--shape", shapes_, "NAME=1,3,96,96",
                  "The shape of an input with open dimensions")
        ->each([this](const std::string& text) { AddShape(text, request_.import); });
    AddRepeatable(command, "--const", constants_, "NAME=FILE.npy", "Makes an input a constant")
        ->each([this](const std::string& text) { AddConstant(text, request_); });
    AddRepeatable(command, "--grid", grids_, "NAME=DTYPE[,STEP]",
                  "Declares that a float input holds only such integers, times the step")
        ->each([this](const std::string& text) { AddGrid(text, request_.import); });
    command
        .add_option_function<std::string>(
            "--optimize",
            [this](const std::string& goal) {
              request_.settings.goal =
                  goal == "ram" ? backends::Goal::kRam : backends::Goal::kSpeed;
            },
            "What to favour where there is a choice")
        ->check(CLI::IsMember({"speed", "ram"}));
    command
        .add_option("--ram-limit", request_.settings.ram_limit,
                    "Takes the fastest plan that fits, or fails")
        ->type_name("BYTES")
        ->check([](const std::string& text) {
          return RE2::FullMatch(text, "[0-9]+") ? "" : "write a whole number of bytes, as in 65536";
        });
    AddBackendOptions(command);
    return target;
  }

  void AddBackendOptions(CLI::App& command) {
    for (const auto& [backend, options] : backends::AllOptions()) {
      for (const backends::Option& option : options) {
        // Back ends may share an option.
        if (command.get_option_no_throw("--" + option.name) != nullptr) continue;
        const auto keep = [this, name = option.name](const std::string& value) {
          request_.settings.options[name] = value;
        };
        CLI::Option* flag =
            command.add_option_function<std::string>("--" + option.name, keep, option.help)
                ->type_name(option.value_name)
                ->group("For " + backend + " targets");
        if (!option.choices.empty()) flag->check(CLI::IsMember(option.choices));
      }
    }
  }

  void AddOutputFolder(CLI::App& command, const std::string& help) {
    command.add_option("-o,--output", output_, help)->required()->type_name("DIR");
  }

  static void AddRuleFiles(CLI::App& command, RuleFiles& files) {
    command.add_option("paths", files.paths, "Rule files or folders; by default the built-in ones")
        ->type_name("PATH");
    AddRepeatable(command, "--rules", files.rule_paths, "PATH",
                  "More rule files, which those rely on");
  }

  void AddCompile() {
    CLI::App& command = AddCommand("compile", "Writes a model as code, with report.json",
                                   [this] { return Compile(request_, output_); });
    AddModelOptions(command)->required();
    AddOutputFolder(command, "Where the code goes");
    command.add_option("--name", request_.settings.name, "The prefix of files and symbols")
        ->capture_default_str()
        ->check([](const std::string& name) {
          return RE2::FullMatch(name, "[A-Za-z]\\w*")
                     ? ""
                     : "it must be a letter, then letters, digits or _";
        });
  }

  void AddRewrite() {
    CLI::App& command = AddCommand("rewrite", "Simplifies an ONNX model, and writes it as ONNX",
                                   [this] { return Rewrite(request_, output_); });
    command.remove_option(AddModelOptions(command));
    command.add_option("-o,--output", output_, "The new model")->required()->type_name("FILE");
  }

  void AddRun() {
    CLI::App& command = AddCommand("run", "Runs a model on a target, by default in the interpreter",
                                   [this] { return Run(request_, inputs_, output_); });
    AddModelOptions(command);
    AddRepeatable(command, "--input", inputs_, "FILE",
                  "A .npy file for each input, in the model's order");
    AddOutputFolder(command, "Where output_K.npy go");
  }

  void AddDryRun() {
    CLI::App& command = AddCommand("dry-run", "Says what compile would do, and writes nothing",
                                   [this] { return DryRun(request_, dry_run_); });
    AddModelOptions(command)->required();
    CLI::Option* steps =
        command.add_flag("--steps", dry_run_.shows_steps, "Shows each rewrite as a diff");
    command.add_flag("--all", dry_run_.shows_all, "Lists everything, however large the model");
    CLI::Option* json = command.add_flag("--json", dry_run_.as_json, "Prints JSON");
    command.add_flag("--dot", dry_run_.as_dot, "Prints the final graph for Graphviz")
        ->excludes(steps, json);
  }

  void AddExplain() {
    CLI::App& command = AddCommand("explain", "Says why rules fired on a model, and why not",
                                   [this] { return Explain(request_, explain_); });
    AddModelOptions(command)->required();
    CLI::App& subject = *command.add_option_group("Subject")->require_option(1);
    subject.add_option("--node", explain_.node, "A node, as the model names it")->type_name("NAME");
    subject.add_option("--rule", explain_.rule, "A rule")->type_name("NAME");
    command.add_flag("--all", explain_.shows_all, "Lists every firing and miss of the rule");
  }

  void AddOps() {
    CLI::App& command = AddCommand("ops", "Lists a target's operators and constraints",
                                   [this] { return Ops(ops_); });
    CLI::App& subject = *command.add_option_group("Subject")->require_option(1, 2);
    subject.add_option("--target", ops_.target, "Such as c or cortex-m4")->type_name("NAME");
    subject.add_flag("--markdown", ops_.as_markdown, "Prints a page, by default on all targets");
    AddRepeatable(command, "--rules", ops_.rule_paths, "PATH", "A rule file or folder of your own");
  }

  void AddNew() {
    CLI::App& command = AddCommand("new", "Writes an operator or a rule to start from",
                                   [this] { return New(new_); });
    command.add_option("kind", new_.kind, "What to define")
        ->required()
        ->check(CLI::IsMember({"op", "rule"}));
    command.add_option("name", new_.name, "Such as Softsign or fuse-softsign")->required();
    command.add_option("-o,--output", new_.path, "By default NAME.yaml")->type_name("FILE");
  }

  void AddLint() {
    CLI::App& command =
        AddCommand("lint", "Finds mistakes in rule files", [this] { return Lint(lint_); });
    AddRuleFiles(command, lint_.files);
    command.add_flag("--json", lint_.as_json, "Prints JSON, for editors");
  }

  void AddTest() {
    CLI::App& command =
        AddCommand("test", "Runs the tests in rule files", [this] { return Test(test_); });
    AddRuleFiles(command, test_.files);
    AddRepeatable(command, "--target", test_.targets, "NAME",
                  "Where operators' tests run; by default on every target that is installed");
    command
        .add_option("--filter", test_.filter,
                    "Only the operators and rules with this in their name")
        ->type_name("REGEX");
    command.add_option("--variants", test_.variants, "How many to derive from each rewrite's test")
        ->check(CLI::Range(0, 1 << 20))
        ->capture_default_str();
    command
        .add_option("--kernel-variants", test_.kernel_variants, "How many to run of each kernel")
        ->check(CLI::NonNegativeNumber)
        ->capture_default_str();
    command.add_option("--seed", test_.seed, "Gives other variants");
    command.add_flag("--mutate", test_.mutates, "Also names each guard that no test misses");
    command.add_flag("--list", test_.only_lists, "Lists what has tests, and runs nothing");
    command.add_option("--junit", test_.junit_path, "Writes the results as JUnit XML")
        ->type_name("FILE");
  }

  void AddVerify() {
    CLI::App& command =
        AddCommand("verify", "Compares a target with the reference, and blames a rule",
                   [this] { return Verify(request_, verify_); });
    AddModelOptions(command)->required();
    AddRepeatable(command, "--input", verify_.input_paths, "FILE",
                  "A .npy file for each input; by default they are generated");
    command.add_option("--seed", verify_.seed, "Gives other generated inputs");
    command
        .add_option("--tolerance", verify_.tolerance,
                    "A share of the largest magnitude for floats, and steps for integers")
        ->check(CLI::NonNegativeNumber);
  }

  void AddDisassemble() {
    CLI::App& command = AddCommand("disassemble", "Lists and checks the commands for an Ethos-U",
                                   [this] { return Disassemble(disassemble_); });
    command.add_option("file", disassemble_.path, "A compiled .tflite file, or a driver's payload")
        ->required()
        ->type_name("FILE");
    command
        .add_option("--memory-mode", disassemble_.memory_mode,
                    "Which regions the estimate takes for SRAM")
        ->check(CLI::IsMember({"Shared_Sram", "Sram_Only", "Dedicated_Sram"}));
    CLI::Option* json = command.add_flag("--json", disassemble_.as_json, "Prints JSON");
    command
        .add_flag("--commands", disassemble_.shows_commands, "Lists each command as it is stored")
        ->excludes(json);
  }

  void AddProfile() {
    CLI::App& command = AddCommand("profile", "Says what each layer costs on a target",
                                   [this] { return Profile(request_, profile_); });
    AddModelOptions(command)->required();
    AddRepeatable(command, "--input", profile_.input_paths, "FILE",
                  "A .npy file for each input; by default they are generated");
    command.add_flag("--json", profile_.as_json, "Prints JSON");
  }

  CLI::App app_;
  std::function<bool()> action_;
  compiler::Request request_{.target = "reference"};
  Words shapes_;
  Words constants_;
  Words grids_;
  Words inputs_;
  std::string output_;
  DryRunOptions dry_run_;
  ExplainOptions explain_;
  OpsOptions ops_;
  NewOptions new_;
  LintOptions lint_;
  TestOptions test_;
  VerifyOptions verify_;
  DisassembleOptions disassemble_;
  ProfileOptions profile_;
};

}  // namespace

int Main(int argc, const char* const* argv) { return CommandLine().Main(argc, argv); }

}  // namespace regraft::cli
