#include "backends/rtl/board_source.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "backends/rtl/verilog.h"

namespace regraft::backends::rtl {
namespace {

constexpr const char* kBoardHeading =
    R"(// Stands for a board, so that the design can be placed and timed. A shift register drives all its
// inputs, and each output goes into a running sum, so that no tool can drop any of its logic.
)";

// $0 and $1 are the highest bits of the inputs and of the outputs, and $2 is one below $0.
constexpr const char* kBoardLogic = R"(  reg [$0:0] inputs;
  wire [$1:0] outputs;
  reg [$1:0] sum;
  always @(posedge clk) begin
    inputs <= {inputs[$2:0], serial_in};
    sum <= (sum << 1) ^ outputs;
  end
  assign serial_out = sum[$1];

)";

}  // namespace

std::string StandInBoard(const dataflow::Design& design, const std::string& name) {
  Bindings ports = {{"aclk", "clk"}};
  int64_t inputs = 0;
  int64_t outputs = 0;
  const auto connect = [&](const std::string& port, bool is_output, int64_t bits) {
    int64_t& used = is_output ? outputs : inputs;
    ports.emplace_back(port,
                       absl::StrCat(is_output ? "outputs[" : "inputs[",
                                    bits > 1 ? absl::StrCat(used + bits - 1, ":") : "", used, "]"));
    used += bits;
  };
  connect("aresetn", false, 1);
  for (size_t k = 0; k < design.terminals.size(); ++k) {
    const dataflow::Terminal& terminal = design.terminals[k];
    const bool is_output = terminal.role != dataflow::Terminal::Role::kInput;
    connect(terminal.name + "_tdata", is_output, design.BeatBits(k));
    connect(terminal.name + "_tvalid", is_output, 1);
    connect(terminal.name + "_tready", !is_output, 1);
    if (is_output) connect(terminal.name + "_tlast", true, 1);
  }
  return kBoardHeading +
         ModuleText(name + "_board",
                    {"input wire clk", "input wire serial_in", "output wire serial_out"},
                    absl::Substitute(kBoardLogic, inputs - 1, outputs - 1, inputs - 2) +
                        InstanceText(name, {}, "core", ports));
}

}  // namespace regraft::backends::rtl
