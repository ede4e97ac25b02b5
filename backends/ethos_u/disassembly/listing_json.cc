#include <nlohmann/json.hpp>

#include "backends/ethos_u/disassembly/disassembly.h"
#include "backends/ethos_u/stream/geometry.h"
#include "backends/ethos_u/stream/operation_text.h"

namespace regraft::backends::ethos_u {
namespace {

namespace geometry = geometry;
using Json = nlohmann::ordered_json;

Json JsonOf(const Shape& shape) { return {shape.height, shape.width, shape.depth}; }

Json JsonOf(const Scale& scale) {
  return {{"multiplier", scale.multiplier}, {"shift", scale.shift}};
}

Json JsonOf(const Sampling& sampling) {
  return {{"parts", sampling.parts}, {"step", sampling.step}, {"offset", sampling.offset}};
}

Json JsonOf(const FeatureMap& map, const Shape& shape) {
  if (map.storage != Storage::kMemory) {
    Json json = {
        {"shape", JsonOf(shape)}, {"dtype", TypeText(map)}, {"zero_point", map.zero_point}};
    if (map.storage == Storage::kChained) json["chain_buffer"] = map.region;
    return json;
  }
  return {
      {"shape", JsonOf(shape)},       {"dtype", TypeText(map)},   {"zero_point", map.zero_point},
      {"layout", NameOf(map.layout)}, {"region", map.region},     {"bases", map.bases},
      {"width0", map.width0},         {"height0", map.height0},   {"height1", map.height1},
      {"stride_y", map.stride_y},     {"stride_x", map.stride_x}, {"stride_c", map.stride_c}};
}

Json JsonOf(const Window& window) {
  return {{"extent", {window.height, window.width}},
          {"stride", {window.stride_y, window.stride_x}},
          {"dilation", {window.dilation_y, window.dilation_x}},
          {"pads", {window.pad_top, window.pad_left, window.pad_bottom, window.pad_right}}};
}

Json JsonOf(int region, std::span<const Stream> streams) {
  Json list = Json::array();
  for (const Stream& stream : streams) {
    list.push_back({{"region", region}, {"base", stream.base}, {"bytes", stream.bytes}});
  }
  return list;
}

Json JsonOf(const Cost& cost) {
  return {{"cycles", cost.cycles},
          {"macs", cost.macs},
          {"sram_read_bytes", cost.traffic.sram_read},
          {"sram_written_bytes", cost.traffic.sram_written},
          {"external_read_bytes", cost.traffic.external_read},
          {"external_written_bytes", cost.traffic.external_written}};
}

void AddSecondOperand(const KernelOperation& operation, Json& json) {
  if (operation.is_ifm2_scalar) {
    json["ifm2_scalar"] = {{"value", operation.ifm2_scalar},
                           {"zero_point", operation.ifm2.zero_point}};
  } else {
    json["ifm2"] = JsonOf(operation.ifm2, geometry::Ifm2Shape(operation));
  }
  json["swaps_operands"] = operation.swaps_operands;
  json["operand_scaling"] = NameOf(operation.operand_scaling);
  json["operand_rounding"] = NameOf(operation.operand_rounding);
  json["opa_scale"] = JsonOf(operation.opa_scale);
  json["opb_multiplier"] = operation.opb_scale.multiplier;
}

void AddShramFields(const KernelOperation& operation, Json& json) {
  json["ifm_buffer_end"] = operation.ifm_buffer_end;
  if (geometry::ReadsIfm2(operation)) json["ifm2_buffer_start"] = operation.ifm2_buffer_start;
  json["accumulator_start"] = operation.accumulator_start;
}

void AddU85Fields(const KernelOperation& operation, Json& json) {
  json["micro_block"] = JsonOf(operation.micro_block);
  json["transposition"] = NameOf(operation.transposition);
  json["reversal"] = NameOf(operation.reversal);
  json["accumulator_input"] = NameOf(operation.accumulator_input);
  json["keeps_sums"] = operation.keeps_sums;
  if (geometry::ScalesSecondOperand(operation)) json["opb_scale"] = JsonOf(operation.opb_scale);
  if (operation.command == Command::kResize)
    json["sampling"] = {JsonOf(operation.row_sampling), JsonOf(operation.column_sampling)};
  if (!geometry::HasWeights(operation)) return;
  json["has_fast_weights"] = operation.has_fast_weights;
  json["has_sparse_weights"] = operation.has_sparse_weights;
}

void AddFields(const KernelOperation& operation, const Chip& chip, Json& json) {
  json["mode"] = ModeText(operation);
  json["ifm"] = JsonOf(operation.ifm, geometry::IfmShape(operation));
  json["ofm"] = JsonOf(operation.ofm, geometry::StoredShape(operation));
  json["upscale"] = NameOf(operation.upscale);
  if (geometry::HasWindow(operation)) json["kernel"] = JsonOf(operation.window);
  if (geometry::UsesIfm2(operation)) AddSecondOperand(operation, json);
  if (geometry::HasWeights(operation)) {
    json["weights"] =
        JsonOf(operation.weight_region, std::span(operation.weights).first(chip.weight_decoders));
    json["records"] =
        JsonOf(operation.record_region, std::span(operation.records).first(chip.cores));
    json["is_part_kernel_first"] = operation.is_part_kernel_first;
  }
  if (operation.uses_ofm_scale || operation.command == Command::kElementwise)
    json["ofm_scale"] = JsonOf(operation.ofm_scale);
  json["rounding"] = NameOf(operation.rounding);
  json["clamp"] = {operation.activation_min, operation.activation_max};
  json["activation"] = NameOf(operation.activation);
  if (operation.activation == Activation::kTable) json["table"] = operation.table_index;
  json["block"] = JsonOf(operation.block);
  json["block_dependency"] = operation.block_dependency;
  json["accumulator"] = NameOf(operation.accumulator);
  chip.is_u85() ? AddU85Fields(operation, json) : AddShramFields(operation, json);
}

void AddFields(const Dma& dma, const Chip& /*chip*/, Json& json) {
  json["source_region"] = dma.source_region;
  json["source"] = dma.source;
  json["destination_region"] = dma.destination_region;
  json["destination"] = dma.destination;
  json["bytes"] = dma.bytes;
  if (dma.rows * dma.planes > 1) json["repeats"] = {dma.planes, dma.rows};
  if (dma.indexed != Dma::Indexed::kNeither)
    json[dma.indexed == Dma::Indexed::kSource ? "gathers" : "scatters"] = {
        {"region", dma.index_region}, {"indices", dma.indices}};
}

void AddFields(const Wait& wait, const Chip& /*chip*/, Json& json) {
  json["in_flight"] = wait.in_flight;
}

Json JsonOf(const CommandStream& stream) {
  const Chip& chip = stream.payload.chip;
  Json operations = Json::array();
  for (size_t k = 0; k < stream.operations.size(); ++k) {
    Json json = {{"op", NameOf(stream.operations[k])}, {"offset", stream.offsets[k]}};
    if (!stream.nodes[k].empty()) json["node"] = stream.nodes[k];
    std::visit([&](const auto& each) { AddFields(each, chip, json); }, stream.operations[k]);
    json["estimate"] = JsonOf(stream.estimate.steps[k].alone);
    json["estimate"]["added_cycles"] = stream.estimate.steps[k].added_cycles;
    operations.push_back(std::move(json));
  }
  Json findings = Json::array();
  for (const Finding& finding : stream.findings) {
    findings.push_back(
        {{"operation", finding.operation}, {"code", finding.kind}, {"message", finding.message}});
  }
  return {{"operator", stream.position},
          {"target", chip.name},
          {"findings", std::move(findings)},
          {"estimate", JsonOf(stream.estimate.total)},
          {"operations", std::move(operations)}};
}

}  // namespace

std::string ListingJson(const Disassembly& disassembly) {
  Json json = {{"memory_mode", MemoryModeNames()[static_cast<size_t>(disassembly.memory_mode)]},
               {"command_bytes", disassembly.command_bytes}};
  if (const std::optional<MemoryUse>& memory = disassembly.memory) {
    json["constant_bytes"] = memory->constant_bytes;
    json["sram_bytes"] = memory->sram_bytes;
    json["ram_bytes"] = memory->arena_bytes;
    json["fast_ram_bytes"] = memory->fast_bytes;
    json["cpu_operators"] = disassembly.cpu_operators;
  }
  json["estimate"] = JsonOf(disassembly.estimate);
  json["streams"] = Json::array();
  for (const CommandStream& stream : disassembly.streams) json["streams"].push_back(JsonOf(stream));
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace regraft::backends::ethos_u
