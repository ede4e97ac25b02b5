#include "backends/synthesis/synthesis.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <future>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "backends/dataflow/part.h"
#include "backends/dataflow/resource_limits.h"
#include "backends/synthesis/results.h"
#include "backends/synthesis/scripts.h"
#include "engine/base/error.h"
#include "engine/base/process.h"
#include "engine/base/read_log.h"
#include "engine/base/short_name.h"
#include "engine/base/text.h"
#include "engine/base/text_layout.h"
#include "engine/base/usage_error.h"
#include "re2/re2.h"

namespace regraft::backends::synthesis {
namespace {

namespace fs = std::filesystem;
using dataflow::Costs;

constexpr int kMostHours = 2;
constexpr const char* kMakeItSmaller =
    "Name a larger --part, or ask for less speed with --cycles-per-frame.";

struct Resource {
  // In the setting `cells`, and after "measured_" and "estimated_" in the report.
  std::string key;
  std::string noun;
  // Null if there is no estimate of it.
  int64_t Costs::* cost = nullptr;
  // The option that overrules the part's figure, if the part has one.
  std::string limit;
  int64_t measured = 0;
};

std::vector<Resource> ResourcesIn(const Cells& cells, const rules::SettingValue& kinds,
                                  const dataflow::Part& part) {
  std::vector<Resource> resources = {{"luts", "LUT", &Costs::luts, "lut-limit"},
                                     {"ram_luts", "LUT RAM", &Costs::ram_luts},
                                     {"flip_flops", "FF", &Costs::flip_flops},
                                     {"brams", part.BramName(), &Costs::brams, "bram-limit"},
                                     {"dsps", "DSP", &Costs::dsps, "dsp-limit"},
                                     {"carries", "carry"}};
  for (Resource& resource : resources) {
    for (const auto& [start, worth] : kinds[resource.key].Table()) {
      for (const auto& [type, count] : cells.counts)
        resource.measured += type.starts_with(start) ? count * worth : 0;
    }
  }
  return resources;
}

// The tools give the cause last.
std::string Ending(const std::string& output) {
  constexpr size_t kMostShown = 2000;
  return std::string(absl::StripAsciiWhitespace(
      output.substr(output.size() - std::min(output.size(), kMostShown))));
}

class Flow {
 public:
  Flow(const Job& job, const Request& request,
       const std::function<void(const std::string&)>& show_progress, Compilation& compilation)
      : job_(job),
        request_(request),
        show_progress_(show_progress),
        compilation_(compilation),
        flow_(FlowOf(job)),
        part_(dataflow::PartOf(job)) {}

  std::map<std::string, std::string> Run() && {
    WriteFiles(folder_.path(), compilation_.files);
    // Synthesis takes minutes, which a missing placer would waste.
    if (request_.WantsPlacement()) FindPlacer();
    CountCells();
    if (request_.WantsPlacement()) Place();
    for (const fs::directory_entry& file : fs::directory_iterator(folder_ / "built"))
      compilation_.files["built/" + file.path().filename().string()] = ReadFile(file.path());
    return std::move(tools_);
  }

 private:
  ProcessResult RunScript(const std::string& step, const std::string& title) const {
    std::vector<std::string> command = {"/bin/sh", ScriptPath(flow_["script"]), step};
    if (request_.board) command.push_back(fs::absolute(*request_.board));
    std::future<ProcessResult> result = std::async(
        std::launch::async, [&] { return RunProcess(command, folder_.path(), kMostHours * 3600); });
    show_progress_(title);
    for (int seconds = 1; result.wait_for(std::chrono::seconds(1)) != std::future_status::ready;)
      show_progress_(absl::StrCat(title, " (", seconds++, " s)"));
    return result.get();
  }

  void RequireSuccess(const ProcessResult& result, const std::string& step) const {
    constexpr int kMissingTool = 127;
    if (result.status == 0) return;
    if (result.status == kMissingTool) throw Error(Ending(result.output));
    throw Error(absl::StrCat(
        "`sh ", ScriptPath(flow_["script"]), " ", step, "` failed:\n", Ending(result.output), "\n",
        result.status == 128 + SIGKILL
            ? absl::StrCat("A tool ran out of memory, or took over ", kMostHours, " hours. ")
            : "",
        "For its logs, compile without --synthesize, --place and --board, and run that in the "
        "design's folder."));
  }

  void Note(const std::string& note, const std::string& details = "") {
    compilation_.notes.push_back(note);
    absl::StrAppend(&compilation_.files[job_.settings.name + "_report.txt"], "\n", note, "\n",
                    details);
  }

  void FindPlacer() {
    const ProcessResult result = RunScript("check", "Looking for the placer");
    RequireSuccess(result, "check");
    std::string version = "of an unknown version";
    RE2::PartialMatch(result.output, R"(Version (?:nextpnr-)?([^\s)]+))", &version);
    tools_["placed_by"] = "nextpnr " + version;
  }

  void CountCells() {
    RequireSuccess(RunScript("synthesize", "Synthesising"), "synthesize");
    const Cells cells = ReadCells(folder_ / "built/cells.json");
    const std::vector<Resource> resources = ResourcesIn(cells, flow_["cells"], part_);
    tools_["synthesized_by"] = cells.tool;
    measured_ = absl::StrCat("Measured by ", cells.tool, ": ",
                             Join(resources, ", ",
                                  [](const Resource& resource) {
                                    return absl::StrCat(resource.measured, " ", resource.noun);
                                  }),
                             ".");
    RequireFit(resources);
    std::vector<Lines> rows = {{"resource", "estimated", "measured"}};
    for (const Resource& resource : resources) {
      compilation_.figures["measured_" + resource.key] = resource.measured;
      const auto estimate = compilation_.figures.find("estimated_" + resource.key);
      rows.push_back(
          {resource.noun,
           estimate == compilation_.figures.end() ? "" : absl::StrFormat("%9d", estimate->second),
           absl::StrFormat("%8d", resource.measured)});
    }
    Note(measured_, "\n" + LinesText(Table(rows), ""));
  }

  void RequireFit(const std::vector<Resource>& resources) const {
    Costs costs;
    for (const Resource& resource : resources) {
      if (resource.cost != nullptr) costs.*resource.cost = resource.measured;
    }
    const dataflow::ResourceLimits limits(job_, /*counts_part=*/true);
    for (const Resource& resource : resources) {
      if (resource.limit.empty() || !limits.Lack(resource.cost, costs)) continue;
      const std::optional<std::string> given = job_.settings.Text(resource.limit);
      const std::string option = "--" + resource.limit;
      if (given) {
        throw Error(absl::StrCat("the synthesised design takes more ", resource.noun, " than ",
                                 option, " ", *given, ".\n", measured_,
                                 "\nRaise that, or ask for less speed with --cycles-per-frame."));
      }
      throw Error(absl::StrCat("the synthesised design does not fit the part ", part_.name,
                               ", which has ", part_.resources.value_or(Costs()).*resource.cost,
                               " ", resource.noun, ".\n", measured_, "\n", kMakeItSmaller, " ",
                               option, " overrules the part's figure."));
    }
  }

  // Throws if what the placer left shows a cause that an option can mend.
  void ExplainFailure(const ProcessResult& result) const {
    if (!fs::exists(folder_ / "built/placement.log")) return;
    const std::vector<Site> sites = ReadSites(folder_ / "built/placement.log");
    const auto is_over = [](const Site& site) { return site.used > site.available; };
    if (std::ranges::any_of(sites, is_over) ||
        absl::StrContains(result.output, "Unable to find legal placement")) {
      throw Error(absl::StrCat("the design does not fit the part ", part_.name,
                               ". The placer needs room for ", SitesText(sites), ".\n", measured_,
                               "\n", kMakeItSmaller));
    }
    if (!fs::exists(folder_ / "built/placement.json")) return;
    const Clock clock = ReadClock(folder_ / "built/placement.json");
    if (clock.reached_mhz >= clock.wanted_mhz) return;
    throw Error(absl::StrFormat(
        "the design reaches %g MHz on the part %s, and misses its clock of %g MHz. Its slowest "
        "path ends in %s.\n%s\nPass a lower --clock-mhz, or name a faster --part. A design with "
        "more --cycles-per-frame is smaller, and often has shorter paths.",
        Safely(clock), part_.name, clock.wanted_mhz, ShortName(clock.slowest_end), measured_));
  }

  // Rounded down, so that the design does reach it.
  static double Safely(const Clock& clock) { return std::floor(clock.reached_mhz * 10) / 10; }

  void Place() {
    const ProcessResult result = RunScript("place", "Placing and routing");
    if (result.status != 0) ExplainFailure(result);
    RequireSuccess(result, "place");
    const Clock clock = ReadClock(folder_ / "built/placement.json");
    compilation_.figures["measured_clock_khz"] = static_cast<int64_t>(clock.reached_mhz * 1000);
    Note(absl::StrFormat("Placed and routed by %s on %s: it reaches %g MHz, and needs %g.",
                         tools_["placed_by"], part_.name, Safely(clock), clock.wanted_mhz),
         absl::StrCat("With the board's top module, it takes ",
                      SitesText(ReadSites(folder_ / "built/placement.log")), ".\n"));
  }

  const Job& job_;
  const Request& request_;
  const std::function<void(const std::string&)>& show_progress_;
  Compilation& compilation_;
  const rules::SettingValue flow_;
  const dataflow::Part part_;
  const TemporaryFolder folder_;
  std::map<std::string, std::string> tools_;
  // The sentence on the cells, which an error repeats, since no report is written then.
  std::string measured_;
};

}  // namespace

void CheckRequest(const Job& job, const Request& request) {
  if (request.WantsCells()) FlowOf(job);
  if (!request.board) return;
  std::error_code failure;
  for (const fs::directory_entry& file : fs::directory_iterator(*request.board, failure))
    NoteRead(file.path());
  if (!failure) return;
  throw UsageError(absl::StrCat(
      "--board ", Quoted(*request.board),
      " must be a folder, with your top module and its pins: ", failure.message(), "."));
}

std::map<std::string, std::string> Synthesize(
    const Job& job, const Request& request,
    const std::function<void(const std::string&)>& show_progress, Compilation& compilation) {
  if (!request.WantsCells()) return {};
  return Flow(job, request, show_progress, compilation).Run();
}

}  // namespace regraft::backends::synthesis
