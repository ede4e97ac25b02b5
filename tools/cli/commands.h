// The commands of the program. Each prints to standard output, and returns whether it succeeded or
// throws an Error.

#ifndef REGRAFT_TOOLS_CLI_COMMANDS_H_
#define REGRAFT_TOOLS_CLI_COMMANDS_H_

#include <string>
#include <vector>

#include "tools/compiler/compiler.h"

namespace regraft::cli {

bool Compile(const compiler::Request& request, const std::string& folder);
bool Run(compiler::Request request, const std::vector<std::string>& input_paths,
         const std::string& folder);

struct DryRunOptions {
  bool as_json = false;
};
bool DryRun(const compiler::Request& request, const DryRunOptions& options);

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
  int variants = 32;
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

}  // namespace regraft::cli

#endif  // REGRAFT_TOOLS_CLI_COMMANDS_H_
