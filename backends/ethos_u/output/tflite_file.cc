#include "backends/ethos_u/output/tflite_file.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "backends/ethos_u/compiler/encoder.h"
#include "backends/ethos_u/tflite/export.h"

namespace regraft::backends::ethos_u {
namespace {

// A FlexBuffer that holds the integer 1.
constexpr const char* kOperatorOptions = "\x01\x04\x01";
constexpr int64_t kLeastScratchBytes = 16;

TfliteExport RequestFor(const Job& job, const Image& image) {
  const Program& program = image.program;
  TfliteExport request{program.graph,        job.tflite, program.plan.tensors,
                       program.plan.outputs, "ethos-u",  kOperatorOptions};
  request.has_local_places = program.has_io_regions();
  const auto add = [&](TfliteExport::Block block) {
    request.blocks.push_back(std::move(block));
    return request.blocks.size() - 1;
  };
  const size_t constants = add({"npu_constants", program.constants});
  const size_t arena =
      add({"npu_scratch", "", std::max(program.scratch_bytes(), kLeastScratchBytes)});
  // The operator always takes a third region, which the driver swaps for the board's fast memory.
  // It refuses one that is larger than that memory, even if no command uses it.
  const size_t fast =
      add({"npu_scratch_fast", "", std::max(program.fast_bytes, kLeastScratchBytes)});
  for (const auto& [node, payload] : image.payloads) {
    const size_t commands =
        add({absl::StrCat("npu_commands_", request.leading_inputs.size()), payload});
    request.leading_inputs[node] = {commands, constants, arena, fast};
  }
  const size_t idle = add({"npu_no_commands", image.PayloadFor(Encode({}, program.chip))});
  request.idle_inputs = {idle, constants, arena, fast};
  return request;
}

// The file has the model's own operators in place of the processor's nodes.
std::set<std::string> RulesOfProcessorNodes(const Job& job) {
  std::set<std::string> rules;
  for (const ir::Node* node : job.graph.Nodes()) {
    if (node->placement->target == job.target.name) continue;
    for (const std::string& rule : node->origin.Rules()) rules.insert(rule);
  }
  return rules;
}

void DescribeNeeds(const std::string& name, const Program& program,
                   const std::vector<std::string>& operators, Compilation& compilation) {
  if (program.has_io_regions()) return compilation.notes.push_back(ScratchNote(name, program));
  // The interpreter finds room for the fast memory too, over the arena's own bytes.
  const int64_t bytes = std::max(program.plan.arena_bytes, program.fast_bytes);
  compilation.figures["tflite_arena_bytes"] = bytes;
  compilation.notes.push_back(absl::StrCat(
      name, " needs a tensor arena of ", bytes, " bytes, plus the interpreter's own",
      program.fast_bytes == 0 ? "" : absl::StrCat(", and ", program.fast_bytes, " of fast memory"),
      "."));
  if (operators.empty()) return;
  compilation.notes.push_back(
      absl::StrCat(name, " needs TensorFlow Lite Micro's ", absl::StrJoin(operators, ", "), "."));
}

}  // namespace

std::string ScratchNote(const std::string& name, const Program& program) {
  return absl::StrCat(
      name, " needs ", program.scratch_bytes(), " bytes of scratch memory",
      program.fast_bytes == 0 ? "" : absl::StrCat(", and ", program.fast_bytes, " of fast memory"),
      program.has_io_regions() ? ", besides its inputs and outputs." : ".");
}

void AddTfliteFile(const Job& job, const Image& image, Compilation& compilation) {
  const std::string name = job.settings.name + ".tflite";
  try {
    ExportedTflite file = ExportTflite(RequestFor(job, image));
    compilation.files[name] = std::move(file.contents);
    DescribeNeeds(name, image.program, file.kept_operators, compilation);
  } catch (const Error& error) {
    compilation.notes.push_back(absl::StrCat("There is C but no ", name,
                                             ", so do not use one from an earlier run. ",
                                             error.diagnostic().message));
    if (job.tflite != nullptr) compilation.missing_file = {name, RulesOfProcessorNodes(job)};
  }
}

}  // namespace regraft::backends::ethos_u
