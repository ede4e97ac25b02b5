#include "backends/c/model/header.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "backends/printing/spelling.h"
#include "engine/base/text.h"

namespace regraft::backends::c {
namespace {

constexpr const char* kHeader = R"(//
// Give the model an arena. Fill the inputs, call $name_run() and read the outputs. There is no
// other state, so separate arenas can run at once.
//
// Outputs may share bytes with inputs, so be done with them before you fill the next inputs. But you
// can first copy outputs into inputs of their type and size, with memcpy() and in any order: that
// changes no output.
//
// To put the model's constants or its code in a linker section, compile its sources with
// $NAME_CONSTANT_SECTION or $NAME_CODE_SECTION defined as the section's name, in quotes.

#ifndef $NAME_H_
#define $NAME_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// All working memory apart from the stack, inputs and outputs included.
#define $NAME_ARENA_BYTES $ARENA_BYTES
#define $NAME_ARENA_ALIGNMENT 64

#define $NAME_INPUT_COUNT $INPUT_COUNT
#define $NAME_OUTPUT_COUNT $OUTPUT_COUNT
$PORTS
// Returns 0 on success, 1 if the data breaks a requirement, as an index out of range does, and 2 if
// an accelerator's driver fails. It may overwrite the inputs.
int $name_run(void *arena);
$MORE
// $RESET
void $name_reset(void *arena);

#ifdef __cplusplus
}
#endif

#endif  // $NAME_H_
)";

constexpr const char* kResetOfState =
    "Clears the state that this model keeps in the arena. Call it before the first run.";
constexpr const char* kResetOfNoState =
    "Clears the state of a stateful model. This one has none, and needs no call.";

// The macros of one input or output. One that would mislead is left out, so that a program which
// assumes one scale, or a fixed size, does not compile.
class PortMacros {
 public:
  PortMacros(const std::string& function, const ir::Port& port)
      : prefix_(absl::AsciiStrToUpper(function)), type_(port.value->type) {
    Define("NAME", StringLiteral(port.name));
    Define("TYPE", TypeName(type_.dtype));
    DefineShape();
    if (type_.quant) DefineQuantization(*type_.quant);
  }

  const std::string& text() const { return text_; }

 private:
  void Define(const std::string& suffix, const std::string& value) {
    absl::StrAppend(&text_, "#define ", prefix_, "_", suffix, " ", MacroOperand(value), "\n");
  }

  template <typename Number, typename Spell>
  void DefineList(const std::string& suffix, const std::vector<Number>& numbers, Spell spell) {
    std::vector<std::string> items(numbers.size());
    std::ranges::transform(numbers, items.begin(), spell);
    std::string lines =
        WrappedList(absl::StrCat("#define ", prefix_, "_", suffix, " {"), items, "}");
    lines.pop_back();
    absl::StrAppend(&text_, absl::StrReplaceAll(lines, {{"\n", " \\\n"}}), "\n");
  }

  void DefineShape() {
    Define("RANK", absl::StrCat(type_.shape.size()));
    // C has no empty lists.
    if (type_.is_fixed() && !type_.shape.empty())
      DefineList("SHAPE", type_.Sizes(), IntegerLiteral);
    for (size_t axis = 0; axis < type_.shape.size(); ++axis) {
      const ir::Dim& dim = type_.shape[axis];
      Define(absl::StrCat(dim.is_fixed() ? "DIM_" : "MAX_DIM_", axis), IntegerLiteral(dim.size));
    }
    Define(type_.is_fixed() ? "ELEMENTS" : "MAX_ELEMENTS", IntegerLiteral(type_.ElementCount()));
    Define("BYTES", IntegerLiteral(type_.ByteCount()));
  }

  void DefineQuantization(const ir::Quantization& quant) {
    if (quant.scales.size() == 1) {
      text_ += "// An element stands for SCALE * (element - ZERO_POINT).\n";
      Define("SCALE", FloatLiteral(quant.scales[0]));
      Define("ZERO_POINT", IntegerLiteral(quant.zero_points[0]));
      return;
    }
    text_ +=
        "// At index k of this axis, an element stands for SCALES[k] * (element - "
        "ZERO_POINTS[k]).\n";
    Define("QUANTIZED_AXIS", absl::StrCat(quant.axis));
    DefineList("SCALES", quant.scales, FloatLiteral);
    DefineList("ZERO_POINTS", quant.zero_points, IntegerLiteral);
  }

  const std::string prefix_;
  const ir::TensorType& type_;
  std::string text_;
};

std::string PortHeading(const char* kind, size_t k, const ir::Port& port) {
  return "\n" + Comment(absl::StrCat(kind, " ", k, " is ", Quoted(port.name), ": ",
                                     port.value->type.ToString()));
}

std::string InputText(const std::string& name, size_t k, const ir::Port& port) {
  const std::string function = absl::StrCat(name, "_input_", k);
  return absl::StrCat(PortHeading("Input", k, port), PortMacros(function, port).text(),
                      TypeName(port.value->type.dtype), " *", function, "(void *arena);\n");
}

std::string OutputText(const std::string& name, size_t k, const ir::Port& port) {
  const std::string function = absl::StrCat(name, "_output_", k);
  return absl::StrCat(PortHeading("Output", k, port), PortMacros(function, port).text(), "const ",
                      TypeName(port.value->type.dtype), " *", function, "(const void *arena);\n",
                      "// Its size along an axis in the last run, or -1 if it has no such axis.\n",
                      "int ", function, "_dim(const void *arena, int axis);\n");
}

}  // namespace

std::string PrintHeader(const std::string& name, const ir::Graph& graph, int64_t arena_bytes,
                        const std::string& more_declarations) {
  std::string ports;
  for (size_t k = 0; k < graph.inputs().size(); ++k) ports += InputText(name, k, graph.inputs()[k]);
  for (size_t k = 0; k < graph.outputs().size(); ++k)
    ports += OutputText(name, k, graph.outputs()[k]);
  return absl::StrReplaceAll(
      kHeader, {{"$name", name},
                {"$NAME", absl::AsciiStrToUpper(name)},
                {"$ARENA_BYTES", absl::StrCat(arena_bytes)},
                {"$INPUT_COUNT", absl::StrCat(graph.inputs().size())},
                {"$OUTPUT_COUNT", absl::StrCat(graph.outputs().size())},
                {"$PORTS", ports},
                {"$MORE", more_declarations},
                {"$RESET", graph.states().empty() ? kResetOfNoState : kResetOfState}});
}

}  // namespace regraft::backends::c
