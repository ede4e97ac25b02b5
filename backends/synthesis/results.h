// Reads what Yosys and nextpnr leave behind.

#ifndef REGRAFT_BACKENDS_SYNTHESIS_RESULTS_H_
#define REGRAFT_BACKENDS_SYNTHESIS_RESULTS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "backends/backend.h"

namespace regraft::backends::synthesis {

struct Cells {
  // With its version.
  std::string tool;
  // By the name of their type.
  Figures counts;
};

// From Yosys's `stat -json`.
Cells ReadCells(const std::string& path);

struct Clock {
  double reached_mhz = 0;
  double wanted_mhz = 0;
  // The cell in which its slowest path ends.
  std::string slowest_end;
};

// From nextpnr's --report: the clock with the least to spare.
Clock ReadClock(const std::string& path);

// A kind of place on the chip.
struct Site {
  std::string name;
  int64_t used = 0;
  int64_t available = 0;
};

// From nextpnr's log, which has them even if it fails.
std::vector<Site> ReadSites(const std::string& path);

// As in "4762 of 5280 ICESTORM_LC, 29 of 30 ICESTORM_RAM".
std::string SitesText(const std::vector<Site>& sites);

}  // namespace regraft::backends::synthesis

#endif  // REGRAFT_BACKENDS_SYNTHESIS_RESULTS_H_
