#include "backends/hls/hls_backend.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "backends/dataflow/compilation.h"
#include "backends/dataflow/folding.h"
#include "backends/dataflow/folding_file.h"
#include "backends/dataflow/network.h"
#include "backends/dataflow/part.h"
#include "backends/hls/bench_data.h"
#include "backends/hls/design_source.h"
#include "backends/hls/host_source.h"
#include "backends/hls/runner.h"
#include "backends/hls/source_file.h"
#include "backends/hls/verilog_stages.h"
#include "backends/printing/library_names.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/rules/setting_value.h"
#include "re2/re2.h"

namespace regraft::backends {
namespace {

void CheckName(const std::string& name, const dataflow::Design& design) {
  const std::string lower = absl::AsciiStrToLower(name);
  const bool is_plain = RE2::FullMatch(name, "[A-Za-z]\\w*") &&
                        hls::CxxIdentifiers().New(lower) == lower && !IsLibraryPrefix(name) &&
                        !IsLibraryObject(name);
  if (is_plain && IndexOfName(design.stages, name) < 0) return;
  throw Error(
      absl::StrCat(Quoted(name),
                   " cannot name the top function. Pass a --name that starts with a "
                   "letter, has only letters, digits and single `_`, and means nothing in C++."));
}

std::string Script(const Job& job, const dataflow::Plan& plan, const FileSet& data) {
  std::vector<std::string> boxes;
  for (const dataflow::Stage& stage : plan.design.stages) {
    if (hls::IsVerilog(stage)) boxes.push_back(hls::BlackBoxName(job.settings.name, stage));
  }
  std::string text;
  const auto add = [&](absl::string_view line, const std::string& each) {
    absl::StrAppend(&text,
                    absl::StrReplaceAll(line, {{"{name}", job.settings.name},
                                               {"{part}", dataflow::PartOf(job).name},
                                               {"{period}", absl::StrCat(1000 / plan.clock_mhz)},
                                               {"{data_file}", each},
                                               {"{black_box}", each},
                                               {"{with_verilog}", ""},
                                               {"{with_data}", ""}}),
                    "\n");
  };
  const std::string lines = ReadFile(rules::SettingOf(job.target, "script").Path());
  for (const absl::string_view line : absl::StrSplit(absl::StripSuffix(lines, "\n"), '\n')) {
    if (absl::StrContains(line, "{data_file}")) {
      for (const auto& file : data) add(line, file.first);
    } else if (absl::StrContains(line, "{black_box}")) {
      for (const std::string& box : boxes) add(line, box);
    } else if ((!data.empty() || !absl::StrContains(line, "{with_data}")) &&
               (!boxes.empty() || !absl::StrContains(line, "{with_verilog}"))) {
      add(line, "");
    }
  }
  return text;
}

std::vector<std::string> KnownPragmas(const rules::Target& target) {
  std::vector<std::string> pragmas;
  for (const auto& [name, set] : target.sets) {
    if (name != "hls_pragmas") continue;
    for (const lang::Value& pragma : set.AsList()) pragmas.push_back(pragma.AsString());
  }
  return pragmas;
}

Compilation Sources(const Job& job, const dataflow::Plan& plan) {
  const std::string& name = job.settings.name;
  CheckName(name, plan.design);
  hls::DesignSource source = hls::PrintDesign(plan.design, name, KnownPragmas(job.target));
  source.files.merge(hls::PrintHostAndBench(plan.design, name));
  Compilation compilation{std::move(source.files), {{"constant_bytes", source.constant_bytes}}};
  for (size_t k = 0; k < plan.design.stages.size(); ++k) {
    if (const ir::Node* node = plan.design.stages[k].node)
      compilation.node_figures[node->id]["constant_bytes"] = source.stage_constant_bytes[k];
  }
  return compilation;
}

class HlsBackend : public Backend {
 public:
  Compilation Compile(const Job& job) const override {
    const std::string& name = job.settings.name;
    const dataflow::Plan plan = dataflow::MakePlan(job, hls::CommissionOf(job));
    dataflow::RequireNoDeadlock(plan);
    Compilation compilation = Sources(job, plan);
    dataflow::DescribePlan(job, plan, compilation);
    const int64_t frames = dataflow::TestFrames(job.settings, plan.design);
    FileSet data = hls::SampleFrames(plan.design, job.graph, frames, name);
    if (data.empty()) compilation.notes.push_back(dataflow::NoDataNote(frames));
    compilation.files[name + ".tcl"] = Script(job, plan, data);
    compilation.files.merge(data);
    return compilation;
  }

  Outcome Run(const Job& job, const std::vector<ir::Tensor>& inputs) const override {
    if (const std::optional<std::string> missing = hls::MissingTool(job.target, job.settings))
      throw Error(*missing);
    const dataflow::Plan plan = dataflow::MakePlanToSimulate(job, hls::CommissionOf(job));
    // Threads find out for themselves.
    if (!hls::UsesThreads(job.settings)) dataflow::RequireNoDeadlock(plan);
    return hls::BuildAndRun(job, plan.design, Sources(job, plan).files, inputs);
  }

  std::vector<std::string> OtherSets(const Job& job) const override {
    if (!job.settings.Text("folding")) return {};
    return rules::SettingOf(job.target, "earlier_designs").Words();
  }

  bool OptionsFit(const Job& job) const override {
    return dataflow::FoldingFile::Of(job.settings)
        .Fits(dataflow::BuildNetwork(job, hls::CommissionOf(job)));
  }

  std::vector<Option> Options() const override {
    return dataflow::OptionsWith({
        {"simulation",
         "KIND",
         "How `run` runs the stages: one after another, or as threads on bounded FIFOs",
         {"sequential", "threads"}},
        {"hls-include", "DIR", "Where `run` finds ap_int.h and hls_stream.h"},
    });
  }

  std::optional<std::string> MissingTool(const rules::Target& target) const override {
    return hls::MissingTool(target, {});
  }
};

}  // namespace

std::unique_ptr<const Backend> MakeHlsBackend() { return std::make_unique<HlsBackend>(); }

}  // namespace regraft::backends
