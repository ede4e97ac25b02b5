// Loads and lints a rule file, and compiles the graphs of its tests. It starts no program, since a
// target's settings could name any.

#include "engine/rules/test_case.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mutation.h"
#include "tools/lint/lint.h"
#include "tools/testing/test_graph.h"

namespace regraft::fuzz {
namespace {

constexpr const char* kPath = "fuzz.yaml";

void CompileTests(const rules::Library& library) {
  std::vector<Diagnostic> mistakes;
  rules::Reader reader(library, mistakes);
  for (const rules::Operator& op : library.operators()) {
    for (const rules::TestCase& test : rules::ReadTests(reader, op)) {
      for (const rules::Target& target : library.targets()) {
        Attempt([&] { Exercise({testing::BuildTestGraph(op, test).Closed()}, library, target); });
      }
    }
  }
  for (const rules::Rule& rule : library.rules()) {
    for (const rules::TestCase& test : rules::ReadTests(reader, rule)) {
      Attempt([&] { Exercise({testing::BuildTestGraph(test).Closed()}, library, *test.target); });
    }
  }
}

void Load(const std::string& text) {
  const rules::Library library(std::vector<SourceFile>{{kPath, text}});
  for (const Diagnostic& finding : lint::Lint(library, compiler::Selection(SourceFile{kPath}))) {
    finding.ToString();
    finding.where.Excerpt();
  }
  library.RequireNoMistakes();
  CompileTests(library);
}

}  // namespace
}  // namespace regraft::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  regraft::fuzz::Attempt([&] { regraft::fuzz::Load({data, data + size}); });
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity,
                                          unsigned seed) {
  return regraft::fuzz::MutateText(data, size, capacity, seed);
}
