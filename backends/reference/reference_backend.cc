#include "backends/reference/reference_backend.h"

#include "engine/base/usage_error.h"
#include "engine/semantics/execution.h"

namespace regraft::backends {
namespace {

class ReferenceBackend : public Backend {
 public:
  Compilation Compile(const Job& job) const override {
    throw Error("the target " + job.target.name +
                " is the interpreter, and emits no code. Use `regraft run`, or another target.");
  }

  Outcome Run(const Job& job, const std::vector<ir::Tensor>& inputs) const override {
    if (job.settings.ram_limit)
      throw UsageError("the interpreter plans no memory, so --ram-limit needs a --target.");
    return {semantics::Execute(job.graph, inputs)};
  }
};

}  // namespace

std::unique_ptr<const Backend> MakeReferenceBackend() {
  return std::make_unique<ReferenceBackend>();
}

}  // namespace regraft::backends
