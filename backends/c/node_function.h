#ifndef REGRAFT_BACKENDS_C_NODE_FUNCTION_H_
#define REGRAFT_BACKENDS_C_NODE_FUNCTION_H_

#include <map>
#include <string>
#include <vector>

#include "backends/c/source_file.h"
#include "backends/memory_plan.h"
#include "engine/loops/program.h"

namespace regraft::backends::c {

// The C function of one node: a call of its kernel, or else the loops of its `compute`.
class NodeFunction {
 public:
  explicit NodeFunction(const ir::Node& node);

  // What it needs from the memory planner.
  Step step() const { return {node_, scratch_bytes_}; }
  bool can_fail() const { return program_.can_fail; }

  // Appends the definition to `file`, and returns the statement that calls it, where `base` is the
  // arena. `index` is its step in the plan.
  std::string Print(const MemoryPlan& plan, size_t index, SourceFile& file) const;

 private:
  class Parameters;

  std::string Heading() const;
  std::string KernelBody(const std::string& stem, Parameters& parameters, SourceFile& file) const;
  std::string LoopBody(const std::string& stem, Parameters& parameters, SourceFile& file) const;

  const ir::Node* node_;
  // Empty if it has a kernel.
  loops::Program program_;
  // Where each local array is in the scratch memory, by serial number.
  std::map<int, int64_t> local_offsets_;
  int64_t scratch_bytes_ = 0;
};

}  // namespace regraft::backends::c

#endif  // REGRAFT_BACKENDS_C_NODE_FUNCTION_H_
