// The commands of the program. Each prints to standard output, and returns whether it succeeded or
// throws an Error.

#ifndef REGRAFT_TOOLS_CLI_COMMANDS_H_
#define REGRAFT_TOOLS_CLI_COMMANDS_H_

#include <optional>
#include <string>
#include <vector>

#include "tools/compiler/compiler.h"

namespace regraft::cli {

bool Compile(const compiler::Request& request, const std::string& folder);
bool Rewrite(compiler::Request request, const std::string& path);
bool Run(compiler::Request request, const std::vector<std::string>& input_paths,
         const std::string& folder);

struct DryRunOptions {
  bool as_json = false;
  bool as_dot = false;
  bool shows_steps = false;
  bool shows_all = false;
};
bool DryRun(const compiler::Request& request, const DryRunOptions& options);

struct ExplainOptions {
  // One of these two.
  std::optional<std::string> node;
  std::optional<std::string> rule;
  bool shows_all = false;
};
bool Explain(const compiler::Request& request, const ExplainOptions& options);

struct OpsOptions {
  // Only the Markdown page can do without one, and then covers them all.
  std::optional<std::string> target;
  std::vector<std::string> rule_paths;
  bool as_markdown = false;
};
bool Ops(const OpsOptions& options);

struct NewOptions {
  // "op" or "rule".
  std::string kind;
  std::string name;
  // By default, NAME.yaml.
  std::string path;
};
bool New(const NewOptions& options);

struct RuleFiles {
  // Those to look at; the built-in ones if there are none.
  std::vector<std::string> paths;
  // More to load, which those may rely on.
  std::vector<std::string> rule_paths;

  std::vector<std::string> AllPaths() const {
    std::vector<std::string> all = paths;
    all.insert(all.end(), rule_paths.begin(), rule_paths.end());
    return all;
  }
};

struct LintOptions {
  RuleFiles files;
  bool as_json = false;
};
bool Lint(const LintOptions& options);

struct TestOptions {
  RuleFiles files;
  // Where operators' tests run besides the interpreter; by default, every target that is installed.
  std::vector<std::string> targets;
  // A regular expression for a part of the names of operators and rules.
  std::string filter;
  // For each test of a rewrite, and for each kernel rule as a whole.
  int variants = 100;
  int kernel_variants = 2;
  uint32_t seed = 0;
  bool mutates = false;
  bool only_lists = false;
  std::string junit_path;
};
bool Test(const TestOptions& options);

struct VerifyOptions {
  // Without any, inputs are generated from `seed`.
  std::vector<std::string> input_paths;
  uint32_t seed = 0;
  std::optional<double> tolerance;
};
bool Verify(compiler::Request request, const VerifyOptions& options);

struct ProfileOptions {
  // Without any, inputs are generated.
  std::vector<std::string> input_paths;
  bool as_json = false;
};
bool Profile(compiler::Request request, const ProfileOptions& options);

}  // namespace regraft::cli

#endif  // REGRAFT_TOOLS_CLI_COMMANDS_H_
