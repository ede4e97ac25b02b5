#include "backends/ethos_u/output/image.h"

#include "absl/strings/str_cat.h"
#include "backends/ethos_u/board/board.h"
#include "backends/ethos_u/compiler/io_regions.h"
#include "backends/ethos_u/compiler/serial.h"
#include "backends/ethos_u/stream/checker.h"
#include "backends/ethos_u/stream/decoder.h"
#include "backends/ethos_u/stream/estimate.h"
#include "backends/ethos_u/stream/payload.h"
#include "backends/memory/limit.h"

namespace regraft::backends::ethos_u {
namespace {

void RequireNoFindings(size_t node, std::span<const Operation> operations, const Image& image) {
  const Program& program = image.program;
  std::vector<int64_t> regions = {std::ssize(program.constants), program.scratch_bytes(),
                                  program.fast_bytes};
  if (program.has_io_regions()) {
    const Run& run = program.runs.at(node);
    regions.insert(regions.end(),
                   {IoOffsetsOf(run.inputs).back(), IoOffsetsOf(run.outputs).back()});
  }
  const std::vector<Finding> findings = Check(operations, program.chip, regions);
  if (findings.empty()) return;
  throw Error(absl::StrCat(
      "the NPU's commands fail the static checker, which is a fault in regraft. Please report it. ",
      findings.front().ToString()));
}

void AddStream(size_t node, std::span<const uint32_t> words, Image& image) {
  const std::vector<Operation> operations = Decode(words, image.program.chip);
  RequireNoFindings(node, operations, image);
  image.payloads[node] = image.PayloadFor(words);
  const Cost cost = EstimateStream(operations, image.program.chip, image.program.memory_mode).total;
  image.figures["command_bytes"] += std::ssize(std::as_bytes(words));
  image.figures["estimated_npu_cycles"] += cost.cycles;
  image.figures["estimated_sram_traffic_bytes"] +=
      cost.traffic.sram_read + cost.traffic.sram_written;
  image.figures["estimated_external_traffic_bytes"] +=
      cost.traffic.external_read + cost.traffic.external_written;
}

// As in Vela, a file's size for the arena only guides the goal of speed, and may be passed.
Program CompileForBoard(const Job& job, const Machine& machine, std::vector<std::string>& notes) {
  Program fastest = CompileProgram(job, machine);
  const Board board = BoardOf(job.settings);
  if (!board.sram_bytes || board.mode == MemoryMode::kDedicatedSram || job.settings.ram_limit ||
      job.settings.goal != Goal::kSpeed || fastest.plan.arena_bytes <= *board.sram_bytes) {
    return fastest;
  }
  Job tighter = job;
  try {
    tighter.settings.ram_limit = board.sram_bytes;
    return CompileProgram(tighter, machine);
  } catch (const Error&) {
    notes.push_back(absl::StrCat("No schedule fits the memory mode's arena_cache_size of ",
                                 *board.sram_bytes, " bytes, so this is that of --optimize ram."));
    tighter.settings.ram_limit.reset();
    tighter.settings.goal = Goal::kRam;
    return CompileProgram(tighter, machine);
  }
}

}  // namespace

std::string Image::PayloadFor(std::span<const uint32_t> words) const {
  if (!is_cop2) return WrapPayload(program.chip.config_word, words);
  return WrapCop2Payload(program.chip.config_word, words, program.has_io_regions(),
                         program.fast_bytes);
}

Image BuildImage(const Job& job, const Machine& machine) {
  std::vector<std::string> notes;
  Program compiled = CompileForBoard(job, machine, notes);
  // Past the limit, the commands' addresses may not fit their registers.
  CheckMemoryLimit(compiled.plan.arena_bytes, "RAM");
  if (job.settings.Has(kSerialOption)) MakeSerial(compiled);
  Image image{std::move(compiled), {}, {{"command_bytes", 0}}, std::move(notes)};
  for (const auto& [node, words] : image.program.streams) AddStream(node, words, image);
  return image;
}

}  // namespace regraft::backends::ethos_u
