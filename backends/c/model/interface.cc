#include "backends/c/model/interface.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "backends/c/model/layer_reports.h"
#include "backends/c/nodes/addresses.h"
#include "backends/printing/library_names.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace regraft::backends::c {
namespace {

constexpr const char* kConstAt = R"(
static inline const void *rg_const_at(const void *arena, size_t offset) {
  return (const unsigned char *)arena + offset;
}
)";

constexpr const char* kMove = R"(
// Does what memmove does, which in a microcontroller's library often goes byte by byte.
static inline void rg_move(unsigned char *to, const unsigned char *from, size_t bytes) {
  const size_t rest = to < from ? bytes - bytes % 16 : 0;
  const int step = to < from ? 16 : -16;
  size_t at = to < from ? 0 : bytes - 16;
  for (size_t blocks = bytes / 16; blocks > 0; --blocks, at += (size_t)step) {
    uint32_t a, b, c, d;
    memcpy(&a, from + at, 4);
    memcpy(&b, from + at + 4, 4);
    memcpy(&c, from + at + 8, 4);
    memcpy(&d, from + at + 12, 4);
    memcpy(to + at, &a, 4);
    memcpy(to + at + 4, &b, 4);
    memcpy(to + at + 8, &c, 4);
    memcpy(to + at + 12, &d, 4);
  }
  if (bytes % 16 != 0) memmove(to + rest, from + rest, bytes % 16);
}
)";

constexpr const char* kDelayLines = R"(
// A delay line slides through a larger buffer. The arena has how far it has come at `position`.
static inline int32_t rg_slid(void *arena, size_t position) {
  return *(int32_t *)rg_at(arena, position);
}

// Slides a line on by one frame. When it has used up its slack, it goes back to `start`.
static inline void rg_advance(void *arena, size_t position, int32_t frame, int32_t slack,
                              int32_t start, size_t bytes) {
  int32_t slid = rg_slid(arena, position) + frame;
  if (frame > 0 ? slid > slack : slid < -slack) {
    rg_move(rg_at(arena, start), rg_at(arena, start + slid), bytes);
    slid = 0;
  }
  *(int32_t *)rg_at(arena, position) = slid;
}
)";

constexpr const char* kRun = R"(
REGRAFT_CODE int $0_run(void *arena) {
$1  return 0;
}
)";

constexpr const char* kReportingRun = R"(
int $0$2(void *arena, $3);
REGRAFT_CODE int $0$2(void *arena, $3) {
  (void)$4;
$1  return 0;
}

REGRAFT_CODE int $0_run(void *arena) { return $0$2(arena, NULL); }
)";

constexpr const char* kReset = R"(
REGRAFT_CODE void $0_reset(void *arena) {
$1}
)";

// These take the element type, the function's name and the offset in the arena.
constexpr const char* kInput = R"(
REGRAFT_CODE $0 *$1(void *arena) { return rg_at(arena, $2); }
)";

constexpr const char* kOutput = R"(
REGRAFT_CODE const $0 *$1(const void *arena) { return rg_const_at(arena, $2); }

REGRAFT_CODE int $1_dim(const void *arena, int axis) {
$3}
)";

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

std::string CopyInto(int64_t offset, const std::string& source, const ir::TensorType& type) {
  return absl::StrCat("  memcpy(rg_at(arena, ", offset, "), ", source, ", ", type.ByteCount(),
                      ");\n");
}

std::string ResetBody(const ir::Graph& graph, const MemoryPlan& plan, SourceFile& file) {
  std::string body;
  for (const ir::State& state : graph.states()) {
    body += file.Fill(plan.tensors.at(state.current), "initial_state", state.initial);
    if (const auto slide = plan.slides.find(state.current); slide != plan.slides.end())
      absl::StrAppend(&body, "  *(int32_t *)rg_at(arena, ", slide->second.position, ") = 0;\n");
  }
  return body.empty() ? "  (void)arena;\n" : body;
}

// Copies to an output that cannot live where its value does.
std::string OutputCopy(const ir::Value& value, int64_t offset, const MemoryPlan& plan,
                       SourceFile& file) {
  if (value.type.ByteCount() == 0 || (!value.constant && plan.tensors.at(&value) == offset))
    return "";
  const std::string source =
      value.constant ? file.Constant("constant_output", *value.constant) : AddressOf(plan, value);
  return CopyInto(offset, source, value.type);
}

// Makes a state its next value, which is at the offset `next`.
std::string StateUpdate(const ir::Value& state, int64_t next, const MemoryPlan& plan,
                        SourceFile& file) {
  const int64_t start = plan.tensors.at(&state);
  const int64_t bytes = state.type.ByteCount();
  if (next == start) return "";
  if (std::abs(next - start) < bytes || plan.slides.contains(&state)) file.AddHelper(kMove);
  if (const auto slide = plan.slides.find(&state); slide != plan.slides.end()) {
    file.AddHelper(kDelayLines);
    const auto [position, advance, slack] = slide->second;
    return absl::Substitute("  rg_advance(arena, $0, $1, $2, $3, $4);\n", position, advance, slack,
                            start, bytes);
  }
  return absl::Substitute("  $0(rg_at(arena, $1), rg_at(arena, $2), $3);\n",
                          std::abs(next - start) < bytes ? "rg_move" : "memcpy", start, next,
                          bytes);
}

std::string RunBody(const ir::Graph& graph, const MemoryPlan& plan, std::string calls,
                    SourceFile& file) {
  std::string body = std::move(calls);
  for (size_t k = 0; k < graph.outputs().size(); ++k)
    body += OutputCopy(*graph.outputs()[k].value, plan.outputs[k], plan, file);
  for (size_t k = 0; k < graph.states().size(); ++k)
    body += OutputCopy(*graph.states()[k].next, plan.next_states[k], plan, file);
  for (size_t k = 0; k < graph.states().size(); ++k)
    body += StateUpdate(*graph.states()[k].current, plan.next_states[k], plan, file);
  for (size_t k = 0; k < graph.outputs().size(); ++k) {
    if (plan.results[k] == plan.outputs[k]) continue;
    absl::StrAppend(&body, "  // Output ", k, " must not overlap the input of its size in part.\n",
                    "  memmove(rg_at(arena, ", plan.results[k], "), rg_at(arena, ", plan.outputs[k],
                    "), ", graph.outputs()[k].value->type.ByteCount(), ");\n");
  }
  // The arena and rg_at() count as used, even in a model that computes nothing.
  if (!absl::StrContains(body, "  rg_at(") && !absl::StrContains(body, "(rg_at(") &&
      !absl::StrContains(body, "  if (chain"))
    body += "  (void)rg_at(arena, 0);\n";
  return body;
}

}  // namespace

void CheckModelName(const std::string& name) {
  const auto is_word = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (name.empty() || !absl::ascii_isalpha(name[0]) || !std::ranges::all_of(name, is_word) ||
      IsLibraryPrefix(name)) {
    throw Error(
        absl::StrCat(Quoted(name), " cannot name C files and functions. Pass a --name that ",
                     "starts with a letter, has only letters, digits and `_`, and is not a ",
                     "library's or a standard header's."));
  }
}

void ReserveInterface(const std::string& name, const ir::Graph& graph, Identifiers& identifiers) {
  for (const char* suffix :
       {"_run", kReportingSuffix, "_reset", "_job", "_start", "_poll", "_wait"})
    identifiers.Reserve(name + suffix);
  for (size_t k = 0; k < graph.inputs().size(); ++k)
    identifiers.Reserve(absl::StrCat(name, "_input_", k));
  for (size_t k = 0; k < graph.outputs().size(); ++k) {
    identifiers.Reserve(absl::StrCat(name, "_output_", k));
    identifiers.Reserve(absl::StrCat(name, "_output_", k, "_dim"));
  }
}

void PrintInterface(const std::string& name, const ir::Graph& graph, const MemoryPlan& plan,
                    const std::string& calls, bool reports_layers, const Resumption* resumption,
                    SourceFile& file) {
  file.AddHelper(kConstAt);
  const std::string run = RunBody(graph, plan, calls, file);
  if (reports_layers) file.AddHelper(kReporterType);
  file.Append(resumption != nullptr ? resumption->Definitions(run, reports_layers)
              : reports_layers      ? absl::Substitute(kReportingRun, name, run, kReportingSuffix,
                                                       kReportParameter, kReportArgument)
                                    : absl::Substitute(kRun, name, run));
  file.Append(absl::Substitute(kReset, name, ResetBody(graph, plan, file)));
  for (size_t k = 0; k < graph.inputs().size(); ++k) {
    const ir::Value* value = graph.inputs()[k].value;
    file.Append(absl::Substitute(kInput, TypeName(value->type.dtype),
                                 absl::StrCat(name, "_input_", k), plan.tensors.at(value)));
  }
  for (size_t k = 0; k < graph.outputs().size(); ++k) {
    const ir::Value& value = *graph.outputs()[k].value;
    file.Append(absl::Substitute(kOutput, TypeName(value.type.dtype),
                                 absl::StrCat(name, "_output_", k), plan.results[k],
                                 DimBody(value, plan)));
  }
}

}  // namespace regraft::backends::c
