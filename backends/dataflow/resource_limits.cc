#include "backends/dataflow/resource_limits.h"

#include <algorithm>
#include <functional>
#include <optional>

#include "absl/strings/str_cat.h"
#include "backends/dataflow/part.h"
#include "backends/memory/rounding.h"
#include "engine/base/text.h"

namespace regraft::backends::dataflow {

ResourceLimits::ResourceLimits(const Job& job, bool counts_part) {
  const Settings& settings = job.settings;
  const Part part = PartOf(job);
  part_ = part.name;
  for (Limit limit : {Limit{"lut-limit", "LUT", &Costs::luts},
                      Limit{"bram-limit", part.BramName(), &Costs::brams},
                      Limit{"dsp-limit", "DSP", &Costs::dsps}}) {
    // A part may well have none to spare.
    const std::optional<int64_t> given =
        settings.Text(limit.option) == "0" ? 0 : settings.Count(limit.option);
    limit.is_of_part = !given && part.resources && counts_part;
    if (!given && !limit.is_of_part) continue;
    limit.most = given ? *given : (*part.resources).*limit.resource;
    limits_.push_back(std::move(limit));
  }
  if (settings.ram_limit)
    limits_.push_back({"ram-limit", "bytes", &Costs::ram_bits, *settings.ram_limit, 8});
}

int64_t ResourceLimits::Limit::Of(const Costs& costs) const {
  return DivideUp(costs.*resource + (resource == &Costs::luts ? costs.ram_luts : 0), unit);
}

int64_t ResourceLimits::Lack(int64_t Costs::* resource, const Costs& costs) const {
  const auto limit = std::ranges::find(limits_, resource, &Limit::resource);
  return limit == limits_.end() ? 0 : std::max<int64_t>(limit->Of(costs) - limit->most, 0);
}

bool ResourceLimits::has_options() const {
  return !std::ranges::all_of(limits_, &Limit::is_of_part);
}

const ResourceLimits::Limit* ResourceLimits::Passed(const Design& design) const {
  const Costs total = design.TotalCosts();
  const auto passed = std::ranges::find_if(
      limits_, [&](const Limit& limit) { return limit.Of(total) > limit.most; });
  return passed == limits_.end() ? nullptr : &*passed;
}

std::string ResourceLimits::Excess(const Design& design) const {
  constexpr size_t kMostNamed = 3;
  const Limit& limit = *Passed(design);
  const auto share = [&](const Stage* stage) { return limit.Of(design.CostsWithFifos(*stage)); };
  std::vector<const Stage*> largest;
  for (const Stage& stage : design.stages) {
    if (share(&stage) > 0) largest.push_back(&stage);
  }
  std::ranges::stable_sort(largest, std::greater(), share);
  largest.resize(std::min(largest.size(), kMostNamed));
  return absl::StrCat("the estimate is ", limit.Of(design.TotalCosts()), " ", limit.noun,
                      ", which is more than ",
                      limit.is_of_part ? absl::StrCat("the ", limit.most, " of the part ", part_)
                                       : absl::StrCat("--", limit.option, " ", limit.most),
                      ". The stages that take the most: ",
                      Join(largest, ", ",
                           [&](const Stage* stage) {
                             return absl::StrCat(Quoted(stage->name), " (", share(stage), ")");
                           }),
                      ".");
}

std::string ResourceLimits::WayOut(const Design& design) const {
  const Limit& limit = *Passed(design);
  if (!limit.is_of_part) return "";
  return absl::StrCat(" Name a larger --part, or give --", limit.option,
                      " to overrule the part's figure.");
}

}  // namespace regraft::backends::dataflow
