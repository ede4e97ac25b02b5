#include "tests/fuzz/exercise.h"

#include <cstdlib>
#include <iostream>
#include <map>

#include "engine/base/limits.h"
#include "engine/formats/onnx/import.h"
#include "engine/formats/tflite/import.h"
#include "engine/ir/graph_text.h"
#include "engine/loops/budget.h"
#include "engine/rewrite/lowering.h"
#include "engine/rewrite/placement.h"
#include "engine/semantics/execution.h"
#include "tools/compiler/report.h"
#include "tools/testing/samples.h"

namespace regraft::fuzz {
namespace {

// Node by node, since a whole run has no limit on its work.
void Interpret(const ir::Graph& graph) {
  testing::Random random(0);
  std::map<const ir::Value*, ir::Tensor> known;
  const auto contents = [&](const ir::Value& value) -> const ir::Tensor& {
    if (!known.contains(&value))
      known.emplace(&value, testing::Sample({.type = value.type}, random));
    return known.at(&value);
  };
  for (const ir::Node* node : graph.Nodes()) {
    const auto results = semantics::ExecuteNode(*node, contents, limits::kCompileTimeIterations);
    for (size_t k = 0; k < results.size(); ++k) {
      if (results[k]) known.emplace(node->outputs[k], *results[k]);
    }
  }
}

}  // namespace

void Attempt(const std::function<void()>& action) {
  try {
    const loops::Budget budget(0);
    action();
  } catch (const Error& error) {
    if (std::getenv("REGRAFT_FUZZ_ERRORS") != nullptr)
      std::cerr << "Error: " << error.what() << "\n";
  }
}

const rules::Library& BuiltInRules() {
  static const rules::Library kLibrary;
  return kLibrary;
}

void Exercise(formats::Model model, const rules::Library& library, const rules::Target& target) {
  const backends::Backend& backend = backends::BackendOf(target);
  const backends::Job job{.graph = model.graph,
                          .target = target,
                          .library = &library,
                          .source = model.source.get(),
                          .tflite = model.tflite.get()};
  ir::GraphText(model.graph);
  rewrite::Lower(model.graph, library, target, {.objector = backend.Objector(job)});
  if (!target.accepts.Has(nullptr)) formats::RequireFixedInputs(model.graph);
  rewrite::RequireAllPlaced(model.graph);
  if (target.backend == "reference") return Interpret(model.graph);
  compiler::ReportText(model.graph, library, target, backend.Compile(job), {});
}

void ExerciseFile(const std::string& contents, const std::vector<std::string>& targets) {
  const rules::Library& library = BuiltInRules();
  const rules::Target& target = library.GetTarget(targets[contents.size() % targets.size()]);
  const formats::ImportOptions options{.is_for_export = target.accepts.Has(nullptr)};
  Attempt([&] {
    Exercise(formats::IsTflite(contents) ? formats::ImportTflite(contents, library, options)
                                         : formats::ImportOnnx(contents, "", library, options),
             library, target);
  });
}

}  // namespace regraft::fuzz
