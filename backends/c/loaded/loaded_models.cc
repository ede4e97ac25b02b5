#include "backends/c/loaded/loaded_models.h"

#include <dlfcn.h>

#include <array>
#include <cstring>
#include <future>
#include <thread>

#include "absl/strings/str_cat.h"
#include "backends/c/fusion/fused_model.h"
#include "backends/c/model/build_guards.h"
#include "backends/c/model/interface.h"
#include "backends/c/model/run_body.h"
#include "backends/memory/limit.h"
#include "backends/toolchain/toolchain.h"

namespace regraft::backends::c {
namespace {

std::string PartName(size_t part) { return absl::StrCat("part", part); }
std::string ModelName(size_t job) { return absl::StrCat("model", job); }

// It is aligned as any target asks.
char* ArenaOfThread(int64_t bytes) {
  struct alignas(64) Line {
    std::array<char, 64> bytes;
  };
  thread_local std::vector<Line> lines;
  lines.resize(std::max<size_t>(lines.size(), bytes / sizeof(Line) + 1));
  return reinterpret_cast<char*>(lines.data());
}

}  // namespace

LoadedModels::LoadedModels(const std::vector<Job>& jobs)
    : models_(jobs.size()),
      libraries_(std::clamp<size_t>(std::thread::hardware_concurrency(), 1, jobs.size())) {
  const TemporaryFolder folder;
  std::vector<std::vector<ir::Tensor>> blanks;
  std::vector<std::future<void>> builds;
  for (size_t part = 0; part < libraries_.size(); ++part) {
    blanks.push_back(Write(jobs, part, folder));
    builds.push_back(std::async(std::launch::async, [&, part] {
      toolchain::BuildLibrary(jobs[0].target, PartName(part), folder.path());
    }));
  }
  for (size_t part = 0; part < libraries_.size(); ++part) {
    builds[part].get();
    void* library = dlopen((folder / PartName(part)).append(".so").c_str(), RTLD_NOW);
    if (library == nullptr) {
      throw Error(absl::StrCat("cannot load the compiled model: ", dlerror(),
                               ". Set TMPDIR to a folder from which programs may run."));
    }
    libraries_[part] = {library, dlclose};
    auto* const* arrays = static_cast<char**>(dlsym(library, Constants::kBlanksTable));
    for (const ir::Tensor& blank : blanks[part]) blank.bytes().copy(*arrays++, std::string::npos);
  }
  for (size_t job = 0; job < jobs.size(); ++job) {
    const auto find = [&]<typename Function>(const char* suffix, Function*& function) {
      void* library = libraries_[job % libraries_.size()].get();
      function = reinterpret_cast<Function*>(dlsym(library, (ModelName(job) + suffix).c_str()));
    };
    find("_reset", models_[job].reset);
    find("_run", models_[job].run);
  }
}

std::vector<ir::Tensor> LoadedModels::Write(const std::vector<Job>& jobs, size_t part,
                                            const TemporaryFolder& folder) {
  SourceFile file(PartName(part), jobs[0].target, jobs[0].library);
  for (size_t job = part; job < jobs.size(); job += libraries_.size()) {
    const FusedModel fused(jobs[job]);
    const ir::Graph& graph = fused.job().graph;
    const MemoryPlan& plan = fused.schedule().plan;
    CheckMemoryLimit(plan.arena_bytes, "RAM");
    ReserveInterface(ModelName(job), graph, file.identifiers());
    PrintInterface(ModelName(job), graph, plan,
                   PrintCalls(fused.schedule(), nullptr, nullptr, nullptr, file), false, nullptr,
                   file);

    Model& model = models_[job];
    model.arena_bytes = plan.arena_bytes;
    for (const ir::Port& input : graph.inputs())
      model.inputs.push_back(plan.tensors.at(input.value));
    for (size_t k = 0; k < graph.outputs().size(); ++k) {
      const ir::Value* value = graph.outputs()[k].value;
      model.outputs.push_back(
          {value->type, plan.results[k], value->type.is_fixed() ? 0 : plan.sizes.at(value)});
    }
  }
  std::vector<ir::Tensor> blanks = file.constants().LeaveBlank();
  FileSet files = file.Files("", PrintBuildGuards({.has_floats = true, .rounds_to_even = true}));
  files[PartName(part) + ".h"] = "";
  WriteFiles(folder.path(), files);
  return blanks;
}

std::vector<ir::Tensor> LoadedModels::Run(size_t job, const std::vector<ir::Tensor>& inputs) const {
  const Model& model = models_[job];
  char* arena = ArenaOfThread(model.arena_bytes);
  model.reset(arena);
  for (size_t k = 0; k < inputs.size(); ++k)
    inputs[k].bytes().copy(arena + model.inputs.at(k), std::string::npos);
  if (model.run(arena) != 0)
    throw Refusal("it refuses its inputs, as for an index that is out of range.");
  std::vector<ir::Tensor> outputs;
  for (const auto& [largest, elements, sizes] : model.outputs) {
    ir::TensorType type = largest;
    for (int64_t axis = 0; !largest.is_fixed() && axis < std::ssize(type.shape); ++axis) {
      type.shape.Edit()[axis] =
          ir::Dim::Fixed(ir::LoadElement(ir::kInt32, arena + sizes, axis).integer);
    }
    outputs.emplace_back(type, std::string(arena + elements, type.ByteCount()));
  }
  return outputs;
}

}  // namespace regraft::backends::c
