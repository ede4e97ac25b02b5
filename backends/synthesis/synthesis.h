// Runs a design's own scripts, and reports what the tools measured.

#ifndef REGRAFT_BACKENDS_SYNTHESIS_SYNTHESIS_H_
#define REGRAFT_BACKENDS_SYNTHESIS_SYNTHESIS_H_

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "backends/backend.h"

namespace regraft::backends::synthesis {

struct Request {
  bool synthesizes = false;
  bool places = false;
  // The folder with the user's top module and pins, for a bitstream.
  std::optional<std::string> board;

  // Each of the three implies those before it.
  bool WantsPlacement() const { return places || board; }
  bool WantsCells() const { return synthesizes || WantsPlacement(); }
};

// Throws if no design of this job could be taken so far.
void CheckRequest(const Job& job, const Request& request);

// Adds the tools' files, figures and notes to the compilation, and returns their versions, by their
// keys in the report. Throws if a tool is missing, or the design misses its part or its clock.
std::map<std::string, std::string> Synthesize(
    const Job& job, const Request& request,
    const std::function<void(const std::string&)>& show_progress, Compilation& compilation);

}  // namespace regraft::backends::synthesis

#endif  // REGRAFT_BACKENDS_SYNTHESIS_SYNTHESIS_H_
