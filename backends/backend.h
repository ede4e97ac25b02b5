// The interface between regraft and whatever prints or runs a lowered graph. A target's file names
// its back end, and the registry finds it.

#ifndef REGRAFT_BACKENDS_BACKEND_H_
#define REGRAFT_BACKENDS_BACKEND_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/files.h"
#include "engine/ir/graph.h"
#include "engine/rules/target.h"

namespace regraft::backends {

enum class Goal : uint8_t { kSpeed, kRam };

struct Settings {
  // The prefix of files and symbols.
  std::string name = "net";
  Goal goal = Goal::kSpeed;
  std::optional<int64_t> ram_limit;
};

struct Job {
  // Lowered for `target`, with every node placed.
  const ir::Graph& graph;
  const rules::Target& target;
  Settings settings;
};

using Figures = std::map<std::string, int64_t>;

struct Compilation {
  FileSet files;
  // For the report: at least "ram_bytes" and "constant_bytes".
  Figures figures;
};

struct Outcome {
  std::vector<ir::Tensor> outputs;
  // What was measured, such as "instructions". It may be empty.
  Figures measurements;
};

// Methods throw an Error on failure, and may be called from several threads at once.
class Backend {
 public:
  virtual ~Backend() = default;

  // Writes nothing to disk. The same job gives the same bytes.
  virtual Compilation Compile(const Job& job) const = 0;

  // Executes what Compile() gives. The inputs have the graph's types.
  virtual Outcome Run(const Job& job, const std::vector<ir::Tensor>& inputs) const = 0;

  // If Run() needs a program that is not installed, a sentence that says how to get it.
  virtual std::optional<std::string> MissingTool(const rules::Target& /*target*/) const {
    return std::nullopt;
  }
};

// Call this before the first look-up. It replaces a back end of the same name.
void RegisterBackend(const std::string& name, std::unique_ptr<const Backend> backend);

// The built-in back ends are always there.
const Backend& BackendOf(const rules::Target& target);

}  // namespace regraft::backends

#endif  // REGRAFT_BACKENDS_BACKEND_H_
