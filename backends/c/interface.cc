#include "backends/c/interface.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace regraft::backends::c {
namespace {

constexpr const char* kHeaderStart = R"(//
// Give the model an arena of $NAME_ARENA_BYTES, aligned to 64 bytes. Fill the inputs, call
// $name_run() and read the outputs. There is no other state, so separate arenas can run at once.

#ifndef $NAME_H_
#define $NAME_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// All working memory, inputs and outputs included.
#define $NAME_ARENA_BYTES $BYTES
)";

constexpr const char* kInputDeclaration = R"(#define $NAME_INPUT_$K_BYTES $BYTES
$TYPE *$name_input_$K(void *arena);
)";

constexpr const char* kOutputDeclaration = R"(#define $NAME_OUTPUT_$K_BYTES $BYTES
const $TYPE *$name_output_$K(const void *arena);
// Its size along an axis in the last run, or -1 if it has no such axis.
int $name_output_$K_dim(const void *arena, int axis);
)";

constexpr const char* kHeaderEnd = R"(
// Returns 0 on success, 1 if the data breaks a requirement, as an index out of range does, and 2 if
// an accelerator's driver fails. It may overwrite the inputs.
int $name_run(void *arena);

$BODY
void $name_reset(void *arena);

#ifdef __cplusplus
}
#endif

#endif  // $NAME_H_
)";

constexpr const char* kRunDefinition = R"(
static inline const void *rg_const_at(const void *arena, size_t offset) {
  return (const unsigned char *)arena + offset;
}

int $name_run(void *arena) {
$BODY  return 0;
}
)";

constexpr const char* kResetDefinition = R"(
void $name_reset(void *arena) {
$BODY}
)";

constexpr const char* kInputDefinition = R"(
$TYPE *$name_input_$K(void *arena) { return rg_at(arena, $OFFSET); }
)";

constexpr const char* kOutputDefinition = R"(
const $TYPE *$name_output_$K(const void *arena) { return rg_const_at(arena, $OFFSET); }

int $name_output_$K_dim(const void *arena, int axis) {
$BODY}
)";

std::string Fill(const char* form, const std::string& name, size_t k, const ir::TensorType& type,
                 int64_t number, const std::string& body = "") {
  return absl::StrReplaceAll(form, {{"$name", name},
                                    {"$NAME", absl::AsciiStrToUpper(name)},
                                    {"$K", absl::StrCat(k)},
                                    {"$TYPE", TypeName(type.dtype)},
                                    {"$BYTES", absl::StrCat(number)},
                                    {"$OFFSET", absl::StrCat(number)},
                                    {"$BODY", body}});
}

std::string Describe(const char* kind, size_t k, const ir::Port& port) {
  return "\n" + Comment(absl::StrCat(kind, " ", k, " is ", Quoted(port.name), ": ",
                                     port.value->type.ToString()));
}

std::string DimBody(const ir::Value& value, const MemoryPlan& plan) {
  const std::vector<ir::Dim>& shape = value.type.shape;
  if (shape.empty()) return "  (void)arena;\n  (void)axis;\n  return -1;\n";
  const std::string sizes =
      value.type.is_fixed()
          ? absl::StrCat("  static const int32_t shape[] = {",
                         Join(shape, ", ", [](const ir::Dim& dim) { return dim.ToString(); }),
                         "};\n  (void)arena;\n")
          : absl::StrCat("  const int32_t *shape = rg_const_at(arena, ", plan.sizes.at(&value),
                         ");\n");
  return absl::StrCat(sizes, "  return axis >= 0 && axis < ", shape.size(),
                      " ? (int)shape[axis] : -1;\n");
}

std::string Copy(int64_t offset, const std::string& source, const ir::TensorType& type) {
  return absl::StrCat("  memcpy(rg_at(arena, ", offset, "), ", source, ", ", type.ByteCount(),
                      ");\n");
}

std::string ResetBody(const ir::Graph& graph, const MemoryPlan& plan, SourceFile& file) {
  std::string body;
  for (const ir::State& state : graph.states()) {
    const std::string& bytes = state.initial.bytes();
    const int64_t offset = plan.tensors.at(state.current);
    body += bytes.find_first_not_of(bytes[0]) == std::string::npos
                ? absl::StrCat("  memset(rg_at(arena, ", offset, "), ", bytes[0] & 255, ", ",
                               bytes.size(), ");\n")
                : Copy(offset, file.Constant("initial_state", state.initial), state.initial.type());
  }
  return body.empty() ? "  (void)arena;\n" : body;
}

// Copies to an output that cannot live where its value does.
std::string OutputCopy(const ir::Value& value, int64_t offset, const MemoryPlan& plan,
                       SourceFile& file) {
  if (value.type.ByteCount() == 0 || (!value.constant && plan.tensors.at(&value) == offset))
    return "";
  const std::string source = value.constant
                                 ? file.Constant("constant_output", *value.constant)
                                 : absl::StrCat("rg_at(arena, ", plan.tensors.at(&value), ")");
  return Copy(offset, source, value.type);
}

}  // namespace

void CheckModelName(const std::string& name) {
  const auto is_word = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  const auto hides = [&](const char* header) { return absl::AsciiStrToLower(name) == header; };
  if (name.empty() || !absl::ascii_isalpha(name[0]) || !std::ranges::all_of(name, is_word) ||
      std::ranges::any_of(std::array{"math", "stddef", "stdint", "string"}, hides)) {
    throw Error(
        absl::StrCat(Quoted(name), " cannot name C files and functions. Pass a --name that ",
                     "starts with a letter, has only letters, digits and `_`, and is not a ",
                     "standard header's."));
  }
}

void ReserveInterface(const std::string& name, const ir::Graph& graph, Identifiers& identifiers) {
  identifiers.Reserve(name + "_run");
  identifiers.Reserve(name + "_reset");
  for (size_t k = 0; k < graph.inputs().size(); ++k)
    identifiers.Reserve(absl::StrCat(name, "_input_", k));
  for (size_t k = 0; k < graph.outputs().size(); ++k) {
    identifiers.Reserve(absl::StrCat(name, "_output_", k));
    identifiers.Reserve(absl::StrCat(name, "_output_", k, "_dim"));
  }
}

std::string PrintHeader(const std::string& name, const ir::Graph& graph, const MemoryPlan& plan) {
  std::string text = Fill(kHeaderStart, name, 0, {}, plan.arena_bytes);
  for (size_t k = 0; k < graph.inputs().size(); ++k) {
    const ir::TensorType& type = graph.inputs()[k].value->type;
    absl::StrAppend(&text, Describe("Input", k, graph.inputs()[k]),
                    Fill(kInputDeclaration, name, k, type, type.ByteCount()));
  }
  for (size_t k = 0; k < graph.outputs().size(); ++k) {
    const ir::TensorType& type = graph.outputs()[k].value->type;
    absl::StrAppend(&text, Describe("Output", k, graph.outputs()[k]),
                    Fill(kOutputDeclaration, name, k, type, type.ByteCount()));
  }
  return text +
         Fill(kHeaderEnd, name, 0, {}, 0,
              graph.states().empty()
                  ? "// Clears the state of a stateful model. This one has none, and needs no call."
                  : "// Clears the state that this model keeps in the arena. Call it before the "
                    "first run.");
}

void PrintInterface(const std::string& name, const ir::Graph& graph, const MemoryPlan& plan,
                    const std::string& calls, SourceFile& file) {
  std::string body = calls;
  for (size_t k = 0; k < graph.outputs().size(); ++k) {
    body += OutputCopy(*graph.outputs()[k].value, plan.outputs[k], plan, file);
  }
  for (size_t k = 0; k < graph.states().size(); ++k) {
    body += OutputCopy(*graph.states()[k].next, plan.next_states[k], plan, file);
  }
  for (size_t k = 0; k < graph.states().size(); ++k) {
    const ir::Value* state = graph.states()[k].current;
    body += Copy(plan.tensors.at(state), absl::StrCat("rg_at(arena, ", plan.next_states[k], ")"),
                 state->type);
  }
  // The arena and rg_at() count as used, even in a model that computes nothing.
  if (!absl::StrContains(body, "  rg_at(") && !absl::StrContains(body, "(rg_at(") &&
      !absl::StrContains(body, "  if (chain"))
    body += "  (void)rg_at(arena, 0);\n";
  file.Append(Fill(kRunDefinition, name, 0, {}, 0, body));
  file.Append(Fill(kResetDefinition, name, 0, {}, 0, ResetBody(graph, plan, file)));
  for (size_t k = 0; k < graph.inputs().size(); ++k) {
    const ir::Value* value = graph.inputs()[k].value;
    file.Append(Fill(kInputDefinition, name, k, value->type, plan.tensors.at(value)));
  }
  for (size_t k = 0; k < graph.outputs().size(); ++k) {
    const ir::Value& value = *graph.outputs()[k].value;
    file.Append(
        Fill(kOutputDefinition, name, k, value.type, plan.outputs[k], DimBody(value, plan)));
  }
}

}  // namespace regraft::backends::c
