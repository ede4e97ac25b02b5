#include "backends/ethos_u/disassembly/disassembly.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "backends/ethos_u/output/command_arrays.h"
#include "backends/ethos_u/simulator/compiled_model.h"
#include "backends/ethos_u/simulator/raw_model.h"
#include "backends/ethos_u/stream/decoder.h"

namespace regraft::backends::ethos_u {
namespace {

// Where a payload is, and the size of each region that it is given.
struct Source {
  size_t position = 0;
  std::string payload;
  // Only a model file says them.
  std::vector<int64_t> region_bytes = std::vector<int64_t>(8, int64_t{1} << 40);
  std::string title = absl::StrCat("Operator ", position);
};

std::optional<CompiledModel> ModelIn(const std::string& contents) {
  if (IsPayload(contents) || IsRawModel(contents) || !IsCompiledModel(contents))
    return std::nullopt;
  return CompiledModel(contents);
}

std::vector<Source> SourcesIn(const std::string& contents,
                              const std::optional<CompiledModel>& model) {
  if (IsRawModel(contents)) {
    const RawModel raw = ReadRawModel(contents);
    return {{0, raw.payload, raw.region_bytes}};
  }
  if (IsPayload(contents)) return {{0, contents}};
  std::vector<Source> sources;
  if (!model) {
    for (CommandArray& array : ReadCommandArrays(contents)) {
      const size_t k = sources.size();
      sources.push_back({.position = k,
                         .payload = std::move(array.payload),
                         .title = absl::StrCat("The array commands_", k)});
    }
    return sources;
  }
  for (size_t k = 0; k < model->npu_operators().size(); ++k) {
    if (const auto& op = model->npu_operators()[k])
      sources.push_back({k, std::string(op->payload), model->RegionBytes(*op)});
  }
  return sources;
}

template <typename Action>
void ForEach(const std::vector<Source>& sources, const rules::Library& library,
             const Action& action) {
  for (const Source& source : sources) {
    WithContext([&] { return absl::AsciiStrToLower(source.title); },
                [&] { action(source, ParsePayload(source.payload, library)); });
  }
}

bool UsesFastRegion(const CommandStream& stream) {
  return EstimateStream(stream.operations, stream.payload.chip, MemoryMode::kDedicatedSram)
             .total.sram_cycles > 0;
}

MemoryUse MemoryUseOf(const CompiledModel& model) {
  MemoryUse use{.arena_bytes = model.arena_bytes()};
  std::set<const char*> counted;
  for (const std::optional<NpuOperator>& op : model.npu_operators()) {
    if (!op) continue;
    if (counted.insert(op->constants.data()).second)
      use.constant_bytes += std::ssize(op->constants);
    if (op->fast_scratch)
      use.fast_bytes = std::max(use.fast_bytes, model.BytesOf(*op->fast_scratch));
  }
  return use;
}

MemoryUse MemoryUseOf(const RawModel& model) {
  const std::vector<int64_t>& bytes = model.region_bytes;
  return {bytes[kConstantRegion], bytes[kArenaRegion] + bytes[kInputRegion] + bytes[kOutputRegion],
          bytes[kFastRegion]};
}

std::string CommandText(const Instruction& instruction, const Chip& chip) {
  std::string name(CommandSet::Of(chip.product()).NameOf(instruction.code));
  name.resize(20, ' ');
  std::string text = absl::StrCat(absl::Dec(instruction.offset, absl::kSpacePad8), "  ", name, "0x",
                                  absl::Hex(instruction.parameter, absl::kZeroPad4));
  if (HasSecondWord(instruction.code))
    absl::StrAppend(&text, "  0x", absl::Hex(instruction.second_word, absl::kZeroPad8));
  return text + "\n";
}

}  // namespace

bool HasCommands(const std::string& contents) {
  return IsPayload(contents) || IsRawModel(contents) || IsCompiledModel(contents) ||
         !ReadCommandArrays(contents).empty();
}

Disassembly Disassemble(const std::string& contents, const Board& board,
                        const rules::Library& library) {
  const std::optional<CompiledModel> model = ModelIn(contents);
  Disassembly result;
  ForEach(SourcesIn(contents, model), library, [&](const Source& source, const Payload& payload) {
    CommandStream stream{source.position, payload, Decode(payload.words, payload.chip)};
    stream.findings = Check(stream.operations, payload.chip, source.region_bytes);
    stream.title = source.title;
    stream.offsets = OperationOffsets(payload.words, payload.chip);
    stream.nodes.resize(stream.operations.size());
    result.streams.push_back(std::move(stream));
  });
  result.memory_mode = board.mode.value_or(std::ranges::any_of(result.streams, UsesFastRegion)
                                               ? MemoryMode::kDedicatedSram
                                               : MemoryMode::kSharedSram);
  for (CommandStream& stream : result.streams) {
    stream.estimate =
        EstimateStream(stream.operations, board.Around(stream.payload.chip), result.memory_mode);
    result.command_bytes += 4 * std::ssize(stream.payload.words);
    result.estimate.cycles += stream.estimate.total.cycles;
    result.estimate.macs += stream.estimate.total.macs;
    result.estimate.traffic += stream.estimate.total.traffic;
  }
  if (model) {
    result.cpu_operators = std::ssize(model->npu_operators()) - std::ssize(result.streams);
    result.memory = MemoryUseOf(*model);
  }
  if (IsRawModel(contents)) result.memory = MemoryUseOf(ReadRawModel(contents));
  if (std::optional<MemoryUse>& use = result.memory) {
    use->sram_bytes =
        result.memory_mode == MemoryMode::kDedicatedSram ? use->fast_bytes : use->arena_bytes;
  }
  return result;
}

void NameNodes(const std::string& npu_source, const rules::Library& library,
               Disassembly& disassembly) {
  for (const auto& [bytes, nodes] : ReadCommandArrays(npu_source)) {
    const std::vector<uint32_t> words = ParsePayload(bytes, library).words;
    // Two streams may have equal commands, and then they take their names in order.
    const auto stream = std::ranges::find_if(disassembly.streams, [&](const CommandStream& each) {
      return each.payload.words == words && !each.nodes.empty() && each.nodes[0].empty();
    });
    if (stream == disassembly.streams.end()) continue;
    const int64_t header_bytes = std::ssize(bytes) - 4 * std::ssize(words);
    for (size_t k = 0; k < stream->offsets.size(); ++k) {
      const auto next = nodes.upper_bound(header_bytes + stream->offsets[k]);
      if (next != nodes.begin()) stream->nodes[k] = std::prev(next)->second;
    }
  }
}

std::string CommandsText(const std::string& contents, const rules::Library& library) {
  std::string text;
  ForEach(SourcesIn(contents, ModelIn(contents)), library,
          [&](const Source& source, const Payload& payload) {
            absl::StrAppend(&text, source.title, ", for ", payload.chip.name, "\n");
            for (const Instruction& instruction : SplitInstructions(payload.words, payload.chip))
              text += CommandText(instruction, payload.chip);
          });
  return text;
}

}  // namespace regraft::backends::ethos_u
