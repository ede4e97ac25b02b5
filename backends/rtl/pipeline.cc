#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "backends/rtl/loop_modules.h"
#include "backends/rtl/netlist.h"
#include "backends/rtl/verilog.h"

namespace regraft::backends::rtl {
namespace {

constexpr const char* kPipelineBody = R"(  wire advance, has_result;
  wire takes = $0;
$1$2
  genvar lane;
  generate
    for (lane = 0; lane < $3; lane = lane + 1) begin : lanes
      localparam [31:0] LANE = lane;
$4    end
  endgenerate
$5)";

// Unrolls the work on one element, so that both sides of each branch become logic.
class Pipeline {
 public:
  Pipeline(const dataflow::StreamingBody& body, const dataflow::Stage& stage,
           const std::string& name)
      : body_(body),
        stage_(stage),
        netlist_(/*is_pipeline=*/true,
                 {[this](const loops::Variable& variable) { return values_.at(variable.serial); },
                  [this](const loops::Expr& load) { return ValueOf(*load.buffer); }},
                 name) {
    for (const char* word :
         {"has_result", "lane", "lanes", "control", "unused_words", "unused_lane"})
      netlist_.names().Reserve(word);
    for (const dataflow::Port& port : stage.ports) {
      for (const char* end : {"_data", "_valid", "_ready"})
        netlist_.names().Reserve(port.name + end);
    }
  }

  LoopModule Print() {
    const loops::Statement& steps = body_.words[0];
    const loops::Statement& lanes = steps.body[0];
    const int64_t width = stage_.choice().widths[0];
    values_[steps.variable->serial] = netlist_.Counter(1, steps.value->constant.integer);
    values_[lanes.variable->serial] = netlist_.External("LANE", 32, /*is_fixed=*/true);
    for (size_t k = 0; k < stage_.ports.size(); ++k) {
      const dataflow::Port& port = stage_.ports[k];
      if (!port.is_output)
        values_[body_.streamed[k]->serial] = netlist_.Element(port.name, LaneOf(port), port.dtype);
    }
    Run(lanes.body);

    int depth = 1;
    for (size_t k = 0; k < stage_.ports.size(); ++k) {
      if (stage_.ports[k].is_output)
        depth = std::max(depth, netlist_.SettlingTime(ValueOf(*body_.streamed[k])));
    }
    std::string results = "      wire unused_lane = &LANE;\n";
    std::string handshakes;
    std::vector<std::string> unused = {"takes"};
    for (size_t k = 0; k < stage_.ports.size(); ++k) {
      const dataflow::Port& port = stage_.ports[k];
      if (port.is_output) {
        absl::StrAppend(
            &results, "      assign ", LaneOf(port), " = ",
            netlist_.UseElement(netlist_.At(ValueOf(*body_.streamed[k]), depth), port.dtype),
            ";\n");
        absl::StrAppend(&handshakes, "  assign ", port.name,
                        "_valid = ", AllCanMove("has_result", true, &port), ";\n");
      } else {
        absl::StrAppend(&handshakes, "  assign ", port.name,
                        "_ready = ", AllCanMove("advance", false, &port), ";\n");
        unused.push_back(port.name + "_data");
      }
    }
    const std::string control =
        InstanceText("rg_pipeline", {{"DEPTH", absl::StrCat(depth)}}, "control",
                     {{"clk", "clk"},
                      {"rst", "rst"},
                      {"starts", "takes"},
                      {"advance", "advance"},
                      {"y_valid", "has_result"},
                      {"y_ready", AllCanMove("has_result", true, nullptr)}});
    return {absl::Substitute(kPipelineBody, AllCanMove("advance", false, nullptr), handshakes,
                             control, width, netlist_.Text("      ") + results,
                             WrappedList("wire unused_words = &{", unused, "};", "  ")),
            netlist_.Memories(), netlist_.Pieces(), depth};
  }

 private:
  static std::string LaneOf(const dataflow::Port& port) {
    return absl::Substitute("$0_data[lane*$1+:$1]", port.name, int{port.dtype.bits});
  }

  // `start`, and that each of the outputs or the inputs is willing, apart from one.
  std::string AllCanMove(std::string start, bool outputs, const dataflow::Port* except) const {
    for (const dataflow::Port& port : stage_.ports) {
      if (port.is_output == outputs && &port != except)
        absl::StrAppend(&start, " && ", port.name, outputs ? "_ready" : "_valid");
    }
    return start;
  }

  Netlist::Id ValueOf(const loops::Buffer& buffer) {
    const auto found = values_.find(buffer.serial);
    return found == values_.end() ? netlist_.Constant(0) : found->second;
  }

  void Run(const loops::Block& block) {
    using Type = loops::Statement::Type;
    for (const loops::Statement& statement : block) {
      if (statement.type == Type::kFor) {
        for (int64_t k = statement.index->constant.integer; k < statement.value->constant.integer;
             ++k) {
          values_[statement.variable->serial] = netlist_.Constant(k);
          Run(statement.body);
        }
      } else if (statement.type == Type::kIf) {
        Branch(statement);
      } else if (statement.type == Type::kStore) {
        values_[statement.buffer->serial] =
            netlist_.Evaluate(*statement.value, statement.buffer->name);
      } else {
        values_[statement.variable->serial] =
            netlist_.Evaluate(*statement.value, statement.variable->name);
      }
    }
  }

  void Branch(const loops::Statement& branch) {
    const Netlist::Id condition = netlist_.Evaluate(*branch.value);
    std::map<int, Netlist::Id> other = values_;
    Run(branch.body);
    std::swap(values_, other);
    Run(branch.otherwise);
    for (const auto& [serial, if_true] : other) {
      Netlist::Id& value = values_.try_emplace(serial, if_true).first->second;
      value = netlist_.Select(condition, if_true, value);
    }
  }

  const dataflow::StreamingBody& body_;
  const dataflow::Stage& stage_;
  // What each variable and each stream's element holds so far, by its serial number.
  std::map<int, Netlist::Id> values_;
  Netlist netlist_;
};

}  // namespace

LoopModule PipelineModule(const dataflow::StreamingBody& body, const dataflow::Stage& stage,
                          const std::string& name) {
  return Pipeline(body, stage, name).Print();
}

}  // namespace regraft::backends::rtl
