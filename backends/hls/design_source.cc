#include "backends/hls/design_source.h"

#include <map>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "backends/hls/black_box_source.h"
#include "backends/hls/source_file.h"
#include "backends/hls/stage_source.h"
#include "backends/hls/subset_check.h"
#include "backends/hls/verilog_stages.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace regraft::backends::hls {
namespace {

using dataflow::Choice;
using dataflow::Design;
using dataflow::Port;
using dataflow::Stage;
using dataflow::Stream;
using dataflow::Terminal;

std::string TypeOf(const Design& design, const Stream& stream) {
  return StreamType(design.PortAt(stream.writer).dtype, design.WidthAt(stream.writer));
}

std::vector<std::string> TerminalParameters(const Design& design) {
  std::vector<std::string> parameters;
  parameters.reserve(design.terminals.size());
  for (size_t k = 0; k < design.terminals.size(); ++k)
    parameters.push_back(absl::StrCat(TerminalType(design, k), "& ", design.terminals[k].name));
  return parameters;
}

std::vector<std::string> Arguments(const Design& design, const Stage& stage) {
  std::vector<std::string> arguments;
  if (stage.terminal) arguments.push_back(design.terminals[*stage.terminal].name);
  for (const Port& port : stage.ports) arguments.push_back(design.streams[port.stream].name);
  return arguments;
}

std::string Heading(const Stage& stage) {
  std::string text = Comment(stage.description + ".");
  if (stage.node != nullptr) {
    for (size_t k = 0; k < stage.node->inputs.size(); ++k) {
      const ir::Value* input = stage.node->inputs[k];
      if (input == nullptr) continue;
      text += Comment(absl::StrCat("- ", stage.node->op->InputAt(k).name, ": ",
                                   input->constant ? "const " : "", input->type.ToString()));
    }
  }
  const Choice& choice = stage.choice();
  return text + Comment(absl::StrCat(choice.implementation, ", ", choice.ParameterText(),
                                     choice.parameters.empty() ? "" : ", ",
                                     stage.hardware->DependsOnData() ? "at most " : "",
                                     Counted(choice.costs.cycles, "cycle"), " per frame."));
}

void PrintStage(const Design& design, const Stage& stage, SourceFile& file) {
  std::vector<std::string> parameters;
  if (stage.terminal) parameters.push_back(TerminalType(design, *stage.terminal) + "& port");
  for (const Port& port : stage.ports)
    parameters.push_back(
        absl::StrCat(TypeOf(design, design.streams[port.stream]), "& ", port.name, "_stream"));
  const std::string body = PrintBody(stage, file);
  file.Append(absl::StrCat("\n", Heading(stage),
                           WrappedList("static void " + stage.name + "(", parameters, ") {"),
                           "  RG_STAGE(\"", stage.name, "\");\n", body, "}\n"));
}

// By the names of their stages.
using BlackBoxes = std::map<std::string, BlackBoxSource>;

std::string Top(const Design& design, const std::string& name, const BlackBoxes& boxes) {
  std::string text = WrappedList("void " + name + "(", TerminalParameters(design), ") {");
  for (const Terminal& terminal : design.terminals)
    absl::StrAppend(&text, "#pragma HLS INTERFACE axis port=", terminal.name, "\n");
  text += "#pragma HLS INTERFACE ap_ctrl_none port=return\n#pragma HLS DATAFLOW\n";
  for (const Stream& stream : design.streams) {
    absl::StrAppend(&text, "  ", TypeOf(design, stream), " ", stream.name, "(\"", stream.name,
                    "\");\n", "#pragma HLS STREAM variable=", stream.name, " depth=", stream.depth,
                    "\n");
  }
  for (const auto& box : boxes) text += box.second.streams;
  text += "\n";
  for (const Stage& stage : design.stages) {
    text += IsVerilog(stage) ? boxes.at(stage.name).calls
                             : WrappedList(stage.name + "(", Arguments(design, stage), ");", "  ");
  }
  return text + "}\n";
}

std::string Header(const Design& design, const std::string& name) {
  const std::string guard = absl::AsciiStrToUpper(name) + "_H_";
  std::string text =
      absl::StrCat("#ifndef ", guard, "\n#define ", guard, "\n\n#include \"stream.hpp\"\n\n",
                   Comment("Takes one frame. Each port is an AXI-Stream, and TLAST marks the last "
                           "word of each output's frame."));
  for (size_t k = 0; k < design.terminals.size(); ++k) {
    const Terminal& terminal = design.terminals[k];
    const int64_t width = design.WidthAt(design.EndOf(k));
    text += Comment(absl::StrCat("- ", terminal.name, " is ", terminal.description, ", in ",
                                 Counted(terminal.size / width, "word"), " of ",
                                 Counted(width, "element"), "."));
  }
  return absl::StrCat(text, WrappedList("void " + name + "(", TerminalParameters(design), ");"),
                      "\n#endif  // ", guard, "\n");
}

std::string Threads(const Design& design, const std::string& name) {
  std::vector<std::string> parameters = TerminalParameters(design);
  parameters.insert(parameters.begin(), "int frames");
  std::string text = absl::StrCat(
      Comment(
          "The test bench again, but with each stage as a thread and each FIFO at its depth. It "
          "reports a deadlock, or else the cycles of each stage. Compile this file alone, with "
          "-pthread."),
      "\n#define RG_THREADS\n#include \"", name, ".cpp\"\n\n",
      WrappedList("static void " + name + "_threads(", parameters, ") {"));
  for (const Stream& stream : design.streams) {
    text += WrappedList(absl::StrCat(TypeOf(design, stream), " ", stream.name, "("),
                        {"\"" + stream.name + "\"", absl::StrCat(stream.depth)}, ");", "  ");
  }
  text += "  rg::run_as_threads(frames, {\n";
  for (const Stage& stage : design.stages)
    text += WrappedList("[&] { " + stage.name + "(", Arguments(design, stage), "); },", "      ");
  return absl::StrCat(text, "  });\n}\n\n#include \"", name, "_bench.cpp\"\n");
}

}  // namespace

DesignSource PrintDesign(const Design& design, const std::string& name,
                         const std::vector<std::string>& pragmas) {
  SourceFile file;
  file.identifiers().Reserve(name);
  for (const Stage& stage : design.stages) file.identifiers().Reserve(stage.name);
  std::vector<int64_t> stage_bytes;
  BlackBoxes boxes;
  for (const Stage& stage : design.stages) {
    if (IsVerilog(stage)) {
      const BlackBoxSource& box = boxes[stage.name] = PrintBlackBox(design, stage, name);
      file.Append(absl::StrCat("\n", Heading(stage), box.prototype));
      stage_bytes.push_back(box.constant_bytes);
      continue;
    }
    const int64_t before = file.constant_bytes();
    PrintStage(design, stage, file);
    stage_bytes.push_back(file.constant_bytes() - before);
  }

  const std::string heading = Comment(
      absl::StrCat("The model ", name, ", as a dataflow design that regraft made for Vitis HLS."));
  const std::string helpers = file.helpers().Definitions();
  FileSet files = file.included_files();
  for (const char* part : {"stream.hpp", "packing.hpp"}) files[part] = RuntimeFile(part);
  files[name + ".h"] = heading + "\n" + Header(design, name);
  files[name + ".cpp"] =
      absl::StrCat(heading, boxes.empty() ? "" : "\n#include \"black_box.hpp\"", "\n#include \"",
                   name, ".h\"\n\n#include <math.h>\n\n", file.include_lines(), "#include \"", name,
                   "_constants.h\"\n", helpers.empty() ? "" : "\n", helpers, file.functions(), "\n",
                   Top(design, name, boxes));
  if (const std::vector<std::string> problems = CheckSubset(files, pragmas); !problems.empty())
    throw Error("the design could not be synthesised:\n  " + absl::StrJoin(problems, "\n  "));

  files[name + "_constants.h"] =
      Comment("Weights and tables, for " + name + ".cpp alone.") + file.constants();
  // A black box's model reads a whole frame at once, which bounded FIFOs need not allow.
  if (boxes.empty()) files[name + "_threads.cpp"] = Threads(design, name);
  for (auto& box : boxes) files.merge(box.second.files);
  for (const char* part : {"counting.hpp", "threads.hpp"}) files[part] = RuntimeFile(part);
  return {std::move(files), std::reduce(stage_bytes.begin(), stage_bytes.end()), stage_bytes};
}

std::string TerminalType(const Design& design, size_t terminal) {
  return absl::StrCat("hls::stream<rg::Beat<", design.BeatBits(terminal), ">>");
}

std::string RuntimeFile(const std::string& name) {
  return ReadFile(absl::StrCat(ResourcePath("hls-runtime"), "/", name));
}

}  // namespace regraft::backends::hls
