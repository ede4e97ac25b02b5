#include "backends/dataflow/report.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "engine/base/text.h"

namespace regraft::backends::dataflow {
namespace {

using Row = std::vector<std::string>;

// The first two columns are words, and so is the last. The others are numbers.
std::string Table(const std::vector<Row>& rows) {
  std::vector<int> widths(rows[0].size());
  for (const Row& row : rows) {
    for (size_t k = 0; k < row.size(); ++k)
      widths[k] = std::max(widths[k], static_cast<int>(row[k].size()));
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (size_t k = 0; k < row.size(); ++k)
      absl::StrAppendFormat(&line, "%*s  ", k < 2 || k + 1 == row.size() ? -widths[k] : widths[k],
                            row[k]);
    absl::StrAppend(&text, absl::StripTrailingAsciiWhitespace(line), "\n");
  }
  return text;
}

Row RowOf(const std::string& name, const std::string& how, const Costs& costs,
          const std::string& depths, const std::string& mark) {
  return {name,
          how,
          absl::StrCat(costs.cycles),
          absl::StrCat(costs.lanes),
          depths,
          absl::StrCat(costs.luts),
          absl::StrCat(costs.ram_luts),
          absl::StrCat(costs.flip_flops),
          absl::StrCat(costs.brams),
          absl::StrCat(costs.dsps),
          mark};
}

int64_t RamBytes(const Costs& costs) { return (costs.ram_bits + 7) / 8; }

Figures FiguresOf(const Costs& costs) {
  return {{"lanes", costs.lanes},
          {"estimated_luts", costs.luts},
          {"estimated_ram_luts", costs.ram_luts},
          {"estimated_flip_flops", costs.flip_flops},
          {"estimated_brams", costs.brams},
          {"estimated_dsps", costs.dsps}};
}

}  // namespace

void AddReport(const Plan& plan, const std::string& name, const Part& part,
               Compilation& compilation) {
  const Design& design = plan.design;
  const Costs total = design.TotalCosts();
  std::vector<Row> rows = {{"stage", "implementation", "cycles", "lanes", "FIFOs in", "LUT",
                            "LUT RAM", "FF", part.BramName(), "DSP", ""}};
  int64_t buffered = 0;
  for (const Stage& stage : design.stages) {
    const Choice& choice = stage.choice();
    const Costs costs = design.CostsWithFifos(stage);
    std::vector<int64_t> depths;
    for (const Port& port : stage.ports) {
      if (!port.is_output) depths.push_back(design.streams[port.stream].depth);
    }
    const bool is_buffered = choice.implementation == "buffered";
    buffered += is_buffered ? 1 : 0;
    rows.push_back(RowOf(stage.name,
                         absl::StrCat(choice.implementation, choice.parameters.empty() ? "" : ", ",
                                      choice.ParameterText()),
                         costs,
                         Join(depths, ", ", [](int64_t depth) { return absl::StrCat(depth); }),
                         costs.cycles == total.cycles ? "<- bottleneck" : ""));
    if (stage.node == nullptr) continue;
    Figures& figures = compilation.node_figures[stage.node->id];
    figures.merge(FiguresOf(costs));
    figures["cycles"] = costs.cycles;
    figures["fifo_depth"] = depths.empty() ? 0 : std::ranges::max(depths);
    figures["buffered"] = is_buffered ? 1 : 0;
  }
  rows.push_back(RowOf("all", "", total, "", ""));

  compilation.figures.merge(FiguresOf(total));
  compilation.figures.insert({{"cycles_per_frame", plan.timing.cycles_per_frame},
                              {"latency_cycles", plan.timing.latency},
                              {"slowest_stage_cycles", total.cycles},
                              {"buffered_stages", buffered},
                              {"ram_bytes", RamBytes(total)}});
  compilation.notes = {
      absl::StrFormat("Simulated: %d cycles per frame, which is %.6g frames per second at %g MHz, "
                      "and a latency of %d cycles.",
                      plan.timing.cycles_per_frame,
                      plan.clock_mhz * 1e6 / static_cast<double>(plan.timing.cycles_per_frame),
                      plan.clock_mhz, plan.timing.latency),
      absl::StrCat(Counted(std::ssize(design.stages), "stage"), " (", buffered, " buffered) with ",
                   Counted(total.lanes, "lane"), ". The slowest is ",
                   Quoted(design.Bottleneck().name), "."),
      absl::StrCat("Estimated: ", total.luts, " LUT, ", total.ram_luts, " LUT RAM, ",
                   total.flip_flops, " FF, ", total.brams, " ", part.BramName(), ", ", total.dsps,
                   " DSP.")};
  if (plan.timing.cycles_per_frame > total.cycles) {
    compilation.notes.push_back(
        absl::StrCat("Deeper FIFOs would give ", total.cycles, " cycles per frame."));
  }
  compilation.files[name + "_report.txt"] = absl::StrCat(
      Join(compilation.notes, "", [](const std::string& note) { return note + "\n"; }),
      "A stage's resources are estimates, and include the FIFOs before it.\n\n", Table(rows));
}

std::map<size_t, std::string> OtherKernels(const Design& design, const ir::Graph& graph) {
  std::map<size_t, std::string> kernels;
  for (const ir::Node* node : graph.Nodes()) {
    if (node->kernel) kernels[node->id] = "";
  }
  for (const Stage& stage : design.stages) {
    if (stage.node == nullptr || !stage.node->kernel) continue;
    const std::string& taken = stage.choice().implementation;
    if (taken == stage.node->kernel->rule) kernels.erase(stage.node->id);
    if (std::ranges::count(stage.node->kernel->alternatives, taken) > 0)
      kernels[stage.node->id] = taken;
  }
  return kernels;
}

MemoryMap MemoryMapOf(const Design& design) {
  MemoryMap map{"FIFOs and buffers", RamBytes(design.TotalCosts())};
  for (const Stage& stage : design.stages) {
    const auto node = stage.node == nullptr ? std::nullopt : std::optional(stage.node->id);
    for (const Port& port : stage.ports) {
      const Stream& stream = design.streams[port.stream];
      if (port.is_output || stream.is_wire()) continue;
      map.allocations.push_back({stream.name,
                                 "FIFO",
                                 RamBytes(design.FifoCosts(stream)),
                                 {},
                                 node,
                                 absl::StrCat(Counted(stream.depth, "word"), " of ",
                                              Counted(design.WordBits(stream), "bit"))});
    }
    if (const int64_t bytes = RamBytes(stage.choice().costs); bytes > 0)
      map.allocations.push_back({stage.name, "buffers", bytes, {}, node, "estimated"});
  }
  return map;
}

}  // namespace regraft::backends::dataflow
