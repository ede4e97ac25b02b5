#include "backends/synthesis/results.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "re2/re2.h"

namespace regraft::backends::synthesis {
namespace {

template <typename Read>
auto ReadJson(const std::string& path, const Read& read) {
  try {
    return read(nlohmann::json::parse(ReadFile(path)));
  } catch (const nlohmann::json::exception& error) {
    throw Error(absl::StrCat("regraft cannot read the ",
                             std::filesystem::path(path).filename().string(),
                             " that this version of the tool writes: ", error.what(),
                             ". You can still run the design's scripts yourself."));
  }
}

}  // namespace

Cells ReadCells(const std::string& path) {
  return ReadJson(path, [](const nlohmann::json& json) {
    const std::string creator = json.at("creator");
    return Cells{creator.substr(0, creator.find(" (")), json.at("design").at("num_cells_by_type")};
  });
}

Clock ReadClock(const std::string& path) {
  return ReadJson(path, [](const nlohmann::json& json) {
    std::vector<Clock> clocks;
    for (const auto& [name, rates] : json.at("fmax").items()) {
      Clock& clock = clocks.emplace_back(Clock{rates.at("achieved"), rates.at("constraint")});
      for (const nlohmann::json& slowest : json.at("critical_paths")) {
        if (slowest.at("from") == "posedge " + name && slowest.at("to") == slowest.at("from"))
          clock.slowest_end = slowest.at("path").back().at("to").at("cell");
      }
    }
    if (clocks.empty()) throw Error("the placer found no clock. Connect the design's `aclk`.");
    return std::ranges::min(
        clocks, {}, [](const Clock& clock) { return clock.reached_mhz / clock.wanted_mhz; });
  });
}

std::vector<Site> ReadSites(const std::string& path) {
  const std::string log = ReadFile(path);
  const RE2 line(R"(\s([A-Z][A-Z0-9_]+): +(\d+)/ *(\d+) +\d+%)");
  std::vector<Site> sites;
  re2::StringPiece rest(log);
  for (Site site; RE2::FindAndConsume(&rest, line, &site.name, &site.used, &site.available);) {
    if (site.used > 0) sites.push_back(site);
  }
  return sites;
}

std::string SitesText(const std::vector<Site>& sites) {
  return Join(sites, ", ", [](const Site& site) {
    return absl::StrCat(site.used, " of ", site.available, " ", site.name);
  });
}

}  // namespace regraft::backends::synthesis
