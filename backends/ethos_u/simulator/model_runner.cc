#include "backends/ethos_u/simulator/model_runner.h"

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <span>

#include "absl/strings/str_cat.h"
#include "backends/ethos_u/simulator/simulator.h"
#include "engine/base/text.h"
#include "engine/formats/tflite/access.h"
#include "engine/semantics/execution.h"

namespace regraft::backends::ethos_u {
namespace {

using formats::TfliteLayout;
using formats::VariableUse;

class Runner {
 public:
  Runner(const CompiledModel& model, const rules::Library& library)
      : model_(model),
        layout_(model.layout()),
        library_(library),
        file_(formats::Verified(model.contents())),
        uses_(formats::VariableUsesOf(file_, formats::SubgraphOf(file_, 0))),
        arena_(model.arena_bytes()),
        last_uses_(layout_.tensors.size()) {
    Spoil(arena_);
    for (size_t k = 0; k < layout_.operators.size(); ++k) {
      for (const size_t tensor : layout_.operators[k].inputs) last_uses_[tensor] = k;
    }
    for (const size_t tensor : layout_.outputs) last_uses_[tensor] = layout_.operators.size();
    for (size_t k = 0; k < layout_.tensors.size(); ++k) {
      if (!layout_.tensors[k].keeps_state) continue;
      model_.BytesOf(k);
      Write(k, formats::InitialTfliteState(layout_.tensors[k].type));
    }
  }

  std::vector<ir::Tensor> Run(const std::vector<formats::InputFile>& inputs) {
    ForgetAllBefore(layout_.operators.size() + 1);
    WriteInputs(inputs);
    for (size_t k = 0; k < layout_.operators.size(); ++k) {
      const std::optional<NpuOperator>& npu = model_.npu_operators()[k];
      WithContext(
          [&] { return absl::StrCat("operator ", k, npu ? ", on the NPU" : ", on the CPU"); },
          [&] { npu ? RunOnNpu(*npu, k) : RunOnCpu(k); });
      ForgetAllBefore(k + 1);
    }
    std::vector<ir::Tensor> outputs;
    outputs.reserve(layout_.outputs.size());
    for (const size_t tensor : layout_.outputs) outputs.push_back(Read(tensor));
    return outputs;
  }

 private:
  void ForgetAllBefore(size_t position) {
    std::erase_if(live_, [&](size_t tensor) {
      return last_uses_[tensor] < position && !layout_.tensors[tensor].keeps_state;
    });
  }

  void Spoil(std::span<uint8_t> bytes) {
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(noise_() >> 8);
  }

  // A tensor that the plan leaves to the runtime gets memory of its own.
  std::span<uint8_t> MemoryOf(size_t tensor) {
    const int64_t bytes = model_.BytesOf(tensor);
    if (const auto offset = model_.OffsetOf(tensor))
      return std::span(arena_).subspan(*offset, bytes);
    const auto [place, is_new] = unplanned_.try_emplace(tensor, bytes);
    if (is_new) Spoil(place->second);
    return place->second;
  }

  void RequireWritten(size_t tensor) const {
    const TfliteLayout::Tensor& found = layout_.tensors[tensor];
    if (live_.contains(tensor) || !found.data.empty() || model_.BytesOf(tensor) == 0) return;
    throw Error(absl::StrCat("no input, constant or earlier operator gives the tensor ",
                             Quoted(found.name), "."));
  }

  ir::Tensor Read(size_t tensor) {
    RequireWritten(tensor);
    const TfliteLayout::Tensor& found = layout_.tensors[tensor];
    const std::span<uint8_t> memory = MemoryOf(tensor);
    return {found.type, found.data.empty() ? std::string(memory.begin(), memory.end())
                                           : std::string(found.data)};
  }

  void Write(size_t tensor, const ir::Tensor& value) {
    const std::span<uint8_t> memory = MemoryOf(tensor);
    const TfliteLayout::Tensor& found = layout_.tensors[tensor];
    if (!value.type().HasShapeAndDTypeOf(found.type)) {
      throw Error(absl::StrCat(Quoted(found.name), " is ", found.type.ToString(), ", not ",
                               value.type().ToString(), "."));
    }
    std::ranges::copy(value.bytes(), memory.begin());
    live_.insert(tensor);
  }

  void WriteInputs(const std::vector<formats::InputFile>& inputs) {
    if (inputs.size() != layout_.inputs.size()) {
      throw Error(absl::StrCat("the model has ", Counted(std::ssize(layout_.inputs), "input"),
                               ", but got ", inputs.size(), ". Give --input once for each."));
    }
    for (size_t k = 0; k < inputs.size(); ++k) {
      WithContext([&] { return inputs[k].path; },
                  [&] { Write(layout_.inputs[k], inputs[k].tensor); });
    }
  }

  // The runtime may have used those bytes, as for a kernel's own scratch.
  void SpoilAllButLiveTensors() {
    std::vector<uint8_t> spoilt(arena_.size());
    Spoil(spoilt);
    for (const size_t tensor : live_) {
      if (const auto offset = model_.OffsetOf(tensor))
        std::ranges::copy(MemoryOf(tensor), spoilt.begin() + *offset);
    }
    arena_ = std::move(spoilt);
  }

  void RunOnNpu(const NpuOperator& npu, size_t position) {
    for (const size_t tensor : npu.inputs) RequireWritten(tensor);
    SpoilAllButLiveTensors();
    std::vector<uint8_t> constants(npu.constants.begin(), npu.constants.end());
    std::vector<std::span<uint8_t>> regions = {constants, MemoryOf(npu.scratch)};
    if (npu.fast_scratch) Spoil(regions.emplace_back(MemoryOf(*npu.fast_scratch)));
    const Payload payload = ParsePayload(npu.payload, library_);
    npu.has_io_regions ? SimulateWithIoRegions(npu, payload, regions) : Simulate(payload, regions);
    // The runtime keeps it until its last use, and Vela leaves results there for later operators.
    live_.insert(npu.scratch);
    for (const size_t tensor : layout_.operators[position].outputs) live_.insert(tensor);
  }

  // The runtime copies the inputs into one region, and the outputs from another.
  void SimulateWithIoRegions(const NpuOperator& npu, const Payload& payload,
                             std::vector<std::span<uint8_t>> regions) {
    const std::vector<int64_t> from = model_.IoOffsetsOf(npu.inputs);
    const std::vector<int64_t> to = model_.IoOffsetsOf(npu.outputs);
    std::vector<uint8_t> inputs(from.back());
    std::vector<uint8_t> outputs(to.back());
    Spoil(inputs);
    Spoil(outputs);
    for (size_t k = 0; k < npu.inputs.size(); ++k)
      std::ranges::copy(Read(npu.inputs[k]).bytes(), inputs.begin() + from[k]);
    regions.resize(kInputRegion);
    regions.insert(regions.end(), {std::span(inputs), std::span(outputs)});
    Simulate(payload, regions);
    for (size_t k = 0; k < npu.outputs.size(); ++k) {
      const std::span<uint8_t> memory = MemoryOf(npu.outputs[k]);
      std::copy_n(outputs.begin() + to[k], memory.size(), memory.begin());
    }
  }

  // The interpreter reads all before it writes, which would hide an overlap from a real kernel.
  void RequireApart(size_t input, size_t output, const rules::Operator& op) const {
    const std::optional<int64_t> from = model_.OffsetOf(input);
    const std::optional<int64_t> to = model_.OffsetOf(output);
    const int64_t from_bytes = model_.BytesOf(input);
    const int64_t to_bytes = model_.BytesOf(output);
    if (!from || !to || std::max(*from, *to) >= std::min(*from + from_bytes, *to + to_bytes))
      return;
    if (*from == *to && from_bytes == to_bytes && (op.view || !op.in_place.empty())) return;
    throw Error(absl::StrCat("the memory plan puts its output ",
                             Quoted(layout_.tensors[output].name), " over its input ",
                             Quoted(layout_.tensors[input].name), "."));
  }

  // Variables lie outside the arena, as the runtime has them.
  void UseVariable(const VariableUse& use, size_t position) {
    if (use.kind == VariableUse::Kind::kInitialize && initializers_.insert(position).second) {
      for (const auto& [key, first] : formats::FirstTfliteValues(file_, use.operand, library_))
        variables_.insert_or_assign(key, first);
    }
    if (use.kind != VariableUse::Kind::kRead && use.kind != VariableUse::Kind::kAssign) return;
    if (use.operand < 0) throw formats::VariableError(use.key, "has no tensor.");
    if (use.kind == VariableUse::Kind::kAssign) {
      variables_.insert_or_assign(use.key, Read(use.operand));
      return;
    }
    model_.BytesOf(use.operand);
    const auto known = variables_.find(use.key);
    Write(use.operand, known != variables_.end()
                           ? known->second
                           : formats::DefaultVariableContents(layout_.tensors[use.operand].type));
  }

  // Runs an operator's graph with the states that its last run left.
  static std::vector<ir::Tensor> Resume(const ir::Graph& graph,
                                        const std::vector<ir::Tensor>& inputs,
                                        std::vector<ir::Tensor>& states) {
    ir::Graph resumed;
    ir::GraphCopier copier(resumed);
    for (const ir::Port& input : graph.inputs())
      copier.Map(input.value, resumed.AddInput(input.name, input.value->type));
    for (size_t k = 0; k < graph.states().size(); ++k) {
      const ir::State& state = graph.states()[k];
      copier.Map(state.current, resumed.AddState(state.current->name,
                                                 states.empty() ? state.initial : states.at(k)));
    }
    for (const ir::Node* node : graph.Nodes()) copier.Copy(*node);
    for (const ir::Port& output : graph.outputs())
      resumed.AddOutput(output.name, copier.Copy(output.value));
    for (const ir::State& state : graph.states()) resumed.AddOutput("", copier.Copy(state.next));
    std::vector<ir::Tensor> results = semantics::Execute(resumed, inputs);
    states.assign(results.begin() + std::ssize(graph.outputs()), results.end());
    return results;
  }

  void RunOnCpu(size_t position) {
    if (const auto use = uses_.find(position); use != uses_.end())
      return UseVariable(use->second, position);
    const TfliteLayout::Operator& source = layout_.operators[position];
    std::vector<size_t> variables;
    std::vector<ir::Tensor> values;
    for (const size_t tensor : source.inputs) {
      const TfliteLayout::Tensor& found = layout_.tensors[tensor];
      if (found.keeps_state && last_uses_[tensor] > position) {
        throw Error(absl::StrCat("it shares the state ", Quoted(found.name),
                                 " with a later operator, which is not supported."));
      }
      if (!found.data.empty() || found.keeps_state || std::ranges::count(variables, tensor) > 0)
        continue;
      variables.push_back(tensor);
      values.push_back(Read(tensor));
    }
    const ir::Graph graph =
        formats::ImportTfliteOperator(model_.contents(), position, variables, values, library_);
    const ir::Node& node = *graph.outputs().at(0).value->producer;
    if (node.op == nullptr)
      throw Error(absl::StrCat(node.Describe(), " cannot run. ", node.source->problem));
    const std::vector<ir::Tensor> results = Resume(graph, values, states_[position]);
    for (size_t k = 0; k < source.outputs.size(); ++k) {
      for (const size_t input : variables)
        RequireApart(input, source.outputs[k], rules::OperatorOf(node));
      Write(source.outputs[k], results[k]);
    }
  }

  const CompiledModel& model_;
  const TfliteLayout& layout_;
  const rules::Library& library_;
  const std::span<const uint8_t> file_;
  const std::map<uint32_t, VariableUse> uses_;
  formats::VariableContents variables_;
  // By the operator's position: each CALL_ONCE that has run, and the states of the others.
  std::set<size_t> initializers_;
  std::map<size_t, std::vector<ir::Tensor>> states_;
  std::minstd_rand noise_;
  std::vector<uint8_t> arena_;
  std::map<size_t, std::vector<uint8_t>> unplanned_;
  // By tensor: the position of the last operator that reads it.
  std::vector<size_t> last_uses_;
  // The tensors that have been written, and are still to be read.
  std::set<size_t> live_;
};

}  // namespace

std::vector<std::vector<ir::Tensor>> RunCompiledModel(
    const CompiledModel& model, const rules::Library& library,
    const std::vector<formats::InputFile>& inputs,
    const std::vector<std::vector<ir::Tensor>>& steps) {
  Runner runner(model, library);
  if (steps.empty()) return {runner.Run(inputs)};
  std::vector<std::vector<ir::Tensor>> outputs;
  std::vector<formats::InputFile> files = inputs;
  for (const std::vector<ir::Tensor>& step : steps) {
    for (size_t k = 0; k < files.size(); ++k) files[k].tensor = step[k];
    outputs.push_back(WithContext([&] { return absl::StrCat("step ", outputs.size()); },
                                  [&] { return runner.Run(files); }));
  }
  return outputs;
}

}  // namespace regraft::backends::ethos_u
