#include "tools/lint/lint.h"

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "engine/base/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/rule_files.h"
#include "tools/cli/terminal.h"
#include "tools/compiler/report.h"

namespace regraft::cli {
namespace {

struct LintOptions {
  RuleFiles files;
  bool as_json = false;
};

// A tab or another control character would move the line away from its caret.
std::string Printable(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c != '\n' && absl::ascii_iscntrl(c); }, ' ');
  return text;
}

compiler::Json FindingsJson(const std::vector<Diagnostic>& findings) {
  compiler::Json list = compiler::Json::array();
  for (const Diagnostic& finding : findings) {
    list.push_back({{"file", finding.where.file->path},
                    {"line", finding.where.Line()},
                    {"column", finding.where.Column()},
                    {"code", finding.code},
                    {"message", finding.message},
                    {"fix", finding.fix}});
  }
  return {{"findings", list}};
}

bool Lint(const LintOptions& options) {
  const rules::Library library(options.files.AllPaths());
  const compiler::Selection selection(options.files.paths);
  const std::vector<Diagnostic> findings = lint::Lint(library, selection);
  const std::string summary = Counted(std::ssize(findings), "finding") + " in " +
                              Counted(static_cast<int64_t>(selection.file_count()), "file") + "\n";
  if (options.as_json) {
    Print(compiler::JsonText(FindingsJson(findings)));
    PrintError(summary);
    return findings.empty();
  }
  for (const Diagnostic& finding : findings) {
    PrintError(finding.where.ToString() + ":", Style::kBad);
    PrintError(Printable(" " + finding.message + " [" + finding.code + "]\n" +
                         finding.where.Excerpt() + "\n  " + finding.fix + "\n"));
  }
  Print(summary, findings.empty() ? Style::kGood : Style::kBad);
  return findings.empty();
}

}  // namespace

Command LintCommand() {
  const auto options = std::make_shared<LintOptions>();
  return {
      "lint",
      "Finds mistakes in rule files",
      {options->files.PathsOption(), RulesOption(options->files.rule_paths),
       JsonOption(options->as_json)},
      {{"Check a file of your own", "mine.yaml"}, {"The same, for an editor", "mine.yaml --json"}},
      [options] { return Lint(*options); }};
}

}  // namespace regraft::cli
