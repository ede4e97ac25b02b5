#include "backends/synthesis/scripts.h"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "backends/dataflow/part.h"
#include "engine/base/text.h"
#include "engine/base/usage_error.h"

namespace regraft::backends::synthesis {
namespace {

std::optional<std::string> FlowOfFamily(const rules::SettingValue& flows,
                                        const std::string& family) {
  for (const std::string& name : flows.Keys()) {
    if (std::ranges::count(flows[name]["families"].Words(), family) > 0) return name;
  }
  return std::nullopt;
}

dataflow::Part PartNamed(Job job, const std::string& name) {
  job.settings.options["part"] = name;
  return dataflow::PartOf(job);
}

}  // namespace

rules::SettingValue FlowOf(const Job& job) {
  const rules::SettingValue flows = rules::SettingOf(job.target, "flows");
  if (!flows.is_given()) {
    throw UsageError(absl::StrCat("The target ", job.target.name,
                                  " has no design that regraft can synthesise or place. For "
                                  "Verilog, use --target rtl."));
  }
  const dataflow::Part part = dataflow::PartOf(job);
  if (const std::optional<std::string> name = FlowOfFamily(flows, part.family)) return flows[*name];
  throw UsageError(
      absl::StrCat("regraft knows no tools for the part ", part.name, ". ",
                   SuggestOneOf(part.name, rules::SettingOf(job.target, "parts").Keys()),
                   " A target of yours can add it to the settings `parts` and `flows`."));
}

std::string ScriptPath(const rules::SettingValue& script) {
  return "flow/" + std::filesystem::path(script.Path()).filename().string();
}

FileSet PrintScripts(const Job& job, double clock_mhz) {
  const rules::SettingValue flows = rules::SettingOf(job.target, "flows");
  const dataflow::Part chosen = dataflow::PartOf(job);
  // A part that is not listed is taken to be like the default one.
  const std::string family =
      chosen.family.empty() ? PartNamed(job, job.target.Setting("part")[0]).family : chosen.family;
  FileSet files;
  for (const std::string& name : flows.Keys()) {
    const rules::SettingValue flow = flows[name];
    flow.RequireKeysAmong({"families", "part", "script", "files", "cells"});
    const dataflow::Part part =
        name == FlowOfFamily(flows, family) ? chosen : PartNamed(job, flow["part"].Text());
    const rules::SettingValue chip = rules::SettingOf(job.target, "parts")[part.device]["chip"];
    std::vector<rules::SettingValue> templates = flow["files"].Items();
    templates.push_back(flow["script"]);
    for (const rules::SettingValue& script : templates) {
      files[ScriptPath(script)] = absl::StrReplaceAll(
          ReadFile(script.Path()), {{"{name}", job.settings.name},
                                    {"{part}", absl::AsciiStrToLower(part.name)},
                                    {"{chip}", chip.is_given() ? chip.Text() : part.device},
                                    {"{clock_mhz}", absl::StrCat(clock_mhz)},
                                    {"{period}", absl::StrCat(1000 / clock_mhz)}});
    }
  }
  return files;
}

}  // namespace regraft::backends::synthesis
