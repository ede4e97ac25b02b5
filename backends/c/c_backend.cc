#include "backends/c/c_backend.h"

#include "absl/strings/str_cat.h"
#include "backends/c/interface.h"
#include "backends/c/node_function.h"
#include "backends/c/runner.h"

namespace regraft::backends {
namespace {

void CheckRamLimit(const Settings& settings, const MemoryPlan& plan) {
  if (!settings.ram_limit || plan.arena_bytes <= *settings.ram_limit) return;
  throw Error(absl::StrCat(
      "it needs ", plan.arena_bytes, " bytes of RAM, which is more than --ram-limit ",
      *settings.ram_limit, ".",
      plan.busiest == nullptr ? "" : " The most is alive at " + plan.busiest->Describe() + "."));
}

Compilation Generate(const Job& job, bool marks_calls) {
  const std::string& name = job.settings.name;
  c::CheckModelName(name);
  std::vector<c::NodeFunction> functions;
  std::vector<Step> steps;
  for (const ir::Node* node : job.graph.Nodes()) {
    WithContext([&] { return node->Describe(); }, [&] { functions.emplace_back(*node); });
    steps.push_back(functions.back().step());
  }
  const MemoryPlan plan = job.plan != nullptr
                              ? *job.plan
                              : PlanMemory(job.graph, steps, job.target.NumberSetting("alignment"));
  CheckRamLimit(job.settings, plan);

  c::SourceFile file(name);
  c::ReserveInterface(name, job.graph, file.identifiers());
  if (marks_calls) file.Append(absl::StrCat("void ", c::kProfileMark, "(void);\n"));
  std::string calls;
  for (size_t k = 0; k < functions.size(); ++k) {
    calls += functions[k].Print(plan, k, file);
    if (marks_calls) absl::StrAppend(&calls, "  ", c::kProfileMark, "();\n");
  }
  c::PrintInterface(name, job.graph, plan, calls, file);

  const std::string heading = Comment(
      absl::StrCat("The model ", name, ", as regraft compiled it for ", job.target.name, "."));
  Compilation compilation{
      file.Files(heading),
      {{"ram_bytes", plan.arena_bytes}, {"constant_bytes", file.constant_bytes()}}};
  compilation.files[name + ".h"] = heading + c::PrintHeader(name, job.graph, plan);
  return compilation;
}

Job ForHarness(Job job) {
  if (const std::optional<std::string> missing = c::MissingTool(job.target)) throw Error(*missing);
  job.settings.name = c::kHarnessModelName;
  return job;
}

class CBackend : public Backend {
 public:
  Compilation Compile(const Job& job) const override { return Generate(job, false); }

  Outcome Run(const Job& job, const std::vector<ir::Tensor>& inputs) const override {
    return c::BuildAndRun(job, Compile(ForHarness(job)).files, inputs);
  }

  std::map<size_t, Figures> Profile(const Job& job,
                                    const std::vector<ir::Tensor>& inputs) const override {
    const std::vector<Figures> intervals =
        c::MeasureIntervals(job, Generate(ForHarness(job), true).files, inputs);
    std::map<size_t, Figures> figures;
    auto interval = intervals.begin();
    for (const ir::Node* node : job.graph.Nodes()) figures[node->id] = *interval++;
    return figures;
  }

  int64_t ScratchBytes(const ir::Node& node) const override {
    return c::NodeFunction(node).step().scratch_bytes;
  }

  std::optional<std::string> MissingTool(const rules::Target& target) const override {
    return c::MissingTool(target);
  }
};

}  // namespace

std::unique_ptr<const Backend> MakeCBackend() { return std::make_unique<CBackend>(); }

}  // namespace regraft::backends
