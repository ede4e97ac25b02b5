// The C++ around a stage in Verilog.

#ifndef REGRAFT_BACKENDS_HLS_BLACK_BOX_SOURCE_H_
#define REGRAFT_BACKENDS_HLS_BLACK_BOX_SOURCE_H_

#include <cstdint>
#include <string>

#include "backends/dataflow/design.h"
#include "engine/base/files.h"

namespace regraft::backends::hls {

struct BlackBoxSource {
  // Of its function.
  std::string prototype;
  // For the top function: the streams of plain bits that it takes, and the calls that use them.
  std::string streams;
  std::string calls;
  // Its Verilog, its description, and its model for C simulation.
  FileSet files;
  int64_t constant_bytes = 0;
};

// `name` is the design's.
BlackBoxSource PrintBlackBox(const dataflow::Design& design, const dataflow::Stage& stage,
                             const std::string& name);

// Throws unless the stage's Verilog gives the words that its model has recorded in the folder.
void CheckBlackBox(const dataflow::Stage& stage, const std::string& name,
                   const std::string& folder);

}  // namespace regraft::backends::hls

#endif  // REGRAFT_BACKENDS_HLS_BLACK_BOX_SOURCE_H_
