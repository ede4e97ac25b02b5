#include "tools/firmware/npu_layers.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "backends/ethos_u/output/command_arrays.h"
#include "backends/ethos_u/simulator/simulator.h"
#include "backends/printing/spelling.h"
#include "engine/base/text.h"
#include "tools/firmware/board_log.h"

namespace regraft::firmware {
namespace {

namespace npu = backends::ethos_u;

constexpr const char* kNpuTables =
    R"(// The commands of the model $name, cut wherever the NPU turns to another layer.

$NPU_DATA

extern int (*$name_npu_detour)(int number, const uint8_t *commands, size_t bytes, void *arena);
int $name_npu_invoke(const uint8_t *commands, size_t bytes, void *arena);
const uint8_t *$name_npu_fast_memory(void);

#define RG_DETOUR $name_npu_detour
#define RG_INVOKE $name_npu_invoke
#define RG_FAST_MEMORY $FAST_MEMORY
#define RG_INNER_LAYERS $LAYER_COUNT
#define RG_SEGMENTS $SEGMENT_COUNT

static const struct rg_inner_layer {
  const char *name;
  uint32_t outer, number;
} rg_inner_layers[RG_INNER_LAYERS] = {
$LAYERS};

// Where results are. Each of `rows` rows has `runs` runs of `bytes`.
static const struct rg_patch {
  uint8_t is_fast;
  uint32_t start, rows, row_stride, runs, run_stride, bytes;
} rg_patches[] = {
$PATCHES};
$ARRAYS
static const struct rg_segment {
  const uint8_t *commands;
  uint32_t bytes;
  int stream;
  uint32_t inner_layer, first_operation, last_operation, first_patch, end_patch;
} rg_segments[RG_SEGMENTS] = {
$SEGMENTS};

// A segment with 0 is not checked.
static const uint32_t rg_segment_checksums[RG_STEPS][RG_SEGMENTS] = {
$CHECKSUMS};
)";

std::string TableRow(std::initializer_list<absl::AlphaNum> cells) {
  return absl::StrCat("    {", absl::StrJoin(cells, ", "), "},\n");
}

uint32_t ChecksumOf(const std::vector<npu::Patch>& patches,
                    const std::array<std::string, 3>& regions) {
  uint32_t checksum = kEmptyChecksum;
  for (const auto& [region, start, rows, row_stride, runs, run_stride, bytes] : patches) {
    const std::string_view memory = regions.at(region);
    for (int64_t k = 0; k < rows * runs; ++k)
      AddToChecksum(memory.substr(start + k / runs * row_stride + k % runs * run_stride, bytes),
                    checksum);
  }
  return checksum;
}

}  // namespace

NpuLayers::NpuLayers(const compiler::Compiler& compiler, const backends::Compilation& compilation) {
  if (compiler.target().backend != "ethos-u") return;
  // The same job gives the same commands.
  const npu::Program& program = image_.emplace(npu::BuildImage(compiler.Job())).program;
  const std::vector<backends::ReportedLayer>& layers = compilation.reported_layers;
  size_t count = 0;
  for (const ir::Node* node : program.graph.Nodes()) {
    if (node->op != nullptr) continue;
    const auto layer =
        std::ranges::find(layers, program.runs.at(node->id).nodes, &backends::ReportedLayer::nodes);
    Run run{node, count++, static_cast<size_t>(layer - layers.begin())};
    if (layer == layers.end() || layer->parts.empty()) continue;
    run.segments = npu::CutIntoSegments(program.emissions.at(node->id), program.chip);
    if (run.segments.size() > 1) runs_.push_back(std::move(run));
  }
}

std::vector<NpuLayers::Nodes> NpuLayers::Inside(size_t layer) const {
  std::vector<Nodes> layers;
  const auto run = std::ranges::find(runs_, layer, &Run::layer);
  if (run == runs_.end()) return layers;
  for (const npu::Segment& segment : run->segments) {
    if (std::ranges::count(layers, segment.nodes) == 0) layers.push_back(segment.nodes);
  }
  return layers;
}

Values NpuLayers::Needs() const {
  Values values;
  for (const Run& run : runs_) {
    const npu::Run& ends = image_->program.runs.at(run.node->id);
    values.insert(ends.inputs.begin(), ends.inputs.end());
    values.insert(ends.outputs.begin(), ends.outputs.end());
  }
  return values;
}

// The checksum of each segment, from memory that has only the run's inputs and `noise`.
std::vector<uint32_t> NpuLayers::Simulate(const Run& run, const Known& known, char noise) const {
  const npu::Program& program = image_->program;
  const npu::Run& ends = program.runs.at(run.node->id);
  // A run in a branch that is not taken has no results.
  if (!known.contains(ends.outputs.at(0))) return std::vector<uint32_t>(run.segments.size());
  std::array regions = {program.constants, std::string(program.plan.arena_bytes, noise),
                        std::string(program.fast_bytes, noise)};
  std::string& arena = regions[npu::kArenaRegion];
  for (size_t k = 0; k < ends.inputs.size(); ++k) {
    const std::string& bytes = known.at(ends.inputs[k]).bytes();
    arena.replace(program.plan.tensors.at(run.node->inputs[k]), bytes.size(), bytes);
  }
  std::array<std::span<uint8_t>, 3> memory;
  std::ranges::transform(regions, memory.begin(), [](std::string& bytes) {
    return std::span(reinterpret_cast<uint8_t*>(bytes.data()), bytes.size());
  });
  std::vector<uint32_t> checksums;
  for (const npu::Segment& segment : run.segments) {
    npu::Simulate({program.chip, segment.words}, memory);
    checksums.push_back(ChecksumOf(segment.results, regions));
  }
  for (size_t k = 0; k < ends.outputs.size(); ++k) {
    const std::string& bytes = known.at(ends.outputs[k]).bytes();
    if (arena.compare(program.plan.tensors.at(run.node->outputs[k]), bytes.size(), bytes) != 0)
      throw Error(
          "the simulator and the interpreter disagree. Please report this fault in regraft.");
  }
  return checksums;
}

std::string NpuLayers::ChecksumTable(const Expectations& expected) const {
  std::string text;
  for (const Known& known : expected.values) {
    std::vector<std::string> items;
    for (const Run& run : runs_) {
      // A result that depends on what the memory held before could be anything on a board.
      const std::vector<uint32_t> one = Simulate(run, known, '\x5B');
      const std::vector<uint32_t> other = Simulate(run, known, '\xA4');
      for (size_t k = 0; k < one.size(); ++k)
        items.push_back(
            absl::StrCat("0x", absl::Hex(one[k] == other[k] ? one[k] : 0, absl::kZeroPad8)));
    }
    text += backends::WrappedList("{", items, "},", "    ");
  }
  return text;
}

std::string NpuLayers::AddTables(const std::string& name, const Expectations& expected,
                                 backends::Compilation& compilation) const {
  if (runs_.empty()) return "";
  std::string checksums;
  try {
    checksums = ChecksumTable(expected);
  } catch (const Error& error) {
    compilation.notes.push_back(absl::StrCat(
        "The self-test cannot check the layers inside a run of the NPU: ", error.what()));
    return "";
  }
  const npu::Program& program = image_->program;
  std::vector<std::string> layers, patches, segments;
  std::string arrays;
  int64_t bytes = 0;
  for (const Run& run : runs_) {
    const std::vector<Nodes> inside = Inside(run.layer);
    for (const auto& [nodes, operations, words, results] : run.segments) {
      const std::string array = absl::StrCat("rg_commands_", segments.size());
      const std::string payload = npu::WrapPayload(program.chip.config_word, words);
      absl::StrAppend(&arrays, "\n", npu::PrintArray(array, payload));
      bytes += std::ssize(payload);
      const size_t layer = layers.size() + (std::ranges::find(inside, nodes) - inside.begin());
      segments.push_back(
          TableRow({array, payload.size(), run.number, layer, operations.begin, operations.end - 1,
                    patches.size(), patches.size() + results.size()}));
      for (const npu::Patch& patch : results) {
        patches.push_back(
            TableRow({patch.region == npu::kFastRegion ? 1 : 0, patch.start, patch.rows,
                      patch.row_stride, patch.runs, patch.run_stride, patch.bytes}));
      }
    }
    for (size_t k = 0; k < inside.size(); ++k)
      layers.push_back(TableRow({backends::StringLiteral(NameInLog(inside[k])), run.layer, k}));
  }
  const std::string file = name + ".self_test_npu.h";
  compilation.files[file] = absl::StrReplaceAll(
      kNpuTables, {{"$name", name},
                   {"$NPU_DATA", npu::NpuDataMacro(name)},
                   {"$FAST_MEMORY", program.fast_bytes > 0 ? name + "_npu_fast_memory()" : "NULL"},
                   {"$LAYER_COUNT", absl::StrCat(layers.size())},
                   {"$SEGMENT_COUNT", absl::StrCat(segments.size())},
                   {"$LAYERS", absl::StrJoin(layers, "")},
                   {"$PATCHES", absl::StrJoin(patches, "")},
                   {"$ARRAYS", arrays},
                   {"$SEGMENTS", absl::StrJoin(segments, "")},
                   {"$CHECKSUMS", checksums}});
  compilation.notes.push_back(absl::StrCat("It also checks ", Counted(std::ssize(layers), "layer"),
                                           " inside the NPU's runs, with ", Counted(bytes, "byte"),
                                           " of commands."));
  return absl::StrCat("#include \"", file, "\"\n");
}

}  // namespace regraft::firmware
