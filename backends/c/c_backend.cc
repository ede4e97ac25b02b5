#include "backends/c/c_backend.h"

#include "absl/strings/str_cat.h"
#include "backends/c/fusion/fused_model.h"
#include "backends/c/model/build_guards.h"
#include "backends/c/model/header.h"
#include "backends/c/model/interface.h"
#include "backends/c/model/poison.h"
#include "backends/c/model/run_body.h"
#include "backends/c/model/slow_loops.h"
#include "backends/c/schedule/schedule.h"
#include "backends/memory/arena_map.h"
#include "backends/memory/limit.h"
#include "backends/toolchain/flash_use.h"
#include "backends/toolchain/runner.h"
#include "backends/toolchain/toolchain.h"
#include "engine/ir/control_flow.h"
#include "engine/rules/library.h"

namespace regraft::backends {
namespace {

std::string Calls(const Job& job, const c::Schedule& schedule, bool is_for_profile,
                  c::LayerReports* reports, c::Resumption* resumption, c::SourceFile& file) {
  if (is_for_profile) {
    file.Append(absl::StrCat("\nvoid ", toolchain::kProfileMark, "(void);\nextern int32_t ",
                             toolchain::kProfileNext, ";\n"));
    const auto mark = [](const std::string&, std::optional<size_t> next) {
      return absl::StrCat(next ? absl::StrCat(toolchain::kProfileNext, " = ", *next, "; ") : "",
                          toolchain::kProfileMark, "();");
    };
    return PrintCalls(schedule, mark, reports, resumption, file);
  }
  const std::optional<int64_t> poison = job.settings.Count("poison");
  if (!poison || job.plan != nullptr)
    return PrintCalls(schedule, nullptr, reports, resumption, file);
  const c::Probe probe = PoisonProbe(schedule.plan, *poison, file);
  return absl::StrCat("  ", probe("0", std::nullopt), "\n",
                      PrintCalls(schedule, probe, reports, resumption, file));
}

Compilation Generate(const Job& job, const c::Schedule& schedule, bool is_for_profile) {
  const std::string& name = job.settings.name;
  const MemoryPlan& plan = schedule.plan;
  CheckMemoryLimit(plan.arena_bytes, "RAM");
  c::SourceFile file(name, job.target, job.library);
  c::ReserveInterface(name, job.graph, file.identifiers());
  c::LayerReports reports;
  const bool reports_layers = job.settings.reports_layers;
  c::Resumption of_jobs(name);
  c::Resumption* resumption = job.settings.Has(c::kAsyncOption) ? &of_jobs : nullptr;
  const std::string calls =
      Calls(job, schedule, is_for_profile, reports_layers ? &reports : nullptr, resumption, file);
  c::PrintInterface(name, job.graph, plan, calls, reports_layers, resumption, file);

  CheckMemoryLimit(file.constants().Bytes(), "constants");
  const std::string heading = Comment(
      absl::StrCat("The model ", name, ", as regraft compiled it for ", job.target.name, "."));
  Compilation compilation{
      file.Files(heading, PrintBuildGuards(BuildNeedsOf(job.graph, schedule.functions))),
      {{"ram_bytes", plan.arena_bytes}, {"constant_bytes", file.constants().Bytes()}}};
  compilation.files[name + ".h"] =
      heading + c::PrintHeader(name, job.graph, plan.arena_bytes,
                               resumption == nullptr ? "" : resumption->Declarations());
  compilation.reported_layers = reports.layers();
  for (const ir::Node* node : job.graph.Nodes())
    compilation.node_figures[node->id]["constant_bytes"] = file.constants().BytesOf(*node);
  for (const c::NodeFunction& function : schedule.functions)
    compilation.micro_kernels.merge(function.tiled().Rules());
  if (job.plan == nullptr) compilation.memories = {ArenaMap(plan, schedule.NodesByTick())};
  if (std::optional<std::string> note = c::SlowLoopsNote(job, schedule, file))
    compilation.notes.push_back(std::move(*note));
  if (job.settings.ram_limit)
    compilation.notes.emplace_back("--ram-limit counts the arena. Leave room for the stack too.");
  return compilation;
}

Job ForHarness(Job job) {
  if (const std::optional<std::string> missing = toolchain::MissingTool(job.target))
    throw Error(*missing);
  job.settings.name = toolchain::kHarnessModelName;
  return job;
}

class CBackend : public Backend {
 public:
  Compilation Compile(const Job& job) const override {
    c::CheckModelName(job.settings.name);
    const c::FusedModel model(job);
    return model.ForOriginal(Generate(model.job(), model.schedule(), false));
  }

  Outcome Run(const Job& job, const std::vector<ir::Tensor>& inputs) const override {
    return RunSteps(job, {inputs}).front();
  }

  std::vector<Outcome> RunSteps(const Job& job, const Steps& steps) const override {
    return toolchain::BuildAndRun(job, Compile(ForHarness(job)).files, steps);
  }

  std::map<size_t, Figures> Profile(const Job& job,
                                    const std::vector<ir::Tensor>& inputs) const override {
    const c::FusedModel model(job);
    const c::Schedule& schedule = model.schedule();
    std::map<size_t, Figures> intervals = toolchain::MeasureIntervals(
        job, Generate(ForHarness(model.job()), schedule, true).files, inputs);
    std::map<size_t, Figures> figures;
    size_t tick = 1;
    for (const ir::Node* node : schedule.NodesByTick()) {
      Figures& own = figures[model.OriginalId(node->id)];
      Figures& measured = intervals[tick++];
      const int64_t passes = measured[toolchain::kProfilePasses];
      measured.erase(toolchain::kProfilePasses);
      for (const auto& [name, value] : measured) own[name] += value;
      if (ir::LoopAround(node->region) != nullptr && !ir::StartsLoop(*node)) own["turns"] = passes;
    }
    return figures;
  }

  std::optional<FlashUse> MeasureFlash(const Job& job, const FileSet& files) const override {
    return toolchain::MeasureFlash(job.target, files);
  }

  int64_t ScratchBytes(const Job& job, const ir::Node& node) const override {
    return c::NodeFunction(job, node).scratch_bytes(false);
  }

  std::vector<Option> Options() const override {
    return {{"poison", "BYTE",
             "For tests: fills dead memory with this, and checks it after each call"}};
  }

  std::optional<std::string> MissingTool(const rules::Target& target) const override {
    return toolchain::MissingTool(target);
  }
};

}  // namespace

std::unique_ptr<const Backend> MakeCBackend() { return std::make_unique<CBackend>(); }

}  // namespace regraft::backends
