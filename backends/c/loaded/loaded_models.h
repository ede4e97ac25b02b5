// Builds models as C, and loads them into this program, so that running one costs only a call.

#ifndef REGRAFT_BACKENDS_C_LOADED_LOADED_MODELS_H_
#define REGRAFT_BACKENDS_C_LOADED_LOADED_MODELS_H_

#include <memory>
#include <vector>

#include "backends/backend.h"
#include "engine/base/files.h"

namespace regraft::backends::c {

class LoadedModels {
 public:
  // The jobs have one target, which runs on this machine. They need not outlive this.
  explicit LoadedModels(const std::vector<Job>& jobs);

  // From the reset state. Any thread may call this. Throws a Refusal if the model fails a check.
  std::vector<ir::Tensor> Run(size_t job, const std::vector<ir::Tensor>& inputs) const;

 private:
  // These are offsets in the arena.
  struct Output {
    ir::TensorType type;
    int64_t elements = 0;
    // Only for a type with a bounded dimension.
    int64_t sizes = 0;
  };
  struct Model {
    int64_t arena_bytes = 0;
    std::vector<int64_t> inputs;
    std::vector<Output> outputs;
    void (*reset)(void*) = nullptr;
    int (*run)(void*) = nullptr;
  };

  // Of the jobs whose numbers leave the remainder `part`. Returns the constants that it leaves out.
  std::vector<ir::Tensor> Write(const std::vector<Job>& jobs, size_t part,
                                const TemporaryFolder& folder);

  std::vector<Model> models_;
  // There is one for each core, so that they are built side by side.
  std::vector<std::shared_ptr<void>> libraries_;
};

}  // namespace regraft::backends::c

#endif  // REGRAFT_BACKENDS_C_LOADED_LOADED_MODELS_H_
