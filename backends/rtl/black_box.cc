#include "backends/rtl/black_box.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "backends/dataflow/axi.h"
#include "backends/rtl/bench_source.h"
#include "backends/rtl/design_source.h"
#include "backends/rtl/runner.h"
#include "backends/rtl/verilog.h"

namespace regraft::backends::rtl {
namespace {

using dataflow::Terminal;

constexpr const char* kWrapperHeading =
    R"(// Gives a stage the ports of a Vitis HLS black box with no start signal. While ap_ce is low, no word
// enters or leaves.
)";

// For the bench, which speaks AXI4-Stream.
constexpr const char* kPausingEnable = R"(  reg [31:0] noise = 1;
  always @(posedge aclk) noise <= noise * 69069 + 1;
)";

bool IsOutput(const Terminal& terminal) { return terminal.role != Terminal::Role::kInput; }

struct FifoPorts {
  explicit FifoPorts(const Terminal& terminal)
      : data(terminal.name + (IsOutput(terminal) ? "_din" : "_dout")),
        can_move(terminal.name + (IsOutput(terminal) ? "_full_n" : "_empty_n")),
        moves(terminal.name + (IsOutput(terminal) ? "_write" : "_read")) {}

  std::string data;
  std::string can_move;
  std::string moves;
};

// The stage between ports of its own.
dataflow::Design Alone(const Job& job, dataflow::Stage stage) {
  dataflow::Design design{.prices = std::make_shared<const dataflow::Prices>(job)};
  stage.name = "stage";
  stage.pipeline_depth = PipelineDepth(stage);
  size_t inputs = 0;
  for (size_t k = 0; k < stage.ports.size(); ++k) {
    dataflow::Port& port = stage.ports[k];
    const size_t index = port.is_output ? k - inputs : inputs++;
    const Terminal& terminal = design.terminals.emplace_back(
        Terminal{port.is_output ? Terminal::Role::kOutput : Terminal::Role::kInput, index,
                 absl::StrCat(port.is_output ? "output_" : "input_", index),
                 "the stage's " + port.name, port.dtype, port.size});
    const int64_t width = stage.choice().widths[k];
    dataflow::Stage& end = design.stages.emplace_back(
        dataflow::AxiStage(terminal, width * port.dtype.bits, *design.prices));
    end.terminal = k;
    end.chosen = end.hardware->choices().size() - 1;
    end.ports[0].stream = port.stream = k;
    design.streams.push_back({terminal.name + "_fifo"});
  }
  design.stages.insert(design.stages.begin() + static_cast<int64_t>(inputs), std::move(stage));
  design.Connect();
  return design;
}

std::string Wrapper(const dataflow::Design& design, const std::string& name) {
  std::vector<std::string> ports = {"input wire ap_clk", "input wire ap_rst", "input wire ap_ce"};
  Bindings core = {{"aclk", "ap_clk"}, {"aresetn", "!ap_rst"}};
  std::string body;
  for (size_t k = 0; k < design.terminals.size(); ++k) {
    const std::string& stream = design.terminals[k].name;
    const bool is_output = IsOutput(design.terminals[k]);
    const FifoPorts fifo(design.terminals[k]);
    ports.insert(ports.end(), {absl::StrCat(is_output ? "output wire " : "input wire ",
                                            BitRange(design.BeatBits(k)), " ", fifo.data),
                               "input wire " + fifo.can_move, "output wire " + fifo.moves});
    absl::SubstituteAndAppend(
        &body, "  wire $0_is_willing;\n  assign $1 = ap_ce && $2 && $0_is_willing;\n", stream,
        fifo.moves, fifo.can_move);
    core.insert(core.end(),
                {{stream + "_tdata", fifo.data},
                 {stream + (is_output ? "_tready" : "_tvalid"), "ap_ce && " + fifo.can_move},
                 {stream + (is_output ? "_tvalid" : "_tready"), stream + "_is_willing"}});
    if (!is_output) continue;
    absl::StrAppend(&body, "  wire unused_", stream, "_last;\n");
    core.emplace_back(stream + "_tlast", absl::StrCat("unused_", stream, "_last"));
  }
  return kWrapperHeading +
         ModuleText(name, ports, body + InstanceText(name + "_core", {}, "core", core));
}

// The module NAME_tested stands for Vitis's FIFOs, and for a clock enable that is often low.
std::string Surroundings(const dataflow::Design& design, const std::string& name) {
  std::vector<std::string> ports = {"input wire aclk", "input wire aresetn"};
  Bindings box = {{"ap_clk", "aclk"}, {"ap_rst", "!aresetn"}, {"ap_ce", "|noise[31:29]"}};
  std::string body = kPausingEnable;
  for (size_t k = 0; k < design.terminals.size(); ++k) {
    const Terminal& terminal = design.terminals[k];
    const std::string& stream = terminal.name;
    const bool is_output = IsOutput(terminal);
    const FifoPorts fifo(terminal);
    std::ranges::move(StreamPorts(stream, design.BeatBits(k), is_output, "t"),
                      std::back_inserter(ports));
    box.insert(box.end(), {{fifo.data, stream + "_tdata"},
                           {fifo.can_move, stream + (is_output ? "_tready" : "_tvalid")},
                           {fifo.moves, stream + (is_output ? "_tvalid" : "_tready")}});
    if (!is_output) continue;
    ports.push_back(absl::StrCat("output wire ", stream, "_tlast"));
    body += InstanceText("rg_turns", {{"COUNT", absl::StrCat(design.Words(design.streams[k]))}},
                         stream + "_words",
                         {{"clk", "aclk"},
                          {"rst", "!aresetn"},
                          {"step", stream + "_tvalid"},
                          {"is_last", stream + "_tlast"}});
  }
  return ModuleText(name + "_tested", ports, body + InstanceText(name, {}, "box", box));
}

}  // namespace

BlackBox::BlackBox(const Job& job, const dataflow::Stage& stage)
    : job_(job), plan_{Alone(job, stage)} {
  dataflow::Simulator simulator(plan_.design);
  plan_.timing = dataflow::Predict(simulator);
}

// The format is that of "JSON File for RTL Blackbox" in AMD's UG1399.
std::string BlackBox::Description(const FileSet& files) const {
  using Json = nlohmann::ordered_json;
  const std::string& name = job_.settings.name;
  Json json = {{"c_function_name", name}, {"rtl_top_module_name", name}};
  json["c_files"].push_back({{"c_file", name + ".cpp"}, {"cflag", "-std=c++14"}});
  for (const auto& file : files) {
    if (file.first.ends_with(".v")) json["rtl_files"].push_back(file.first);
  }
  for (const Terminal& terminal : design().terminals) {
    const bool is_output = IsOutput(terminal);
    const FifoPorts fifo(terminal);
    json["c_parameters"].push_back(
        {{"c_name", terminal.name},
         {"c_port_direction", is_output ? "out" : "in"},
         {"rtl_ports",
          {{is_output ? "FIFO_full_flag" : "FIFO_empty_flag", fifo.can_move},
           {is_output ? "FIFO_write_enable" : "FIFO_read_enable", fifo.moves},
           {is_output ? "FIFO_data_write_out" : "FIFO_data_read_in", fifo.data}}}});
  }
  Json& common = json["rtl_common_signal"] = {
      {"module_clock", "ap_clk"}, {"module_reset", "ap_rst"}, {"module_clock_enable", "ap_ce"}};
  for (const char* signal : {"idle", "start", "ready", "done", "continue"})
    common[absl::StrCat("ap_ctrl_chain_protocol_", signal)] = "";
  json["rtl_performance"] = {{"latency", absl::StrCat(plan_.timing.latency)},
                             {"II", absl::StrCat(plan_.timing.cycles_per_frame)}};
  const dataflow::Costs costs = design().TotalCosts();
  json["rtl_resource_usage"] = {{"FF", absl::StrCat(costs.flip_flops)},
                                {"LUT", absl::StrCat(costs.luts + costs.ram_luts)},
                                {"BRAM", absl::StrCat(costs.brams)},
                                {"URAM", "0"},
                                {"DSP", absl::StrCat(costs.dsps)}};
  return json.dump(2) + "\n";
}

Compilation BlackBox::Print() const {
  const std::string& name = job_.settings.name;
  Job core = job_;
  core.settings.name += "_core";
  Compilation compilation = PrintDesign(core, design());
  compilation.files[name + ".v"] = Wrapper(design(), name);
  compilation.files.emplace(name + ".json", Description(compilation.files));
  return compilation;
}

void BlackBox::Check(const FileSet& words) const {
  constexpr int64_t kFrames = 2;
  const std::string tested = job_.settings.name + "_tested";
  FileSet files = Print().files;
  files[tested + ".v"] = Surroundings(design(), job_.settings.name);
  files.merge(PrintBench(plan_, tested, kFrames, /*compares=*/true));
  for (const Terminal& terminal : design().terminals) {
    for (int64_t frame = 0; frame < kFrames; ++frame)
      files[WordsFile(tested, terminal)] += words.at(terminal.name);
  }
  const TemporaryFolder folder;
  WriteFiles(folder.path(), files);
  Simulate(job_.target, files, folder.path());
}

}  // namespace regraft::backends::rtl
