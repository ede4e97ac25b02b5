#include "backends/rtl/rtl_backend.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "backends/dataflow/compilation.h"
#include "backends/rtl/bench_source.h"
#include "backends/rtl/board_source.h"
#include "backends/rtl/design_source.h"
#include "backends/rtl/host_source.h"
#include "backends/rtl/partition.h"
#include "backends/rtl/runner.h"
#include "backends/rtl/verilog.h"
#include "backends/synthesis/scripts.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace regraft::backends {
namespace {

void CheckModuleName(const std::string& name) {
  const std::string lower = absl::AsciiStrToLower(name);
  if (rtl::VerilogIdentifiers().New(lower) == lower) return;
  throw Error(absl::StrCat(
      Quoted(name),
      " cannot name the top module. Pass a --name that starts with a "
      "letter, has only letters, digits and single `_`, and means nothing in Verilog or C."));
}

class RtlBackend : public Backend {
 public:
  Compilation Compile(const Job& job) const override {
    CheckModuleName(job.settings.name);
    const rtl::Partition partition = rtl::PartitionOf(job);
    const dataflow::Plan plan = dataflow::MakePlan(job, partition.commission);
    dataflow::RequireNoDeadlock(plan);
    Compilation compilation = rtl::PrintDesign(job, plan.design);
    compilation.files.merge(rtl::PrintHost(job, partition, plan.design).files);
    compilation.files.merge(synthesis::PrintScripts(job, plan.clock_mhz));
    compilation.files["flow/" + job.settings.name + "_board.v"] =
        rtl::StandInBoard(plan.design, job.settings.name);
    dataflow::DescribePlan(job, plan, compilation);
    std::ranges::move(rtl::HostNotes(partition), std::back_inserter(compilation.notes));

    const int64_t frames = dataflow::TestFrames(job.settings, plan.design);
    FileSet data = rtl::SampleWords(job, partition, plan.design, frames);
    if (data.empty()) compilation.notes.push_back(dataflow::NoDataNote(frames));
    compilation.files.merge(
        rtl::PrintBench(plan, job.settings.name, std::max<int64_t>(frames, 1), !data.empty()));
    compilation.files.merge(data);
    return compilation;
  }

  Outcome Run(const Job& job, const std::vector<ir::Tensor>& inputs) const override {
    if (const std::optional<std::string> missing = rtl::MissingTool(job.target))
      throw Error(*missing);
    const rtl::Partition partition = rtl::PartitionOf(job);
    const dataflow::Plan plan = dataflow::MakePlanToSimulate(job, partition.commission);
    dataflow::RequireNoDeadlock(plan);
    return rtl::BuildAndRun(job, plan, rtl::PrintDesign(job, plan.design).files,
                            rtl::PrintHost(job, partition, plan.design), inputs);
  }

  std::vector<Option> Options() const override { return dataflow::OptionsWith({}); }

  std::optional<std::string> MissingTool(const rules::Target& target) const override {
    return rtl::MissingTool(target);
  }
};

}  // namespace

std::unique_ptr<const Backend> MakeRtlBackend() { return std::make_unique<RtlBackend>(); }

}  // namespace regraft::backends
