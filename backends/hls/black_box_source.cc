#include "backends/hls/black_box_source.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "backends/hls/design_source.h"
#include "backends/hls/source_file.h"
#include "backends/hls/verilog_stages.h"
#include "backends/printing/loop_printer.h"
#include "engine/base/text.h"
#include "engine/semantics/staging.h"

namespace regraft::backends::hls {
namespace {

using dataflow::Port;
using dataflow::Stage;

constexpr const char* kModel = R"($0
#include "black_box_model.hpp"

#include <math.h>
$1$2
$3$4}
)";

// Of the file in which a model records a frame.
std::string RecordName(const std::string& function, const dataflow::Terminal& terminal) {
  return absl::StrCat(function, "_", terminal.name, ".words");
}

std::string BitsStream(const dataflow::Design& box, size_t port) {
  return absl::StrCat("hls::stream<ap_uint<", box.BeatBits(port), ">>");
}

std::vector<std::string> Parameters(const dataflow::Design& box) {
  std::vector<std::string> parameters;
  parameters.reserve(box.terminals.size());
  for (size_t k = 0; k < box.terminals.size(); ++k)
    parameters.push_back(absl::StrCat(BitsStream(box, k), "& ", box.terminals[k].name));
  return parameters;
}

// Reads a frame, runs the operator's `compute`, and writes.
std::string Model(const dataflow::Design& box, const Stage& stage, const std::string& function) {
  using Role = loops::Buffer::Role;
  const ir::Node& node = *stage.node;
  const loops::Program program = semantics::StageCompute(node);
  SourceFile file;
  file.identifiers().Reserve(function);
  for (const dataflow::Terminal& terminal : box.terminals)
    file.identifiers().Reserve(terminal.name);
  std::string arrays;
  const auto declare = [&](const std::string& hint, ir::DType dtype, int64_t size) {
    std::string array = file.identifiers().New(hint);
    absl::StrAppend(&arrays, "  static ", TypeName(dtype), " ", array, "[",
                    std::max<int64_t>(size, 1), "];\n");
    return array;
  };
  std::map<std::pair<Role, size_t>, std::string> operands;
  std::string reads;
  std::string writes;
  size_t input = 0;
  for (size_t k = 0; k < stage.ports.size(); ++k) {
    const Port& port = stage.ports[k];
    while (!port.is_output && (node.inputs[input] == nullptr || node.inputs[input]->constant))
      ++input;
    std::string& array = port.is_output ? operands[{Role::kOutput, box.terminals[k].index}]
                                        : operands[{Role::kInput, input++}];
    array = declare(port.name, port.dtype, port.size);
    (port.is_output ? writes : reads) += WrappedList(
        absl::StrCat("rg::", port.is_output ? "write_frame<" : "read_frame<",
                     FormatType(port.dtype), ", /*WIDTH=*/", stage.choice().widths[k], ">("),
        {box.terminals[k].name, array, "\"" + RecordName(function, box.terminals[k]) + "\""}, ");",
        "  ");
  }
  BufferNames names;
  for (const loops::BufferPtr& buffer : program.buffers) {
    names[buffer.get()] = buffer->constant ? file.FlatConstant(buffer->name, *buffer->constant)
                          : buffer->role == Role::kLocal
                              ? declare(buffer->name, buffer->dtype, buffer->size)
                              : operands.at({buffer->role, buffer->operand});
  }
  const std::string work = PrintLoops(program.body, names, file.identifiers(), file.helpers());
  return absl::Substitute(
      kModel,
      Comment(absl::StrCat("What ", function,
                           ".v does, for C simulation. Vitis does not synthesise this file.")),
      file.constants(), file.helpers().Definitions(),
      WrappedList("void " + function + "(", Parameters(box), ") {"),
      absl::StrCat(arrays, reads, work, writes));
}

}  // namespace

BlackBoxSource PrintBlackBox(const dataflow::Design& design, const Stage& stage,
                             const std::string& name) {
  const rtl::BlackBox box = BlackBoxOf(stage);
  const std::string function = BlackBoxName(name, stage);
  Compilation verilog = box.Print();
  BlackBoxSource source{
      .prototype = WrappedList("void " + function + "(", Parameters(box.design()), ");"),
      .files = std::move(verilog.files),
      .constant_bytes = verilog.figures["constant_bytes"]};
  source.files[function + ".cpp"] = Model(box.design(), stage, function);
  for (const char* part : {"black_box.hpp", "black_box_model.hpp"})
    source.files[part] = RuntimeFile(part);

  std::vector<std::string> arguments;
  std::string after;
  for (size_t k = 0; k < stage.ports.size(); ++k) {
    const Port& port = stage.ports[k];
    const dataflow::Stream& stream = design.streams[port.stream];
    const std::string& bits = arguments.emplace_back(
        absl::StrCat(stage.name, "_", box.design().terminals[k].name, "_bits"));
    absl::SubstituteAndAppend(&source.streams,
                              "  $0 $1(\"$1\");\n#pragma HLS STREAM variable=$1 depth=2\n",
                              BitsStream(box.design(), k), bits);
    (port.is_output ? after : source.calls) += WrappedList(
        absl::StrCat("rg::", port.is_output ? "from_bits<" : "to_bits<", FormatType(port.dtype),
                     ", /*WORDS=*/", design.Words(stream), ">("),
        {bits, stream.name}, ");", "  ");
  }
  source.calls += WrappedList(function + "(", arguments, ");", "  ") + after;
  return source;
}

void CheckBlackBox(const Stage& stage, const std::string& name, const std::string& folder) {
  const rtl::BlackBox box = BlackBoxOf(stage);
  FileSet words;
  for (const dataflow::Terminal& terminal : box.design().terminals)
    words[terminal.name] =
        ReadFile(absl::StrCat(folder, "/", RecordName(BlackBoxName(name, stage), terminal)));
  WithContext(
      [&] {
        return absl::StrCat("in checking the Verilog of ", Quoted(stage.name),
                            " against its C++ model");
      },
      [&] { box.Check(words); });
}

}  // namespace regraft::backends::hls
