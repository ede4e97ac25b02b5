#include "backends/hls/verilog_stages.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "backends/dataflow/blocks.h"
#include "backends/dataflow/folding_file.h"
#include "backends/dataflow/part.h"
#include "backends/hls/source_file.h"
#include "backends/rtl/design_source.h"
#include "backends/rtl/loop_modules.h"
#include "backends/rtl/runner.h"
#include "engine/base/text.h"
#include "engine/semantics/staging.h"

namespace regraft::backends::hls {
namespace {

using dataflow::FoldingFile;
using dataflow::Port;
using dataflow::Stage;

// The choices that another target has for a stage, each with that target as a setting.
class Verilog : public dataflow::Hardware {
 public:
  Verilog(Job job, std::shared_ptr<const Hardware> own)
      : job_(std::move(job)), own_(std::move(own)) {
    for (dataflow::Choice choice : own_->choices()) {
      choice.parameters.emplace(choice.parameters.begin(), FoldingFile::kTarget, job_.target.name);
      Offer(std::move(choice));
    }
  }

  const Job& job() const { return job_; }
  bool DependsOnData() const override { return own_->DependsOnData(); }
  dataflow::Schedule ScheduleOf(const Stage& stage, size_t port) const override {
    return own_->ScheduleOf(stage, port);
  }
  dataflow::StageBody BodyOf(const Stage& stage) const override { return own_->BodyOf(stage); }

 private:
  Job job_;
  std::shared_ptr<const Hardware> own_;
};

const Job& JobOf(const Stage& stage) { return dynamic_cast<const Verilog&>(*stage.hardware).job(); }

Stage AsBlock(const Job& job, const ir::Node& node) {
  rewrite::Session session(*job.library, {});
  std::vector<std::string> names;
  for (const rules::Rule* rule :
       session.RulesFor(job.target, rules::Phase::kSpecialize, *node.op)) {
    if (rule->kernel && !rule->kernel->source.empty() &&
        !job.settings.disabled_rules.contains(rule->name))
      names.push_back(rule->name);
  }
  return dataflow::BlockStage(job, node, names);
}

Stage AsLoops(const Job& job, const ir::Node& node) {
  using Role = loops::Buffer::Role;
  const loops::Program program = semantics::StageCompute(node);
  std::vector<loops::BufferPtr> streamed = program.buffers;
  std::erase_if(streamed, [](const loops::BufferPtr& buffer) {
    return buffer->constant || buffer->role == Role::kLocal;
  });
  return dataflow::LoopStage(program, streamed, job.target, dataflow::Prices(job),
                             rtl::MachineCycles, rtl::LoopPrice);
}

std::shared_ptr<const dataflow::Hardware> InVerilog(const Job& job, const rules::Target& target,
                                                    const Stage& stage) {
  if (stage.node == nullptr) throw Refusal("It is not for a node of the model.");
  const ir::Node& node = *stage.node;
  if (!rules::OperatorOf(node).has_loops())
    throw Refusal("Its operator has no `compute`, which C simulation needs.");
  if (std::ranges::any_of(stage.ports, [](const Port& port) { return port.dtype.is_float(); }))
    throw Refusal("It reads or writes floats.");
  Job own{job.graph, target, job.settings, job.library};
  own.settings.name = BlackBoxName(job.settings.name, stage);
  own.settings.options["part"] = dataflow::PartOf(job).name;
  Stage built = AsBlock(own, node);
  if (!built.hardware) built = AsLoops(own, node);
  const auto are_alike = [](const Port& a, const Port& b) {
    return a.is_output == b.is_output && a.dtype == b.dtype && a.size == b.size;
  };
  if (stage.ports.size() != dataflow::StreamedValues(node).size() ||
      semantics::StageCompute(node).can_fail ||
      !std::ranges::equal(built.ports, stage.ports, are_alike))
    throw Refusal("It may refuse its data, or it has a tensor that is unused or varies in size.");
  // This refuses floats within it.
  rtl::PipelineDepth(built);
  return std::make_shared<const Verilog>(std::move(own), built.hardware);
}

void TakeVerilogStages(const Job& job, dataflow::Design& design) {
  const FoldingFile file = FoldingFile::Of(job.settings);
  for (Stage& stage : design.stages) {
    const rules::Yaml* name = file.TargetOf(stage.name);
    if (name == nullptr) continue;
    const rules::Target* target = job.library->FindTarget(name->Text());
    if (target == nullptr || target->backend != "rtl") {
      throw Error(name->where, "bad-folding",
                  absl::StrCat(Quoted(name->text), " is not a target for Verilog."),
                  "Write `target: rtl`, or remove the setting to keep the stage in C++.");
    }
    try {
      stage.hardware = InVerilog(job, *target, stage);
    } catch (const Refusal& refusal) {
      throw Error(name->where, "bad-folding",
                  absl::StrCat(Quoted(stage.name), " cannot be in Verilog. ", refusal.what()),
                  "Remove its `target`.");
    }
  }
}

}  // namespace

dataflow::Commission CommissionOf(const Job& job) {
  dataflow::Commission commission(job.graph, CxxIdentifiers());
  commission.amend = [&job](dataflow::Design& design) { TakeVerilogStages(job, design); };
  commission.depth_of = [](const Stage& stage) {
    return IsVerilog(stage) ? rtl::PipelineDepth(stage) + rtl::BlackBox::kFifoCycles
                            : stage.choice().costs.depth;
  };
  return commission;
}

bool IsVerilog(const Stage& stage) {
  return dynamic_cast<const Verilog*>(stage.hardware.get()) != nullptr;
}

std::string BlackBoxName(const std::string& name, const Stage& stage) {
  return absl::StrCat(name, "_", stage.name);
}

rtl::BlackBox BlackBoxOf(const Stage& stage) { return {JobOf(stage), stage}; }

std::optional<std::string> MissingSimulator(const Stage& stage) {
  return rtl::MissingTool(JobOf(stage).target);
}

}  // namespace regraft::backends::hls
