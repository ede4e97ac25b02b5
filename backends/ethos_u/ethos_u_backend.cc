#include "backends/ethos_u/ethos_u_backend.h"

#include "backends/ethos_u/compiler/program.h"

namespace regraft::backends {
namespace {

constexpr const char* kUnfinished = "the Ethos-U back end cannot generate code yet.";

class EthosUBackend : public Backend {
 public:
  Compilation Compile(const Job& /*job*/) const override { throw Error(kUnfinished); }

  Outcome Run(const Job& /*job*/, const std::vector<ir::Tensor>& /*inputs*/) const override {
    throw Error(kUnfinished);
  }

  std::vector<Option> Options() const override {
    return {{ethos_u::kMemoryModeOption,
             "MODE",
             "Which memories hold the constants and the arena; Shared_Sram by default",
             {"Shared_Sram", "Sram_Only", "Dedicated_Sram"}}};
  }

  std::optional<std::string> MissingTool(const rules::Target& /*target*/) const override {
    return kUnfinished;
  }
};

}  // namespace

std::unique_ptr<const Backend> MakeEthosUBackend() { return std::make_unique<EthosUBackend>(); }

}  // namespace regraft::backends
