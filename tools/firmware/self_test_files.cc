#include "tools/firmware/self_test_files.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "backends/c/files/constants.h"
#include "backends/c/model/layer_reports.h"
#include "engine/base/text.h"
#include "engine/base/usage_error.h"
#include "engine/rules/setting_value.h"
#include "tools/firmware/board_log.h"
#include "tools/firmware/expectations.h"
#include "tools/firmware/npu_layers.h"
#include "tools/testing/samples.h"

namespace regraft::firmware {
namespace {

using backends::WrappedList;

constexpr const char* kHeader = R"(// The self-test of the model $name.

#ifndef $NAME_SELF_TEST_H_
#define $NAME_SELF_TEST_H_

#include "$name.h"

#ifdef __cplusplus
extern "C" {
#endif

// Runs the model on stored inputs, and returns 0 if its results are right. It prints each layer's
// time and result through `put`, which takes a character as putchar() does. `regraft profile --log`
// reads that text. It overwrites the arena, and leaves the model reset.
//
// It times the layers with the processor's own counter, which on a microcontroller needs privilege.
int $name_self_test(void *arena, int (*put)(int));

// The same with a counter of yours, which counts up and may wrap round at 2^32. Its `unit` is
// "cycles", "nanoseconds", "microseconds" or "ticks".
int $name_self_test_timed(void *arena, int (*put)(int), uint32_t (*counter)(void), const char *unit);

#ifdef __cplusplus
}
#endif

#endif  // $NAME_SELF_TEST_H_
)";

constexpr const char* kSource =
    R"(// The self-test of the model $name: its inputs, and what regraft's interpreter makes of them.

#include "$name.self_test.h"

#include <stddef.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The self-test is for a little-endian processor."
#endif

$SECTION
$REPORTERint $RUN(void *arena, $PARAMETER);

#define RG_TITLE "$name, build $BUILD"
#define RG_RUN $RUN
#define RG_RESET $name_reset
#define RG_ARENA_BYTES $NAME_ARENA_BYTES
#define RG_ARENA_ALIGNMENT $NAME_ARENA_ALIGNMENT
#define RG_STEPS $STEPS
#define RG_LAYERS $LAYERS

// A layer that depends on floats may round in another way, and so cannot fail the test by itself.
enum rg_check { RG_UNCHECKED, RG_MAY_ROUND, RG_EXACT };

static const struct {
  const char *name;
  enum rg_check check;
} rg_layers[RG_LAYERS] = {
$LAYER_TABLE};

static const uint32_t rg_checksums[RG_STEPS][RG_LAYERS] = {
$CHECKSUMS};
$CONSTANTS
$NPU_TABLES#include "$name.self_test_runner.h"

// The first of these that suits the processor defines RG_COUNTER.
$COUNTERS#ifndef RG_COUNTER
#define RG_COUNTER {"ticks", NULL, NULL, NULL}
#endif

static void rg_fill_inputs(void *arena, uint32_t step) {
$INPUTS}

static void rg_check_outputs(const void *arena, uint32_t step) {
$OUTPUTS}

int $name_self_test(void *arena, int (*put)(int)) {
  const struct rg_counter own = RG_COUNTER;
  return rg_self_test(arena, put, &own);
}

int $name_self_test_timed(void *arena, int (*put)(int), uint32_t (*counter)(void), const char *unit) {
  const struct rg_counter yours = {unit, counter, NULL, NULL};
  return rg_self_test(arena, put, &yours);
}
)";

const char* KindOf(ir::DType dtype) {
  if (dtype.is_float()) return "RG_FLOAT";
  if (dtype.is_bool()) return "RG_BOOL";
  return dtype.is_signed() ? "RG_SIGNED" : "RG_UNSIGNED";
}

// The least that each element may be if `tolerance` is negative, and otherwise the greatest.
ir::Tensor BoundOf(const ir::Tensor& want, double tolerance) {
  const ir::DType dtype = want.dtype();
  const double shift = dtype.is_float() ? tolerance * testing::Peak(want) : std::trunc(tolerance);
  if (shift == 0) return want;
  std::string bytes = want.bytes();
  for (int64_t k = 0; k < want.size(); ++k) {
    ir::Scalar element = want.At(k);
    if (dtype.is_float()) {
      element.real += shift;
    } else if (const int64_t end = shift < 0 ? dtype.Lowest() : dtype.Highest();
               std::abs(shift) >= std::abs(static_cast<double>(end) - want.NumberAt(k))) {
      element.integer = end;
    } else {
      element.integer += static_cast<int64_t>(shift);
    }
    ir::StoreElement(dtype, bytes.data(), k, element);
  }
  return {want.type(), std::move(bytes)};
}

// The statements that handle the inputs and the outputs, and the arrays that they read.
class Ports {
 public:
  Ports(std::string name, const rules::Target& processor)
      : name_(std::move(name)), constants_(processor) {}

  std::string Inputs(const backends::Steps& steps) {
    std::string text;
    for (size_t k = 0; k < steps[0].size(); ++k) {
      if (steps[0][k].size() == 0) continue;
      std::vector<std::string> arrays;
      for (const auto& inputs : steps) arrays.push_back(Bytes("given", inputs[k]));
      const std::string table = absl::StrCat("rg_input_", k);
      const std::string port = absl::StrCat(name_, "_input_", k);
      absl::StrAppend(
          &text, WrappedList("static const uint8_t *const " + table + "[] = {", arrays, "};", "  "),
          "  memcpy(", port, "(arena), ", table, "[step], ", absl::AsciiStrToUpper(port),
          "_BYTES);\n");
    }
    return text.empty() ? kUnused : text;
  }

  std::string Outputs(const backends::Steps& steps, double tolerance) {
    std::string text;
    for (size_t k = 0; k < steps[0].size(); ++k) {
      const std::string table = absl::StrCat("rg_output_", k);
      const std::string port = absl::StrCat(name_, "_output_", k);
      absl::StrAppend(&text, "  static const struct rg_expected ", table, "[] = {\n");
      for (const auto& outputs : steps) text += Expected(outputs[k], tolerance);
      absl::StrAppend(&text, "  };\n  rg_check_output(", k, ", step, arena, ", port, "(arena), ",
                      port, "_dim, &", table, "[step]);\n");
    }
    return text.empty() ? kUnused : text;
  }

  const backends::c::Constants& constants() const { return constants_; }

 private:
  static constexpr const char* kUnused = "  (void)arena;\n  (void)step;\n";

  std::string Array(const char* hint, const ir::Tensor& tensor) {
    return tensor.size() == 0 ? "NULL" : constants_.Add(hint, tensor, nullptr, identifiers_);
  }

  std::string Bytes(const char* hint, const ir::Tensor& tensor) {
    const std::string& bytes = tensor.bytes();
    return Array(hint, {ir::TensorType::Fixed(ir::kUInt8, {std::ssize(bytes)}), bytes});
  }

  std::string Expected(const ir::Tensor& want, double tolerance) {
    const std::vector<int64_t> sizes = want.type().Sizes();
    const auto shape =
        ir::Tensor::FromIntegers(ir::TensorType::Fixed(ir::kInt32, {std::ssize(sizes)}), sizes);
    return WrappedList(
        "{",
        {KindOf(want.dtype()), absl::StrCat(want.dtype().bytes()), absl::StrCat(sizes.size()),
         Array("shape", shape), Bytes("expected", BoundOf(want, -tolerance)),
         Bytes("expected", BoundOf(want, tolerance))},
        "},", "      ");
  }

  const std::string name_;
  backends::c::Constants constants_;
  backends::Identifiers identifiers_;
};

std::string LayerTable(const backends::Compilation& compilation, const Expectations& expected) {
  constexpr std::array kChecks = {"RG_UNCHECKED", "RG_MAY_ROUND", "RG_EXACT"};
  std::string text;
  for (size_t k = 0; k < compilation.reported_layers.size(); ++k) {
    const std::string name = NameInLog(compilation.reported_layers[k].nodes);
    absl::StrAppend(&text, "    {", backends::StringLiteral(name), ", ",
                    kChecks.at(static_cast<size_t>(expected.checks[k])), "},\n");
  }
  return text + "    {\"the end of the run\", RG_UNCHECKED},\n";
}

std::string ChecksumTable(const Expectations& expected) {
  std::string text;
  for (const std::vector<uint32_t>& checksums : expected.checksums) {
    std::vector<std::string> items;
    items.reserve(checksums.size() + 1);
    for (size_t k = 0; k < checksums.size(); ++k) {
      items.push_back(expected.checks[k] != Check::kNone
                          ? absl::StrCat("0x", absl::Hex(checksums[k], absl::kZeroPad8))
                          : "0");
    }
    items.emplace_back("0");
    text += WrappedList("{", items, "},", "    ");
  }
  return text;
}

// Returns the lines that include them.
std::string AddCounters(const std::string& name, const rules::Target& processor, FileSet& files) {
  std::string lines;
  backends::Identifiers stems;
  for (const rules::SettingValue& counter : rules::SettingOf(processor, "counters").Items()) {
    const std::string stem = std::filesystem::path(counter.Path()).stem();
    const std::string file = absl::StrCat(name, ".", stems.New("counter_" + stem), ".h");
    files[file] = ReadFile(counter.Path());
    absl::StrAppend(&lines, "#include \"", file, "\"\n");
  }
  return lines;
}

}  // namespace

const rules::Target& ProcessorOf(const rules::Target& target, const std::string& option) {
  for (const rules::Target* each = &target; each != nullptr; each = each->fallback) {
    if (each->backend == "c") return *each;
  }
  throw UsageError(absl::StrCat(option, " is for a target that writes C, such as cortex-m4, and ",
                                target.name, " writes none."));
}

void AddSelfTest(const compiler::Compiler& compiler, const ir::Graph& model,
                 const backends::Steps& steps, double tolerance,
                 backends::Compilation& compilation) {
  const std::string& name = compiler.request().settings.name;
  const rules::Target& processor = ProcessorOf(compiler.target(), "--self-test");
  const NpuLayers npu_layers(compiler, compilation);
  const Expectations expected =
      Expect(compiler, model, compilation, steps, tolerance, npu_layers.Needs());
  Ports ports(name, processor);
  const std::string inputs = ports.Inputs(steps);
  const std::string outputs = ports.Outputs(expected.outputs, tolerance);
  std::string constants;
  ports.constants().AppendDefinitions(constants);

  compilation.notes.push_back(absl::StrCat(
      "The self-test runs ", Counted(std::ssize(steps), "step"), ", and checks the outputs and ",
      std::ssize(expected.checks) - std::ranges::count(expected.checks, Check::kNone), " of ",
      Counted(std::ssize(expected.checks), "layer"), ". Its inputs and outputs take ",
      Counted(ports.constants().Bytes(), "byte"), "."));
  FileSet& files = compilation.files;
  std::vector<std::pair<std::string, std::string>> blanks = {
      {"$name", name},
      {"$NAME", absl::AsciiStrToUpper(name)},
      {"$SECTION", backends::c::ConstantSectionMacro(name)},
      {"$REPORTER", backends::c::kReporterType},
      {"$PARAMETER", backends::c::kReportParameter},
      {"$RUN", name + backends::c::kReportingSuffix},
      {"$BUILD", BuildId(compiler, compilation)},
      {"$STEPS", absl::StrCat(steps.size())},
      {"$LAYERS", absl::StrCat(compilation.reported_layers.size() + 1)},
      {"$LAYER_TABLE", LayerTable(compilation, expected)},
      {"$CHECKSUMS", ChecksumTable(expected)},
      {"$CONSTANTS", std::move(constants)},
      {"$COUNTERS", AddCounters(name, processor, files)},
      {"$NPU_TABLES", npu_layers.AddTables(name, expected, compilation)},
      {"$INPUTS", inputs},
      {"$OUTPUTS", outputs}};
  files[name + ".self_test.h"] = absl::StrReplaceAll(kHeader, blanks);
  files[name + ".self_test.c"] = absl::StrReplaceAll(kSource, blanks);
  files[name + ".self_test_runner.h"] = ReadFile(ResourcePath("harness") + "/self_test.h");
  compilation.notes.insert(compilation.notes.end(), expected.notes.begin(), expected.notes.end());
}

}  // namespace regraft::firmware
