// Reads what self-tests printed, from the log that a serial terminal saved.

#ifndef REGRAFT_TOOLS_FIRMWARE_BOARD_LOG_H_
#define REGRAFT_TOOLS_FIRMWARE_BOARD_LOG_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/ir/graph.h"

namespace regraft::firmware {

struct LoggedRun {
  struct Layer {
    int64_t time = 0;
    // Whether the counter overflowed, so that the true time is longer.
    bool is_bound = false;
    // "right", "wrong", "inexact" or "unchecked".
    std::string result;
    // The same for each layer inside it, if it is a run of an NPU.
    std::vector<std::string> inner_results;
  };

  std::string unit;
  // The last stands for what a run does after its layers.
  std::vector<Layer> layers;
  std::vector<std::string> problems;
  bool has_passed = false;
  // On the other runs in the log.
  std::vector<std::string> notes;
};

// What a log calls the layer that these nodes make up.
std::string NameInLog(const std::vector<const ir::Node*>& nodes);

// The last whole run of this build that failed, or else the last whole one. If there is none, the
// Error says what the file has instead.
LoggedRun ReadBoardLog(const std::string& path, const std::string& build, size_t layer_count);

}  // namespace regraft::firmware

#endif  // REGRAFT_TOOLS_FIRMWARE_BOARD_LOG_H_
