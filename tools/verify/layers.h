// Looks inside a lowered model as its target runs it.

#ifndef REGRAFT_TOOLS_VERIFY_LAYERS_H_
#define REGRAFT_TOOLS_VERIFY_LAYERS_H_

#include <string>
#include <unordered_map>
#include <vector>

#include "backends/backend.h"
#include "engine/rules/library.h"
#include "tools/verify/findings.h"

namespace regraft::verify {

// The contents of a graph's inputs, and of each value that its nodes compute and use.
using Trace = std::unordered_map<const ir::Value*, ir::Tensor>;

Trace TraceInterpreter(const ir::Graph& graph, const std::vector<ir::Tensor>& inputs);
// Makes every value an output, so it throws if the target has no room for them all.
Trace TraceTarget(const backends::Job& job, const std::vector<ir::Tensor>& inputs);
std::vector<ir::Tensor> OutputsIn(const Trace& trace, const ir::Graph& graph);

// One line for each value of `lowered` that the model has too, with its distance from the model's.
std::string LayerTable(const ir::Graph& lowered, const Trace& got, const Trace& reference);

// Compares what each node gave with what the interpreter makes of the same operands.
Findings CheckNodes(const rules::Library& library, const ir::Graph& lowered, const Trace& got);

// For a target that crashes, or whose fault vanishes when every value is an output. Finds the first
// kernel with which the outputs stray from the interpreter's by more than `tolerance`.
std::optional<std::string> BisectKernels(const rules::Library& library, const backends::Job& job,
                                         const std::vector<ir::Tensor>& inputs, double tolerance);

// Says which output differs first, if one does.
std::optional<std::string> OutputMismatch(const ir::Graph& graph,
                                          const std::vector<ir::Tensor>& got,
                                          const std::vector<ir::Tensor>& want, double tolerance);

}  // namespace regraft::verify

#endif  // REGRAFT_TOOLS_VERIFY_LAYERS_H_
