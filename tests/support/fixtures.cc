#include "tests/support/fixtures.h"

#include "absl/strings/str_replace.h"
#include "engine/base/text.h"
#include "engine/rewrite/lowering.h"
#include "tools/testing/samples.h"
#include "tools/testing/test_graph.h"

namespace regraft::fixtures {

std::string ErrorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

Workbench::Workbench(const std::string& documents)
    : library_(std::vector<SourceFile>{{"test.yaml", "format: 1\n" + documents}}) {
  library_.RequireNoMistakes();
}

ir::Graph Workbench::Build(const std::string& given, const std::string& code) const {
  const std::string text = "tests:\n- target: c\n  given: " + given + "\n  graph: |\n    " +
                           absl::StrReplaceAll(code, {{"\n", "\n    "}});
  const rules::Yaml document =
      rules::ParseYaml(std::make_shared<const SourceFile>(SourceFile{"graph.yaml", text})).at(0);
  rules::Rule holder;
  holder.document = &document;
  std::vector<Diagnostic> mistakes;
  rules::Reader reader(library_, mistakes);
  const std::vector<rules::TestCase> tests = rules::ReadTests(reader, holder);
  if (!mistakes.empty()) throw Error(mistakes[0].ToString());
  return testing::BuildTestGraph(tests[0]).graph;
}

void Workbench::Lower(ir::Graph& graph, const std::string& target,
                      const rewrite::Listener& listener) const {
  rewrite::Lower(graph, library_, library_.GetTarget(target),
                 {listener, [](const rules::Rule& rule) { return !rule.is_built_in; }});
}

std::string Workbench::OperatorsAfter(const std::string& given, const std::string& code,
                                      const std::string& target) const {
  ir::Graph graph = Build(given, code);
  Lower(graph, target);
  return Join(graph.Nodes(), " ", [](const ir::Node* node) { return node->op_name(); });
}

std::vector<ir::Tensor> SeededInputs(const ir::Graph& graph) {
  testing::Random random(1);
  std::vector<ir::Tensor> inputs;
  for (const ir::Port& input : graph.inputs()) {
    inputs.push_back(testing::Sample({.type = input.value->type}, random));
  }
  return inputs;
}

}  // namespace regraft::fixtures
