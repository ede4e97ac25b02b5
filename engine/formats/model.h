// Reads a model file into a graph.

#ifndef REGRAFT_ENGINE_FORMATS_MODEL_H_
#define REGRAFT_ENGINE_FORMATS_MODEL_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/ir/graph.h"
#include "engine/rules/library.h"

namespace regraft::formats {

struct InputFile {
  std::string path;
  ir::Tensor tensor;
};

struct ImportOptions {
  // By the input's name. They close its open dimensions.
  std::map<std::string, std::vector<int64_t>> shapes;
  // The values that the model will run on, in its order. They close open dimensions too, and one
  // that decides a shape or an axis is taken as a constant there.
  std::optional<std::vector<InputFile>> inputs;
};

// The format is told from the contents. A node that cannot be imported becomes an opaque one that
// says why, so that all such nodes can be reported together. Any other fault throws an Error that
// names the file.
ir::Graph LoadModel(const std::string& path, const rules::Library& library,
                    const ImportOptions& options = {});

// Throws an Error that gives the `--shape` to pass, if an input has an open dimension.
void RequireFixedInputs(const ir::Graph& graph);

}  // namespace regraft::formats

#endif  // REGRAFT_ENGINE_FORMATS_MODEL_H_
