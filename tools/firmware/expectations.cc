#include "tools/firmware/expectations.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/ir/control_flow.h"
#include "engine/semantics/execution.h"
#include "tools/compiler/report.h"
#include "tools/verify/layers.h"
#include "tools/verify/rewrites.h"

namespace regraft::firmware {
namespace {

using backends::ReportedLayer;

bool MayRound(const rules::Library& library, const ir::Node& node) {
  if (node.joins) return false;
  if (node.kernel && verify::ToleranceOf(library, node.kernel->rule) >= 1) return true;
  const rules::Operator& op = rules::OperatorOf(node);
  const auto is_float = [](const ir::Value* value) { return value->type.dtype.is_float(); };
  return std::ranges::any_of(node.outputs, is_float) && !op.view && !op.HasTag("movement");
}

// Those that depend on arithmetic which a compiler or a kernel may round in another way.
Values InexactValues(const rules::Library& library, const ir::Graph& graph) {
  Values inexact;
  const auto is_inexact = [&](const ir::Value* value) { return inexact.contains(value); };
  const std::vector<const ir::Node*> nodes = graph.Nodes();
  // A state carries that on to the next run, and a loop to all of its results.
  for (size_t known = SIZE_MAX; std::exchange(known, inexact.size()) != inexact.size();) {
    std::unordered_set<const ir::Control*> inexact_loops;
    for (const ir::Node* node : nodes) {
      const bool is_reached = std::ranges::any_of(node->inputs, is_inexact) ||
                              (ir::EndsLoop(*node) && inexact_loops.contains(node->joins.get()));
      if (!is_reached && !MayRound(library, *node)) continue;
      inexact.insert(node->outputs.begin(), node->outputs.end());
      inexact_loops.insert(ir::LoopAround(node->region));
    }
    for (const ir::State& state : graph.states()) {
      if (is_inexact(state.next)) inexact.insert(state.current);
    }
  }
  return inexact;
}

// Adds each value to its layer's checksum, in the parts in which the code reports it.
semantics::ValueObserver ChecksumObserver(const std::vector<ReportedLayer>& layers,
                                          std::vector<uint32_t>& checksums) {
  std::unordered_map<const ir::Value*, size_t> numbers;
  for (size_t k = 0; k < layers.size(); ++k) {
    for (const ReportedLayer::Part& part : layers[k].parts) numbers[part.value] = k;
  }
  checksums.assign(layers.size(), kEmptyChecksum);
  // The interpreter may come to a layer's values in another order than the code reports them.
  return [&layers, &checksums, numbers, seen = verify::Trace()](const ir::Value& value,
                                                                const ir::Tensor& tensor) mutable {
    if (!numbers.contains(&value)) return;
    seen.insert_or_assign(&value, tensor);
    const std::vector<ReportedLayer::Part>& parts = layers[numbers.at(&value)].parts;
    const auto is_seen = [&](const ReportedLayer::Part& part) { return seen.contains(part.value); };
    if (!std::ranges::all_of(parts, is_seen)) return;
    for (const ReportedLayer::Part& part : parts) {
      const std::string_view bytes = seen.at(part.value).bytes();
      for (int64_t run = 0; run < part.runs; ++run)
        AddToChecksum(bytes.substr(part.start + run * part.stride, part.bytes),
                      checksums[numbers.at(&value)]);
    }
    for (const ReportedLayer::Part& part : parts) seen.erase(part.value);
  };
}

// The inputs and the states of a step, which no node computes.
Known GivenValues(const ir::Graph& graph, const std::vector<ir::Tensor>& inputs,
                  const Known* before) {
  Known known;
  for (size_t k = 0; k < inputs.size(); ++k) known.emplace(graph.inputs()[k].value, inputs[k]);
  for (const ir::State& state : graph.states()) {
    known.emplace(state.current, before == nullptr      ? state.initial
                                 : state.next->constant ? *state.next->constant
                                                        : before->at(state.next));
  }
  return known;
}

}  // namespace

void AddToChecksum(std::string_view bytes, uint32_t& checksum) {
  for (const char byte : bytes) checksum = (checksum ^ static_cast<uint8_t>(byte)) * 16777619U;
}

Expectations Expect(const compiler::Compiler& compiler, const ir::Graph& model,
                    const backends::Compilation& compilation, const backends::Steps& steps,
                    double tolerance, Values wanted) {
  const ir::Graph& lowered = compiler.graph();
  const std::vector<ReportedLayer>& layers = compilation.reported_layers;
  Expectations expected{.outputs = semantics::ExecuteSteps(model, steps)};
  expected.checksums.resize(steps.size());
  expected.values.resize(steps.size());
  for (const ir::State& state : lowered.states()) wanted.insert(state.next);
  const backends::Steps rewritten = semantics::ExecuteSteps(lowered, steps, [&](size_t step) {
    Known& known = expected.values[step];
    known = GivenValues(lowered, steps[step], step == 0 ? nullptr : &expected.values[step - 1]);
    return [&wanted, &known, add = ChecksumObserver(layers, expected.checksums[step])](
               const ir::Value& value, const ir::Tensor& tensor) {
      if (wanted.contains(&value)) known.insert_or_assign(&value, tensor);
      add(value, tensor);
    };
  });
  for (size_t step = 0; step < steps.size(); ++step) {
    const std::optional<std::string> mismatch =
        verify::OutputMismatch(model, rewritten[step], expected.outputs[step], tolerance);
    if (!mismatch) continue;
    expected.notes.push_back(absl::StrCat(
        "On the self-test's inputs, the rewritten model differs from the reference: ", *mismatch,
        " The test expects the rewritten model's outputs. `regraft verify` names the rules."));
    expected.outputs = rewritten;
    break;
  }

  const Values inexact = InexactValues(compiler.library(), lowered);
  const auto is_inexact = [&](const ReportedLayer::Part& part) {
    return inexact.contains(part.value);
  };
  for (const ReportedLayer& layer : layers) {
    expected.checks.push_back(layer.parts.empty()                            ? Check::kNone
                              : std::ranges::any_of(layer.parts, is_inexact) ? Check::kMayRound
                                                                             : Check::kExact);
  }
  for (const ir::Port& output : lowered.outputs()) {
    if (output.value->type.dtype.is_float() || !inexact.contains(output.value) || tolerance >= 1)
      continue;
    expected.notes.push_back(absl::StrCat(
        "The self-test wants the output ", Quoted(output.name),
        " to be exact, but it comes from floats, which a right build may round in another way."));
  }
  return expected;
}

std::string BuildId(const compiler::Compiler& compiler, const backends::Compilation& compilation) {
  uint32_t id = kEmptyChecksum;
  AddToChecksum(ReadFile(compiler.request().model), id);
  AddToChecksum(absl::StrCat(compilation.figures.at("ram_bytes"), " ",
                             compilation.figures.at("constant_bytes")),
                id);
  for (const ReportedLayer& layer : compilation.reported_layers) {
    for (const ir::Node* node : layer.nodes) {
      AddToChecksum(absl::StrCat(node->name, " ", node->placement->target, " ",
                                 compiler::KernelOf(*node, compilation), " ", layer.parts.size()),
                    id);
    }
  }
  return absl::StrCat(absl::Hex(id, absl::kZeroPad8));
}

}  // namespace regraft::firmware
