#include "tools/lint/lint.h"

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "engine/base/text.h"
#include "tools/cli/commands.h"
#include "tools/compiler/report.h"

namespace regraft::cli {
namespace {

// A tab would move the line away from its caret, and an escape would reach the terminal.
std::string Printable(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c != '\n' && absl::ascii_iscntrl(c); }, ' ');
  return text;
}

compiler::Json AsJson(const std::vector<Diagnostic>& findings) {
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

}  // namespace

bool Lint(const LintOptions& options) {
  const rules::Library library(options.files.AllPaths());
  const compiler::Selection selection(options.files.paths);
  const std::vector<Diagnostic> findings = lint::Lint(library, selection);
  const std::string summary = Counted(std::ssize(findings), "finding") + " in " +
                              Counted(static_cast<int64_t>(selection.file_count()), "file") + "\n";
  if (options.as_json) {
    std::cout << compiler::JsonText(AsJson(findings));
    std::cerr << summary;
    return findings.empty();
  }
  for (const Diagnostic& finding : findings) {
    std::cerr << Printable(finding.where.ToString() + ": " + finding.message + " [" + finding.code +
                           "]\n" + finding.where.Excerpt() + "\n  " + finding.fix + "\n");
  }
  std::cout << summary;
  return findings.empty();
}

}  // namespace regraft::cli
