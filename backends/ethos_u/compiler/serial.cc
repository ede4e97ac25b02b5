#include "backends/ethos_u/compiler/serial.h"

#include <utility>

#include "backends/ethos_u/compiler/encoder.h"

namespace regraft::backends::ethos_u {
namespace {

Emission WithAllWaits(Emission given) {
  Emission serial{.constant_bytes = std::move(given.constant_bytes)};
  for (size_t k = 0; k < given.operations.size(); ++k) {
    Operation& operation = given.operations[k];
    if (std::holds_alternative<Wait>(operation)) continue;
    auto* kernel = std::get_if<KernelOperation>(&operation);
    if (kernel != nullptr) kernel->block_dependency = 0;
    serial.operations.push_back(operation);
    // A chain is one operation to the NPU, and nothing may come between its parts.
    if (kernel == nullptr || geometry::WritesOfm(*kernel))
      serial.operations.emplace_back(
          Wait{kernel != nullptr ? Wait::Queue::kKernel : Wait::Queue::kDma});
    serial.nodes.resize(serial.operations.size(), given.nodes[k]);
  }
  return serial;
}

void CountCycles(const Emission& emission, int64_t sign, Program& program) {
  const StreamEstimate estimate =
      EstimateStream(emission.operations, program.chip, program.memory_mode);
  for (size_t k = 0; k < estimate.steps.size(); ++k) {
    program.node_figures[emission.nodes[k]->id]["estimated_cycles"] +=
        sign * estimate.steps[k].added_cycles;
  }
}

}  // namespace

void MakeSerial(Program& program) {
  for (auto& [node, emission] : program.emissions) {
    CountCycles(emission, -1, program);
    emission = WithAllWaits(std::move(emission));
    CountCycles(emission, 1, program);
    program.streams[node] = Encode(emission.operations, program.chip);
  }
}

}  // namespace regraft::backends::ethos_u
