// Writes a graph that an accelerator runs, wholly or in part, as a file for TensorFlow Lite Micro.
//
// Each opaque node becomes a custom operator. The other nodes are not written as they are, since
// rules may have changed them: the file gets the source file's own operators for the tensors that
// those nodes compute, which Value::file_tensors names.

#ifndef REGRAFT_BACKENDS_ETHOS_U_TFLITE_EXPORT_H_
#define REGRAFT_BACKENDS_ETHOS_U_TFLITE_EXPORT_H_

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/formats/tflite/source.h"
#include "engine/ir/graph.h"

namespace regraft::backends::ethos_u {

struct TfliteExport {
  // A tensor of bytes: a constant, or else working memory at the start of the arena.
  struct Block {
    std::string name;
    std::string data;
    int64_t working_bytes = 0;
  };

  const ir::Graph& graph;
  // The file that the graph was imported from, or null if that was not a TFLite file.
  const formats::TfliteSource* source = nullptr;
  // Into the arena, for the steps of graph.Nodes(). An opaque node finds its tensors there, and may
  // overwrite all that is not alive.
  const std::unordered_map<const ir::Value*, int64_t>& offsets;
  // For each output: a place that is its own after the last step.
  const std::vector<int64_t>& output_offsets;
  std::string custom_code;
  std::string custom_options;
  std::vector<Block> blocks;
  // For each opaque node, by Node::id: which of `blocks` come before its own inputs.
  std::map<size_t, std::vector<size_t>> leading_inputs;
  // The same for a custom operator that does nothing.
  std::vector<size_t> idle_inputs;
  // If so, the file plans no arena. A custom operator has its node's outputs, once each and in
  // order, and `offsets` only tells values apart.
  bool has_local_places = false;
};

struct ExportedTflite {
  std::string contents;
  // The names of the source's operators that it still has, sorted.
  std::vector<std::string> kept_operators;
};

// Throws an Error whose text is a sentence that says why, if no such file can be written.
ExportedTflite ExportTflite(const TfliteExport& request);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_TFLITE_EXPORT_H_
