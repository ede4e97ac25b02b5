// The FPGA that --part or else the target names, as the settings `parts` and `families` describe
// it.

#ifndef REGRAFT_BACKENDS_DATAFLOW_PART_H_
#define REGRAFT_BACKENDS_DATAFLOW_PART_H_

#include <optional>
#include <string>

#include "backends/backend.h"
#include "backends/dataflow/design.h"
#include "engine/lang/value.h"

namespace regraft::backends::dataflow {

struct Part {
  static constexpr const char* kFabric = "fabric";

  // In full, as in "xc7z020clg400-1".
  std::string name;
  // Its keys in `parts` and in `families`. Both are empty if the target does not list it.
  std::string device;
  std::string family;
  // Its LUTs, block RAMs and DSP slices, if they are known.
  std::optional<Costs> resources;
  // What rules read as the set of this name.
  lang::Value fabric;

  // As in "BRAM18", for blocks of 18 Kib.
  std::string BramName() const;
};

Part PartOf(const Job& job);

// The job's target, with the part's fabric in its sets.
rules::Target TargetOnPart(const Job& job);

}  // namespace regraft::backends::dataflow

#endif  // REGRAFT_BACKENDS_DATAFLOW_PART_H_
