#include "backends/rtl/bench_source.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "backends/dataflow/compilation.h"
#include "backends/rtl/verilog.h"
#include "engine/base/error.h"
#include "engine/semantics/execution.h"

namespace regraft::backends::rtl {
namespace {

constexpr const char* kBenchModule =
    R"(// Sends frames through the design, and checks what comes out. Run it in the design's folder.
`ifdef VERILATOR
module $0_bench (input wire clk);
`else
module $0_bench;
  reg clk = 0;
  always #1 clk = !clk;
`endif
  localparam FRAMES = $1;
  // The later frames meet random stalls on both ends, and one long pause.
  localparam CALM_FRAMES = (FRAMES + 1) / 2;
  localparam [63:0] PAUSE = 64'd$2, MOST_CYCLES = 64'd$3;

  reg [1:0] starting = 2'b11;
  wire rst = starting[0];
  reg [63:0] cycle = 0;
  always @(posedge clk) begin
    starting <= starting >> 1;
    if (!rst) cycle <= cycle + 1;
  end
$4
$5
  always @(posedge clk)
    if (!rst$6) begin
      $$display("Frames: %0d. Wrong words: %0d.", FRAMES, 0$7);
      $$finish;
    end else if (cycle == MOST_CYCLES) begin
      $$display("The design has not finished after %0d cycles.", cycle);
      $$finish;
    end
endmodule
)";

}  // namespace

std::string WordsFile(const std::string& name, const dataflow::Terminal& terminal) {
  return absl::StrCat("bench/", name, "_", terminal.name, ".hex");
}

FileSet PrintBench(const dataflow::Plan& plan, const std::string& name, int64_t frames,
                   bool compares) {
  const dataflow::Design& design = plan.design;
  std::string ends;
  std::string done;
  std::string wrong;
  Bindings ports = {{"aclk", "clk"}, {"aresetn", "!rst"}};
  for (size_t k = 0; k < design.terminals.size(); ++k) {
    const dataflow::Terminal& terminal = design.terminals[k];
    const std::string& port = terminal.name;
    const bool is_input = terminal.role == dataflow::Terminal::Role::kInput;
    Bindings parameters = {{"BITS", absl::StrCat(design.BeatBits(k))},
                           {"WORDS", absl::StrCat(terminal.size / design.WidthAt(design.EndOf(k)))},
                           {"FRAMES", "FRAMES"},
                           {"CALM_FRAMES", "CALM_FRAMES"},
                           {"SEED", absl::StrCat(k + 1)}};
    if (is_input || compares)
      parameters.emplace_back("FILE", absl::StrCat("\"", WordsFile(name, terminal), "\""));
    Bindings own = {{"clk", "clk"}, {"rst", "rst"}};
    absl::StrAppend(&ends, "\n");
    for (const std::string signal : {"data", "valid", "ready", "last"}) {
      if (is_input && signal == "last") continue;
      const std::string wire = absl::StrCat(port, "_t", signal);
      absl::StrAppend(&ends, "  wire ", signal == "data" ? BitRange(design.BeatBits(k)) + " " : "",
                      wire, ";\n");
      own.emplace_back(signal, wire);
      ports.emplace_back(wire, wire);
    }
    if (!is_input) {
      parameters.insert(parameters.end(),
                        {{"PAUSE", "PAUSE"},
                         {"RESULTS", absl::StrCat("\"", WordsFile(name, terminal), ".out\"")}});
      own.emplace_back("cycle", "cycle");
      absl::StrAppend(&done, " && ", port, ".is_done");
      absl::StrAppend(&wrong, " + ", port, ".wrong");
    }
    ends += InstanceText(is_input ? "rg_source" : "rg_sink", parameters, port, own);
  }
  // Stalls slow a port to about a third of its speed.
  constexpr int64_t kPatience = 16;
  // The pause should let every FIFO fill up, but not take long to simulate.
  constexpr int64_t kLongestWait = 10'000;
  const int64_t pause = plan.timing.cycles_per_frame + std::min(plan.timing.latency, kLongestWait);
  const int64_t most =
      kPatience * (plan.timing.latency + (frames + 2) * plan.timing.cycles_per_frame + kPatience);
  FileSet files = {{absl::StrCat("bench/", name, "_bench.v"),
                    absl::Substitute(kBenchModule, name, frames, pause, most, ends,
                                     InstanceText(name, {}, "tested", ports), done, wrong)}};
  for (const std::string file : {"clock.cpp", "rg_sink.v", "rg_source.v"})
    files["bench/" + file] = ReadFile(absl::StrCat(ResourcePath("rtl-bench"), "/", file));
  return files;
}

FileSet SampleWords(const Job& job, const Partition& partition, const dataflow::Design& design,
                    int64_t frames) {
  using Role = dataflow::Terminal::Role;
  std::mt19937 random(1);
  FileSet files;
  for (int64_t frame = 0; frame < frames; ++frame) {
    const std::vector<ir::Tensor> inputs = dataflow::SampleInputs(job.graph, random);
    std::map<const ir::Value*, ir::Tensor> values;
    for (size_t k = 0; k < inputs.size(); ++k)
      values.emplace(job.graph.inputs()[k].value, inputs[k]);
    try {
      semantics::Execute(job.graph, inputs, [&](const ir::Value& value, const ir::Tensor& tensor) {
        values.emplace(&value, tensor);
      });
    } catch (const Refusal&) {
      return {};
    }
    for (size_t k = 0; k < design.terminals.size(); ++k) {
      const dataflow::Terminal& terminal = design.terminals[k];
      std::string& text = files[WordsFile(job.settings.name, terminal)];
      if (terminal.role == Role::kStatus) {
        text += "0\n";
        continue;
      }
      const dataflow::Commission& ends = partition.commission;
      const auto found = values.find(
          (terminal.role == Role::kInput ? ends.inputs : ends.outputs)[terminal.index].value);
      // It is in a branch that was not taken.
      if (found == values.end()) return {};
      text += MemoryText(found->second, design.WidthAt(design.EndOf(k)));
    }
  }
  return files;
}

}  // namespace regraft::backends::rtl
