#ifndef REGRAFT_BACKENDS_C_NODES_NODE_FUNCTION_H_
#define REGRAFT_BACKENDS_C_NODES_NODE_FUNCTION_H_

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "backends/backend.h"
#include "backends/c/files/source_file.h"
#include "backends/c/rows/row_form.h"
#include "backends/memory/plan.h"
#include "engine/loops/program.h"
#include "engine/products/products.h"

namespace regraft::backends::c {

// Where each local array of a program is in its scratch memory, by serial number.
struct LocalArrays {
  std::map<int, int64_t> offsets;
  int64_t bytes = 0;
};
LocalArrays LocalArraysOf(const loops::Program& program);

// The memory that one node works in, as the code around its call sees it.
struct CallSite {
  struct LineBuffer {
    int64_t offset = 0;
    int64_t rows = 0;
    // The variable that says which row it starts with.
    std::string origin;
  };

  const MemoryPlan& plan;
  // The node's position, which its name starts with.
  size_t number = 0;
  int64_t scratch = 0;
  bool is_lean = false;
  // If not null, the call computes the strip from the variable `first` up to `end`.
  const RowForm* form = nullptr;
  std::unordered_map<const ir::Value*, LineBuffer> line_buffers;
  std::string indent = "  ";
};

// The C function of one node: a call of its kernel, or else the loops of its `compute`.
class NodeFunction {
 public:
  NodeFunction(const Job& job, const ir::Node& node);

  const ir::Node& node() const { return *node_; }
  const loops::Program& program() const { return program_; }
  // That program, or the one for the strips of `form`, with its products on micro-kernels.
  const products::Tiled& tiled(bool is_lean = false, const RowForm* form = nullptr) const;
  int64_t scratch_bytes(bool is_lean, const RowForm* form = nullptr) const;
  const std::vector<Copy>& copies() const { return copies_; }

  // Appends the definition to `file`, and returns the statements that call it. They return from the
  // caller with a status other than 0 if the node fails.
  std::string Print(const CallSite& site, SourceFile& file) const;

 private:
  const ir::Node* node_;
  const rules::Library* library_;
  std::set<std::string> disabled_rules_;
  // In a fenced build, the target's alignment.
  std::optional<int64_t> fence_;
  // Empty if it has a kernel.
  loops::Program program_;
  std::vector<Copy> copies_;
  // By whether it is lean, and whether it is for strips.
  mutable std::map<std::pair<bool, bool>, products::Tiled> tiled_;
};

}  // namespace regraft::backends::c

#endif  // REGRAFT_BACKENDS_C_NODES_NODE_FUNCTION_H_
