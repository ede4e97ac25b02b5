#include "backends/ethos_u/output/tflite_file.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/formats/tflite_export.h"

namespace regraft::backends::ethos_u {
namespace {

// A FlexBuffer that holds the integer 1.
constexpr const char* kOperatorOptions = "\x01\x04\x01";

formats::TfliteExport RequestFor(const Job& job, const Image& image) {
  const Program& program = image.program;
  formats::TfliteExport request{program.graph, job.tflite, program.plan.tensors, "ethos-u",
                                kOperatorOptions};
  const auto add = [&](formats::TfliteExport::Block block) {
    request.blocks.push_back(std::move(block));
    return request.blocks.size() - 1;
  };
  const size_t constants = add({"npu_constants", program.constants});
  const size_t arena = add({"npu_scratch", "", program.plan.arena_bytes});
  // The operator always takes a third region, which the driver swaps for the board's fast memory.
  const size_t fast =
      program.fast_bytes == 0 ? arena : add({"npu_scratch_fast", "", program.fast_bytes});
  for (const auto& [node, payload] : image.payloads) {
    const size_t commands =
        add({absl::StrCat("npu_commands_", request.leading_inputs.size()), payload});
    request.leading_inputs[node] = {commands, constants, arena, fast};
  }
  return request;
}

}  // namespace

void AddTfliteFile(const Job& job, const Image& image, Compilation& compilation) {
  const std::string name = job.settings.name + ".tflite";
  try {
    formats::ExportedTflite file = formats::ExportTflite(RequestFor(job, image));
    compilation.files[name] = std::move(file.contents);
    if (file.kept_operators.empty()) return;
    compilation.notes.push_back(absl::StrCat(name, " needs TensorFlow Lite Micro's ",
                                             absl::StrJoin(file.kept_operators, ", "), "."));
  } catch (const Error& error) {
    compilation.notes.push_back(absl::StrCat("There is C but no ", name,
                                             ", so do not use one from an earlier run. ",
                                             error.diagnostic().message));
  }
}

}  // namespace regraft::backends::ethos_u
