#include "backends/ethos_u/output/image.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "backends/ethos_u/stream/checker.h"
#include "backends/ethos_u/stream/decoder.h"
#include "backends/ethos_u/stream/estimate.h"
#include "backends/ethos_u/stream/payload.h"
#include "backends/memory/limit.h"

namespace regraft::backends::ethos_u {
namespace {

void RequireNoFindings(std::span<const Operation> operations, const Image& image) {
  const Program& program = image.program;
  const std::array<int64_t, 3> regions = {std::ssize(program.constants), program.plan.arena_bytes,
                                          program.fast_bytes};
  const std::vector<Finding> findings = Check(operations, program.chip, regions);
  if (findings.empty()) return;
  throw Error(absl::StrCat(
      "the NPU's commands fail the static checker, which is a fault in regraft. Please report it. ",
      findings.front().ToString()));
}

void AddStream(size_t node, std::span<const uint32_t> words, Image& image) {
  const std::vector<Operation> operations = Decode(words, image.program.chip);
  RequireNoFindings(operations, image);
  image.payloads[node] = WrapPayload(image.program.chip.config_word, words);
  const Cost cost = EstimateStream(operations, image.program.chip, image.program.memory_mode).total;
  image.figures["command_bytes"] += std::ssize(std::as_bytes(words));
  image.figures["estimated_npu_cycles"] += cost.cycles;
  image.figures["estimated_sram_traffic_bytes"] +=
      cost.traffic.sram_read + cost.traffic.sram_written;
  image.figures["estimated_external_traffic_bytes"] +=
      cost.traffic.external_read + cost.traffic.external_written;
}

}  // namespace

Image BuildImage(const Job& job) {
  Program compiled = CompileProgram(job);
  // Past the limit, the commands' addresses may not fit their registers.
  CheckMemoryLimit(compiled.plan.arena_bytes, "RAM");
  Image image{std::move(compiled), {}, {{"command_bytes", 0}}};
  for (const auto& [node, words] : image.program.streams) AddStream(node, words, image);
  return image;
}

}  // namespace regraft::backends::ethos_u
