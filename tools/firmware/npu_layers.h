// The layers inside each run of an Ethos-U, which a self-test checks by running the commands again
// in segments. The simulator says what each segment writes.

#ifndef REGRAFT_TOOLS_FIRMWARE_NPU_LAYERS_H_
#define REGRAFT_TOOLS_FIRMWARE_NPU_LAYERS_H_

#include <optional>
#include <string>
#include <vector>

#include "backends/ethos_u/output/image.h"
#include "backends/ethos_u/output/segments.h"
#include "tools/compiler/compiler.h"
#include "tools/firmware/expectations.h"

namespace regraft::firmware {

class NpuLayers {
 public:
  using Nodes = std::vector<const ir::Node*>;

  // There are none for any other target, and none for a run that is one layer or is unchecked.
  NpuLayers(const compiler::Compiler& compiler, const backends::Compilation& compilation);

  // Those inside one of the compilation's reported layers, by their numbers in the log.
  std::vector<Nodes> Inside(size_t layer) const;

  // The values that AddTables() must know.
  Values Needs() const;

  // Adds NAME.self_test_npu.h and a note, and returns the line that includes the file. If there is
  // nothing to check, it returns "".
  std::string AddTables(const std::string& name, const Expectations& expected,
                        backends::Compilation& compilation) const;

 private:
  struct Run {
    // Its opaque node, and the number of its commands in the C.
    const ir::Node* node = nullptr;
    size_t number = 0;
    size_t layer = 0;
    std::vector<backends::ethos_u::Segment> segments;
  };

  std::vector<uint32_t> Simulate(const Run& run, const Known& known, char noise) const;
  std::string ChecksumTable(const Expectations& expected) const;

  std::optional<backends::ethos_u::Image> image_;
  std::vector<Run> runs_;
};

}  // namespace regraft::firmware

#endif  // REGRAFT_TOOLS_FIRMWARE_NPU_LAYERS_H_
