#include "backends/dataflow/part.h"

#include <algorithm>
#include <array>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/base/usage_error.h"
#include "engine/rules/setting_value.h"
#include "re2/re2.h"

namespace regraft::backends::dataflow {
namespace {

// The keys of a family, in the order of the set.
constexpr std::array kFabricKeys = {"lut_inputs", "lut_ram_lines", "bram_lines",
                                    "bram_bits",  "dsp_wide_bits", "dsp_narrow_bits"};

int64_t Amount(const rules::SettingValue& setting) {
  const int64_t amount = setting.Integer();
  if (amount >= 0 && amount <= std::numeric_limits<int32_t>::max()) return amount;
  throw setting.Wrong("a number from 0 up");
}

// The longest key of `parts` that starts the name, and does not end within a number.
std::string DeviceOf(const rules::SettingValue& parts, const std::string& name) {
  for (size_t length = name.size(); length > 0; --length) {
    std::string device = absl::AsciiStrToLower(name.substr(0, length));
    if (parts[device].is_given() && !absl::ascii_isdigit(name[length])) return device;
  }
  return "";
}

lang::Value UsualFabric(const rules::Target& target) {
  for (const auto& [name, set] : target.sets) {
    if (name == Part::kFabric && set.AsList().size() == kFabricKeys.size()) return set;
  }
  throw Error(target.where(), "wrong-form",
              absl::StrCat("The set `fabric` must have ", kFabricKeys.size(), " numbers."));
}

}  // namespace

std::string Part::BramName() const {
  const std::vector<int64_t> numbers = fabric.AsInts();
  return absl::StrCat("BRAM", numbers[2] * numbers[3] / 1024);
}

Part PartOf(const Job& job) {
  Part part{.name = job.settings.Text("part").value_or(job.target.Setting("part")[0]),
            .fabric = UsualFabric(job.target)};
  if (!RE2::FullMatch(part.name, "\\w[\\w-]*")) {
    throw UsageError(absl::StrCat("--part ", Quoted(part.name),
                                  " is not a part's name, such as xc7z020clg400-1."));
  }
  const rules::SettingValue parts = rules::SettingOf(job.target, "parts");
  part.device = DeviceOf(parts, part.name);
  if (part.device.empty()) return part;

  const rules::SettingValue entry = parts[part.device];
  if (entry["luts"].is_given()) {
    part.resources = Costs{.luts = Amount(entry["luts"]),
                           .brams = Amount(entry["brams"]),
                           .dsps = Amount(entry["dsps"])};
  }
  part.family = entry["family"].Text();
  const rules::SettingValue family = rules::SettingOf(job.target, "families")[part.family];
  if (!family.is_given()) throw entry["family"].Wrong("one of the `families`");
  lang::List fabric;
  for (const char* key : kFabricKeys) fabric.push_back(lang::Value::Int(Amount(family[key])));
  part.fabric = lang::Value::Of(std::move(fabric));
  return part;
}

rules::Target TargetOnPart(const Job& job) {
  rules::Target target = job.target;
  for (auto& [name, set] : target.sets) {
    if (name == Part::kFabric) set = PartOf(job).fabric;
  }
  return target;
}

}  // namespace regraft::backends::dataflow
