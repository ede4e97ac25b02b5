// Decodes, checks and lists an Ethos-U payload or compiled .tflite file, and simulates the file.

#include "backends/ethos_u/disassembly/disassembly.h"
#include "backends/ethos_u/simulator/model_runner.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mutation.h"
#include "tools/testing/samples.h"

namespace regraft::fuzz {
namespace {

namespace npu = backends::ethos_u;

void Simulate(const npu::CompiledModel& model) {
  testing::Random random(0);
  std::vector<formats::InputFile> inputs;
  for (const size_t tensor : model.layout().inputs) {
    model.BytesOf(tensor);
    inputs.push_back(
        {"input", testing::Sample({.type = model.layout().tensors[tensor].type}, random)});
  }
  npu::RunCompiledModel(model, BuiltInRules(), inputs, {});
}

void Read(const std::string& contents) {
  backends::ethos_u::CommandsText(contents, BuiltInRules());
  const backends::ethos_u::Disassembly listing =
      backends::ethos_u::Disassemble(contents, {}, BuiltInRules());
  backends::ethos_u::ListingText(listing);
  backends::ethos_u::ListingJson(listing);
  // The simulator's own limit allows minutes of work.
  constexpr int64_t kMostCycles = 50'000;
  if (listing.memory && listing.estimate.cycles <= kMostCycles)
    Simulate(npu::CompiledModel(contents));
}

}  // namespace
}  // namespace regraft::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  regraft::fuzz::Attempt([&] { regraft::fuzz::Read({data, data + size}); });
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity,
                                          unsigned seed) {
  return regraft::fuzz::MutateNumbers(data, size, capacity, seed);
}
