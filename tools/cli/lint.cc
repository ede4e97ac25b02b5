#include <iostream>

#include "engine/base/text.h"
#include "engine/rules/test_case.h"
#include "tools/cli/commands.h"
#include "tools/compiler/selection.h"

namespace regraft::cli {

bool Lint(const LintOptions& options) {
  const rules::Library library(options.files.AllPaths());
  const compiler::Selection selection(options.files.paths);
  std::vector<Diagnostic> findings = library.mistakes();
  rules::Reader reader(library, findings);
  const auto read_tests = [&](const auto& definitions) {
    for (const auto& definition : definitions) {
      if (library.mistakes().empty() && selection.Has(definition))
        rules::ReadTests(reader, definition);
    }
  };
  read_tests(library.operators());
  read_tests(library.rules());

  for (const Diagnostic& finding : findings) {
    std::cerr << finding.ToString() << " [" << finding.code << "]\n"
              << finding.where.Excerpt() << "\n";
  }
  std::cout << Counted(std::ssize(findings), "finding") << " in "
            << Counted(static_cast<int64_t>(selection.file_count()), "file") << "\n";
  return findings.empty();
}

}  // namespace regraft::cli
