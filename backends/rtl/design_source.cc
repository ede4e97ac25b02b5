#include "backends/rtl/design_source.h"

#include <algorithm>
#include <filesystem>
#include <limits>
#include <numeric>
#include <variant>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/substitute.h"
#include "backends/rtl/loop_modules.h"
#include "backends/rtl/verilog.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/rules/setting_value.h"
#include "re2/re2.h"

namespace regraft::backends::rtl {
namespace {

constexpr const char* kTopHeading =
    R"(// A dataflow design, written by regraft. Each stage works whenever it has data, and a FIFO joins it
// to the next. The ports are AXI4-Streams, and the reset is synchronous.
)";

std::optional<LoopModule> LoopModuleOf(const dataflow::StageBody& body,
                                       const dataflow::Stage& stage, const std::string& name) {
  if (const auto* streaming = std::get_if<dataflow::StreamingBody>(&body))
    return PipelineModule(*streaming, stage, name);
  if (const auto* buffered = std::get_if<dataflow::BufferedBody>(&body))
    return MachineModule(*buffered, stage, name);
  return std::nullopt;
}

// A number with no size has only 32 bits.
std::string ParameterText(int64_t value) {
  if (value > std::numeric_limits<int32_t>::min() && value <= std::numeric_limits<int32_t>::max())
    return absl::StrCat(value);
  return absl::StrFormat("64'sh%x", static_cast<uint64_t>(value));
}

class DesignPrinter {
 public:
  DesignPrinter(const Job& job, const dataflow::Design& design)
      : job_(job), design_(design), names_(VerilogIdentifiers()) {
    for (const dataflow::Stage& stage : design.stages) names_.Reserve(stage.name);
    for (const dataflow::Stream& stream : design.streams) names_.Reserve(stream.name);
  }

  Compilation Print() && {
    std::string heading = kTopHeading;
    std::vector<std::string> ports = {"input wire aclk", "input wire aresetn"};
    for (size_t k = 0; k < design_.terminals.size(); ++k) {
      const dataflow::Terminal& terminal = design_.terminals[k];
      const bool is_output = terminal.role != dataflow::Terminal::Role::kInput;
      heading += VerilogComment(absl::StrCat("- ", terminal.name, " has ",
                                             Counted(design_.WidthAt(design_.EndOf(k)), "element"),
                                             " in a word. It is ", terminal.description, "."));
      std::ranges::move(StreamPorts(terminal.name, design_.BeatBits(k), is_output, "t"),
                        std::back_inserter(ports));
      if (is_output) ports.push_back(absl::StrCat("output wire ", terminal.name, "_tlast"));
    }
    body_ = "  wire clk = aclk;\n  wire rst = !aresetn;\n";
    wires_.resize(design_.streams.size());
    result_.figures["constant_bytes"] = 0;
    for (const dataflow::Stage& stage : design_.stages) AddStage(stage);
    AddFile(job_.settings.name + ".v", heading + ModuleText(job_.settings.name, ports, body_));
    AddLibraryModules();
    return std::move(result_);
  }

 private:
  // The data, valid and ready of one end of a FIFO.
  using Wires = std::array<std::string, 3>;

  void AddFile(const std::string& name, const std::string& text) {
    if (result_.files.try_emplace(name, text).first->second == text) return;
    throw Error(absl::StrCat("the design has two different files named ", Quoted(name),
                             ". Rename a block's module, or pass another --name."));
  }

  void AddLibraryModules() {
    FileSet library;
    for (const rules::SettingValue& item : rules::SettingOf(job_.target, "modules").Items())
      library[std::filesystem::path(item.Path()).stem()] = ReadFile(item.Path());
    std::vector<std::string> unread;
    for (const auto& [name, text] : result_.files) {
      if (name.ends_with(".v")) unread.push_back(text);
    }
    const RE2 instance(R"((?m)^\s*(\w+)\s+(?:#|\w+\s*\())");
    for (size_t k = 0; k < unread.size(); ++k) {
      const std::string text = unread[k];
      re2::StringPiece rest(text);
      for (std::string module; RE2::FindAndConsume(&rest, instance, &module);) {
        auto found = library.extract(module);
        if (found.empty()) continue;
        AddFile(module + ".v", found.mapped());
        unread.push_back(std::move(found.mapped()));
      }
    }
  }

  Wires DeclareWires(const std::string& stem, int64_t bits) {
    Wires wires = {names_.New(stem + "_data"), names_.New(stem + "_valid"),
                   names_.New(stem + "_ready")};
    absl::StrAppend(&body_, "  wire ", BitRange(bits), " ", wires[0], ";\n  wire ", wires[1], ", ",
                    wires[2], ";\n");
    return wires;
  }

  static void Bind(const std::string& port, const Wires& wires, Bindings& bindings) {
    bindings.insert(
        bindings.end(),
        {{port + "_data", wires[0]}, {port + "_valid", wires[1]}, {port + "_ready", wires[2]}});
  }

  void AddStage(const dataflow::Stage& stage) {
    const dataflow::Choice& choice = stage.choice();
    absl::StrAppend(&body_, "\n", VerilogComment("Stage: " + stage.description, "  "),
                    VerilogComment(absl::StrCat("It takes ", Counted(choice.costs.cycles, "cycle"),
                                                " for a frame, as ", choice.implementation,
                                                choice.parameters.empty() ? "" : " with ",
                                                choice.ParameterText(), "."),
                                   "  "));
    if (stage.generated && stage.generated->source.empty()) {
      body_ += "  // The module of a later stage does its work.\n";
      wires_[stage.ports[1].stream] = wires_[stage.ports[0].stream];
      return;
    }
    std::vector<Wires> wires;
    for (const dataflow::Port& port : stage.ports) {
      const dataflow::Stream& stream = design_.streams[port.stream];
      wires.push_back(port.is_output ? DeclareWires(stream.name + "_in", design_.WordBits(stream))
                                     : wires_[port.stream]);
    }
    const dataflow::StageBody body = stage.hardware->BodyOf(stage);
    const std::string name = absl::StrCat(job_.settings.name, "_", stage.name);
    if (stage.generated) {
      AddGenerated(stage, wires, name);
    } else if (const auto* block = std::get_if<dataflow::BlockBody>(&body)) {
      AddBlock(*block, stage, wires, name);
    } else if (const std::optional<LoopModule> module = LoopModuleOf(body, stage, name)) {
      AddLoops(*module, stage, wires, name);
    } else {
      AddTerminal(stage, wires[0]);
    }
    for (size_t k = 0; k < stage.ports.size(); ++k) {
      if (stage.ports[k].is_output) AddFifo(stage.ports[k].stream, wires[k]);
    }
  }

  void AddFifo(size_t index, const Wires& in) {
    const dataflow::Stream& stream = design_.streams[index];
    wires_[index] = in;
    if (stream.is_wire()) return;
    wires_[index] = DeclareWires(stream.name + "_out", design_.WordBits(stream));
    Bindings ports = {{"clk", "clk"}, {"rst", "rst"}};
    Bind("x", in, ports);
    Bind("y", wires_[index], ports);
    // The kind of memory that its price is for.
    const dataflow::Costs costs = design_.FifoCosts(stream);
    const char* memory = costs.brams > 0 ? "2" : costs.ram_luts > 0 ? "0" : "1";
    body_ += InstanceText("rg_fifo",
                          {{"BITS", absl::StrCat(design_.WordBits(stream))},
                           {"DEPTH", absl::StrCat(stream.depth)},
                           {"MEMORY", memory}},
                          stream.name, ports);
  }

  void AddTerminal(const dataflow::Stage& stage, const Wires& wires) {
    const std::string& port = design_.terminals[*stage.terminal].name;
    const int64_t bits = design_.WordBits(design_.streams[stage.ports[0].stream]);
    const int64_t spare = design_.BeatBits(*stage.terminal) - bits;
    if (stage.ports[0].is_output) {
      absl::SubstituteAndAppend(
          &body_, "  assign $1 = $0_tdata$4;\n  assign $2 = $0_tvalid;\n  assign $0_tready = $3;\n",
          port, wires[0], wires[1], wires[2], BitRange(bits));
      if (spare > 0)
        absl::StrAppend(&body_, "  wire ", names_.New("unused_padding"), " = &", port, "_tdata;\n");
      return;
    }
    absl::SubstituteAndAppend(
        &body_, "  assign $0_tdata = $1;\n  assign $0_tvalid = $2;\n  assign $3 = $0_tready;\n",
        port, spare > 0 ? absl::StrCat("{", spare, "'d0, ", wires[0], "}") : wires[0], wires[1],
        wires[2]);
    body_ +=
        InstanceText("rg_turns", {{"COUNT", absl::StrCat(stage.choice().costs.cycles)}}, stage.name,
                     {{"clk", "clk"},
                      {"rst", "rst"},
                      {"step", absl::StrCat(wires[1], " && ", wires[2])},
                      {"is_last", port + "_tlast"}});
  }

  void CountConstant(const ir::Tensor& tensor, const dataflow::Stage& stage) {
    const int64_t bytes = (tensor.size() * tensor.dtype().bits + 7) / 8;
    result_.figures["constant_bytes"] += bytes;
    if (stage.node != nullptr) result_.node_figures[stage.node->id]["constant_bytes"] += bytes;
  }

  void AddLoops(const LoopModule& module, const dataflow::Stage& stage,
                const std::vector<Wires>& wires, const std::string& name) {
    std::vector<std::string> ports = {"input wire clk", "input wire rst"};
    Bindings bindings = {{"clk", "clk"}, {"rst", "rst"}};
    for (size_t k = 0; k < stage.ports.size(); ++k) {
      const dataflow::Port& port = stage.ports[k];
      std::ranges::move(
          StreamPorts(port.name, stage.choice().widths[k] * port.dtype.bits, port.is_output),
          std::back_inserter(ports));
      Bind(port.name, wires[k], bindings);
    }
    AddFile(name + ".v",
            VerilogComment("Stage: " + stage.description) + ModuleText(name, ports, module.body));
    for (const auto& [file, tensor] : module.memories) {
      AddFile(file, MemoryText(tensor, 1));
      CountConstant(tensor, stage);
    }
    body_ += InstanceText(name, {}, stage.name, bindings);
  }

  void AddGenerated(const dataflow::Stage& stage, const std::vector<Wires>& wires,
                    const std::string& name) {
    Bindings bindings = {{"clk", "clk"}, {"rst", "rst"}};
    Bind("x", wires[0], bindings);
    Bind("y", wires[1], bindings);
    AddFile(name + ".v", stage.generated->source);
    body_ += InstanceText(name, {}, stage.name, bindings);
  }

  // `parts` are the lines of each file, if there are several.
  void AddConstant(const rules::Rule& rule, const ir::Attribute& constant,
                   const std::vector<int64_t>* parts, const std::string& file,
                   const dataflow::Stage& stage) {
    const auto* tensor = std::get_if<ir::Tensor>(&constant);
    if (tensor == nullptr || tensor->size() == 0 || tensor->dtype().is_float() ||
        tensor->type().shape.empty())
      throw dataflow::Fault(
          rule, "A block's constant must be a tensor of integers, with an axis for its lines.");
    const int64_t lines = tensor->type().Sizes()[0];
    const int64_t width = tensor->size() / lines;
    CountConstant(*tensor, stage);
    if (parts == nullptr) {
      AddFile(file + ".hex", MemoryText(*tensor, width));
      return;
    }
    const auto is_sound = [&](int64_t part) { return part > 0 && part <= lines; };
    if (!std::ranges::all_of(*parts, is_sound) ||
        std::reduce(parts->begin(), parts->end()) != lines)
      throw dataflow::Fault(rule,
                            "The parts of a constant must be above 0, and add up to its lines.");
    int64_t first = 0;
    for (size_t k = 0; k < parts->size(); first += (*parts)[k++])
      AddFile(absl::StrFormat("%s_%05d.hex", file, k),
              MemoryText(*tensor, width, first, (*parts)[k]));
  }

  void AddBlock(const dataflow::BlockBody& block, const dataflow::Stage& stage,
                const std::vector<Wires>& wires, const std::string& name) {
    const ir::Kernel& kernel = block.kernel;
    AddFile(kernel.function + ".v", ReadFile(kernel.source));
    for (const std::string& path : kernel.includes)
      AddFile(std::filesystem::path(path).filename(), ReadFile(path));
    Bindings parameters;
    std::map<std::string, const std::vector<int64_t>*> parts;
    for (const auto& [key, value] : kernel.defines) {
      if (const auto* integer = std::get_if<int64_t>(&value)) {
        parameters.emplace_back(key, ParameterText(*integer));
      } else {
        parts[key] = std::get_if<std::vector<int64_t>>(&value);
      }
    }
    Bindings ports = {{"clk", "clk"}, {"rst", "rst"}};
    for (size_t k = 0; k < kernel.arguments.size(); ++k) {
      const lang::Expr& code = *block.rule.kernel->arguments[k];
      if (code.form != lang::Expr::Form::kName)
        throw dataflow::Fault(
            block.rule, "Each argument of its `call` must be a name, which the module has too.");
      if (const std::optional<size_t>& port = block.ports[k]) {
        Bind(code.name, wires[*port], ports);
        continue;
      }
      const std::string key = absl::AsciiStrToUpper(code.name);
      const std::string file = absl::StrCat(name, "_", code.name);
      AddConstant(block.rule, kernel.arguments[k].constant, parts[key], file, stage);
      parts.erase(key);
      parameters.emplace_back(key, absl::StrCat("\"", file, "\""));
    }
    if (!parts.empty())
      throw dataflow::Fault(block.rule,
                            absl::StrCat("`", parts.begin()->first, "` must be one integer."));
    body_ += InstanceText(kernel.function, parameters, stage.name, ports);
  }

  const Job& job_;
  const dataflow::Design& design_;
  Identifiers names_;
  // For each stream, the end that its reader gets.
  std::vector<Wires> wires_;
  std::string body_;
  Compilation result_;
};

}  // namespace

int64_t PipelineDepth(const dataflow::Stage& stage) {
  const std::string& kind = stage.choice().implementation;
  // A block's body would pack its weights.
  if (kind != "streaming" && kind != "buffered") return stage.choice().costs.depth;
  return LoopModuleOf(stage.hardware->BodyOf(stage), stage, "").value().pipeline_depth;
}

dataflow::Costs LoopPrice(const dataflow::Stage& stage, const dataflow::Prices& prices) {
  const LoopModule module = LoopModuleOf(stage.hardware->BodyOf(stage), stage, "").value();
  dataflow::Costs costs = prices.OfOperation("control", module.pipeline_depth, false, false);
  for (const Piece& piece : module.pieces) {
    const bool is_constant = piece.operation == "constant";
    costs.Add(is_constant || piece.operation == "variable"
                  ? prices.OfMemory(piece.lines, piece.bits, is_constant)
                  : prices.OfOperation(piece.operation, piece.bits, false, piece.by_constant));
  }
  return costs;
}

Compilation PrintDesign(const Job& job, const dataflow::Design& design) {
  return DesignPrinter(job, design).Print();
}

}  // namespace regraft::backends::rtl
