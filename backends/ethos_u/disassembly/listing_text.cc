#include "absl/strings/str_cat.h"
#include "backends/ethos_u/disassembly/disassembly.h"
#include "backends/ethos_u/stream/geometry.h"
#include "backends/ethos_u/stream/operation_text.h"
#include "engine/base/short_name.h"
#include "engine/base/text.h"
#include "engine/base/text_layout.h"

namespace regraft::backends::ethos_u {
namespace {

namespace geometry = geometry;
using Row = std::vector<std::string>;

// As in "1:4096".
std::string PlaceText(int region, int64_t address) {
  return absl::StrCat(region == kShramRegion ? "SHRAM" : absl::StrCat(region), ":", address);
}

std::string MapText(const FeatureMap& map, const Shape& shape) {
  if (map.storage == Storage::kNone) return "the accumulators";
  if (map.storage == Storage::kChained)
    return absl::StrCat(TypeText(map), " ", ShapeText(shape), " in chain ", map.region);
  const bool is_tiled = map.height0 < shape.height || map.width0 < shape.width;
  return absl::StrCat(TypeText(map), " ", ShapeText(shape),
                      map.layout == Layout::kNhcwb16 ? "b" : "", " at ",
                      PlaceText(map.region, map.bases[0]), is_tiled ? "+" : "");
}

std::string DetailsText(const KernelOperation& operation) {
  const Window& window = operation.window;
  std::string text;
  const auto add = [&](bool is_so, const auto&... words) {
    if (is_so) absl::StrAppend(&text, text.empty() ? "" : ", ", words...);
  };
  if (geometry::UsesIfm2(operation)) {
    add(true, operation.swaps_operands ? "after " : "with ",
        operation.is_ifm2_scalar ? absl::StrCat(operation.ifm2_scalar)
                                 : MapText(operation.ifm2, geometry::Ifm2Shape(operation)));
  }
  add(window.height * window.width > 1, "kernel ", window.height, "x", window.width);
  add(window.stride_y * window.stride_x > 1, "stride ", window.stride_y, "x", window.stride_x);
  add(window.dilation_y * window.dilation_x > 1, "dilation ", window.dilation_y, "x",
      window.dilation_x);
  add(geometry::IsPadded(window), "pad ", window.pad_top, " ", window.pad_left, " ",
      window.pad_bottom, " ", window.pad_right);
  add(operation.upscale != Upscale::kNone, NameOf(operation.upscale), " upscale");
  add(geometry::HasWeights(operation), geometry::WeightBytes(operation), " bytes of ",
      operation.has_fast_weights ? "fast " : "", operation.has_sparse_weights ? "sparse " : "",
      "weights at ", PlaceText(operation.weight_region, operation.weights[0].base));
  add(operation.accumulator_input == AccumulatorInput::kKept, "from kept sums");
  add(operation.transposition != Transposition::kHwc, "stored as ",
      NameOf(operation.transposition));
  add(operation.reversal != Reversal::kNone, NameOf(operation.reversal), " reversed");
  add(operation.activation != Activation::kClampOnly, NameOf(operation.activation));
  return text;
}

Row CellsOf(const KernelOperation& operation) {
  return {MapText(operation.ifm, geometry::IfmShape(operation)),
          MapText(operation.ofm, geometry::StoredShape(operation)), ShapeText(operation.block),
          absl::StrCat(operation.block_dependency), DetailsText(operation)};
}

Row CellsOf(const Dma& dma) {
  const int64_t rows = dma.rows * dma.planes;
  const std::string details =
      dma.indexed == Dma::Indexed::kNeither
          ? ""
          : absl::StrCat(dma.indexed == Dma::Indexed::kSource ? "gathers" : "scatters",
                         " by indices at ", PlaceText(dma.index_region, dma.indices));
  return {absl::StrCat(rows > 1 ? absl::StrCat(rows, " times ") : "", dma.bytes, " bytes at ",
                       PlaceText(dma.source_region, dma.source)),
          PlaceText(dma.destination_region, dma.destination), "", "", details};
}

Row CellsOf(const Wait& wait) {
  return {absl::StrCat("until ", wait.in_flight, " left"), "", "", "", ""};
}

std::string StreamText(const CommandStream& stream) {
  const bool has_nodes = !stream.nodes.empty() && !stream.nodes[0].empty();
  std::vector<Row> rows = {{"#", "offset", has_nodes ? "node" : "", "operation", "cycles", "from",
                            "to", "block", "dep", "details"}};
  for (size_t k = 0; k < stream.operations.size(); ++k) {
    const Operation& operation = stream.operations[k];
    const bool is_wait = std::holds_alternative<Wait>(operation);
    Row& row =
        rows.emplace_back(Row{absl::StrCat(k), absl::StrCat(stream.offsets[k]),
                              has_nodes ? ShortName(stream.nodes[k]) : "", NameOf(operation),
                              is_wait ? "" : absl::StrCat(stream.estimate.steps[k].added_cycles)});
    const Row cells = std::visit([](const auto& each) { return CellsOf(each); }, operation);
    row.insert(row.end(), cells.begin(), cells.end());
  }
  Lines findings;
  for (const Finding& finding : stream.findings) findings.push_back(finding.ToString());
  return Section(absl::StrCat(stream.title, ", for ", stream.payload.chip.name), Table(rows)) +
         Section(stream.title + " has faults", findings);
}

std::string TotalsText(const Disassembly& disassembly) {
  const auto bytes = [](int64_t count) { return Counted(count, "byte"); };
  std::vector<Row> sizes = {{"commands", bytes(disassembly.command_bytes)}};
  if (const std::optional<MemoryUse>& memory = disassembly.memory) {
    sizes.push_back({"constants", bytes(memory->constant_bytes)});
    sizes.push_back({"arena", bytes(memory->arena_bytes)});
    if (memory->fast_bytes > 0) sizes.push_back({"fast scratch", bytes(memory->fast_bytes)});
    sizes.push_back({"on the CPU", Counted(disassembly.cpu_operators, "operator")});
  }
  const Cost& cost = disassembly.estimate;
  const auto traffic = [&](int64_t read, int64_t written) {
    return absl::StrCat(bytes(read), " read, ", written, " written");
  };
  const std::vector<Row> estimates = {
      {"cycles", absl::StrCat(cost.cycles)},
      {"MACs", absl::StrCat(cost.macs)},
      {"SRAM", traffic(cost.traffic.sram_read, cost.traffic.sram_written)},
      {"external memory", traffic(cost.traffic.external_read, cost.traffic.external_written)}};
  const std::string& mode = MemoryModeNames()[static_cast<size_t>(disassembly.memory_mode)];
  return Section("Sizes", Table(sizes)) +
         Section("Estimates for the NPU in " + mode + " mode, not measurements", Table(estimates));
}

}  // namespace

std::string ListingText(const Disassembly& disassembly) {
  std::string text =
      "Places are REGION:OFFSET. A shape with b is in NHCWB16, and + marks more tiles.\n";
  for (const CommandStream& stream : disassembly.streams) text += StreamText(stream);
  return text + TotalsText(disassembly);
}

}  // namespace regraft::backends::ethos_u
