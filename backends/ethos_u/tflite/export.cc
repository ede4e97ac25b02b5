#include "backends/ethos_u/tflite/export.h"

#include <set>

#include "absl/strings/str_join.h"
#include "backends/ethos_u/tflite/npu_states.h"
#include "backends/ethos_u/tflite/places.h"
#include "backends/ethos_u/tflite/variable_order.h"
#include "engine/base/text.h"
#include "engine/formats/tflite/access.h"
#include "engine/rules/operator.h"

namespace regraft::backends::ethos_u {
namespace {

namespace tflite = formats::tflite;

using Place = TfliteOutline::Place;
using tflite::BuiltinOperator;

// The value whose bytes a view shows, or null if it is no view.
const ir::Value* Viewed(const ir::Value& value) {
  const ir::Node* node = value.producer;
  if (node == nullptr || node->op == nullptr || !rules::OperatorOf(*node).view) return nullptr;
  const ir::Value* viewed = node->inputs[*rules::OperatorOf(*node).view];
  return viewed->constant ? nullptr : viewed;
}

// The first of a value and those that it views which is a tensor of the source, or null.
const ir::Value* Named(const ir::Value& value) {
  const ir::Value* named = nullptr;
  for (const ir::Value* alias = &value; alias != nullptr; alias = Viewed(*alias)) {
    if (!alias->notes().file_tensors.empty()) named = alias;
  }
  return named;
}

class Exporter {
 public:
  explicit Exporter(const TfliteExport& request)
      : request_(request),
        graph_(request.graph),
        nodes_(graph_.Nodes()),
        outline_{request.source, request.custom_code, request.custom_options},
        model_(request.source == nullptr ? nullptr
                                         : tflite::GetModel(request.source->file().data())),
        subgraph_(model_ == nullptr ? nullptr
                                    : model_->subgraphs()->Get(request.source->subgraph)) {}

  ExportedTflite Run() && {
    FindLifetimes();
    for (const ir::State& state : graph_.states()) AddState(state);
    if (subgraph_ != nullptr) IndexSource();
    for (size_t k = 0; k < graph_.inputs().size(); ++k) AddInput(k);
    for (const int32_t tensor : variables_.early_reads) Compute(tensor);
    for (size_t step = 0; step < nodes_.size(); ++step) AddNode(step);
    for (size_t k = 0; k < graph_.outputs().size(); ++k) AddOutput(k);
    FinishVariables();
    std::erase_if(outline_.operators, [&](const TfliteOutline::Operator& op) {
      return !op.original && op.outputs.empty() &&
             std::ranges::find_first_of(op.inputs, npu_states_) == op.inputs.end();
    });
    if (request_.has_local_places) {
      ListOutputsInOrder();
      PlaceLocally(outline_, request_.leading_inputs.begin()->second.size());
    } else {
      DropUnsafePlaces(outline_);
    }
    HoldStatesToTheEnd();
    outline_.has_plan = true;
    return {formats::WriteTflite(outline_), {kept_operators_.begin(), kept_operators_.end()}};
  }

 private:
  // The bytes that a value shares with its views.
  struct Storage {
    const ir::Value* owner = nullptr;
    int64_t first_step = -1;
    int64_t last_step = -1;
    // The position of the custom operator that fills it, once that is added.
    std::optional<size_t> custom;
    // The tensors in which that operator gives it.
    std::vector<int32_t> tensors;
  };

  Storage& StorageOf(const ir::Value& value) {
    const auto view = owners_.find(&value);
    const ir::Value* owner = view == owners_.end() ? &value : view->second;
    return storage_.try_emplace(owner, Storage{owner}).first->second;
  }

  void FindLifetimes() {
    for (const ir::Port& input : graph_.inputs()) {
      for (const int32_t original : input.value->notes().file_tensors)
        values_[original] = input.value;
    }
    for (const ir::State& state : graph_.states()) {
      for (const int32_t original : state.current->notes().file_tensors)
        values_[original] = state.current;
    }
    for (int64_t step = 0; step < std::ssize(nodes_); ++step) {
      for (const ir::Value* input : nodes_[step]->inputs) {
        if (input != nullptr) StorageOf(*input).last_step = step;
      }
      for (const ir::Value* output : nodes_[step]->outputs) {
        if (const ir::Value* viewed = Viewed(*output)) {
          owners_.emplace(output, StorageOf(*viewed).owner);
        } else {
          StorageOf(*output).first_step = step;
        }
        for (const int32_t original : output->notes().file_tensors) values_[original] = output;
      }
    }
    for (const ir::Port& output : graph_.outputs())
      StorageOf(*output.value).last_step = std::ssize(nodes_);
    for (const ir::State& state : graph_.states())
      StorageOf(*state.next).last_step = std::ssize(nodes_);
  }

  void IndexSource() {
    if (formats::SizeOf(subgraph_->outputs()) != graph_.outputs().size())
      throw Error(
          "A file can keep the states of --state only if the NPU does all the work. For the file, "
          "leave that option out.");
    if (formats::SizeOf(subgraph_->inputs()) != graph_.inputs().size())
      throw Error("An input of the model was made a constant.");
    for (uint32_t k = 0; k < formats::SizeOf(subgraph_->operators()); ++k) {
      const uint32_t code = SourceOperator(k).opcode_index();
      const BuiltinOperator builtin = formats::BuiltinOf(*model_->operator_codes()->Get(code));
      if (formats::CallsSubgraphs(builtin)) {
        throw Error(absl::StrCat("Only the C has the subgraphs of the model's ",
                                 tflite::EnumNameBuiltinOperator(builtin), "."));
      }
      const std::vector<int32_t> outputs = formats::Listed(SourceOperator(k).outputs());
      for (const int32_t output : outputs) {
        if (!request_.source->constants.contains(output)) producers_[output] = k;
      }
    }
    for (size_t k = 0; k < graph_.outputs().size(); ++k)
      source_outputs_.insert(EndTensor(*graph_.outputs()[k].value, subgraph_->outputs()->Get(k)));
    variables_ = VariableOrderOf(*request_.source, replaced_);
  }

  const tflite::Operator& SourceOperator(uint32_t position) const {
    return *subgraph_->operators()->Get(position);
  }

  // `value` may be null.
  Place PlaceOf(const ir::Value* value) {
    const auto offset = request_.offsets.find(value);
    if (offset == request_.offsets.end()) return {};
    const Storage& storage = StorageOf(*value);
    return {offset->second, value->type.ByteCount(), storage.first_step, storage.last_step};
  }

  int32_t Add(TfliteOutline::Tensor tensor) {
    outline_.tensors.push_back(std::move(tensor));
    return static_cast<int32_t>(outline_.tensors.size()) - 1;
  }

  int32_t AddNew(const std::string& name, const ir::Value& value) {
    return Add({.name = name, .type = value.type, .place = PlaceOf(&value)});
  }

  // Adds a tensor of the source once, without what computes it.
  int32_t Copy(int32_t original, const ir::Value* value) {
    const auto [entry, is_new] = copies_.try_emplace(original);
    if (is_new) {
      const tflite::Tensor& tensor = formats::At(subgraph_->tensors(), original, "tensor");
      entry->second = Add({.original = original,
                           .name = flatbuffers::GetString(tensor.name()),
                           .place = tensor.is_variable() ? Place{} : PlaceOf(value)});
    }
    return entry->second;
  }

  // A custom operator gives each view of its result as an output, so the file needs no RESHAPE.
  int32_t AddCustomOutput(const ir::Value& value, int32_t tensor) {
    outline_.tensors[tensor].place.is_pinned = true;
    outline_.operators[*StorageOf(value).custom].outputs.push_back(tensor);
    StorageOf(value).tensors.push_back(tensor);
    return tensor;
  }

  // Where tensors cannot share their bytes, the source's own operator makes each further view.
  bool MayBeCustomOutput(const ir::Value& value) {
    const Storage& storage = StorageOf(value);
    if (!storage.custom || !request_.has_local_places) return storage.custom.has_value();
    return storage.tensors.empty() &&
           (storage.owner == &value || storage.owner->notes().file_tensors.empty());
  }

  void ListOutputsInOrder() {
    for (TfliteOutline::Operator& op : outline_.operators) {
      if (op.original) continue;
      op.outputs.clear();
      for (const ir::Value* value : nodes_[op.step]->outputs) {
        const std::vector<int32_t>& tensors = StorageOf(*value).tensors;
        if (tensors.size() > 1) throw Error("Two of its tensors would share a place in a region.");
        op.outputs.push_back(tensors.empty() ? AddNew(value->name, *value) : tensors[0]);
      }
    }
  }

  // A tensor of the source that equals this one and is in the file already, or else this one.
  int32_t Twin(int32_t original) {
    const ir::Value* value = values_[original];
    if (value == nullptr || copies_.contains(original)) return original;
    const auto twin = std::ranges::find_if(value->notes().file_tensors,
                                           [&](int32_t each) { return copies_.contains(each); });
    return twin == value->notes().file_tensors.end() ? original : *twin;
  }

  // Adds a tensor of the source with all that it takes to compute. A chain of operators may be too
  // long for recursion.
  int32_t Compute(int32_t original) {
    for (std::vector<int32_t> wanted = {original}; !wanted.empty();) {
      const int32_t next = wanted.back();
      const ir::Value* value = values_[next];
      if (next == -1 || copies_.contains(next)) {
        wanted.pop_back();
      } else if (replaced_.contains(next)) {
        throw Error("The processor would need a variable that the NPU keeps.");
      } else if (value != nullptr && MayBeCustomOutput(*value)) {
        AddCustomOutput(*value, Copy(next, value));
      } else if (!producers_.contains(next)) {
        if (std::ranges::count(formats::Listed(subgraph_->inputs()), next) > 0)
          throw Error("The processor would need an input as it is without --io.");
        Copy(next, nullptr);
      } else {
        const size_t waiting = wanted.size();
        const std::vector<uint32_t> positions = variables_.WithAssignment(producers_[next]);
        for (const uint32_t position : positions) {
          for (const int32_t input : formats::Listed(SourceOperator(position).inputs())) {
            if (input != -1 && !copies_.contains(Twin(input))) wanted.push_back(input);
          }
        }
        if (wanted.size() > waiting) continue;
        for (const uint32_t position : positions) CopyOperator(position);
      }
    }
    return copies_.at(original);
  }

  void CopyOperator(uint32_t position) {
    const tflite::Operator& source = SourceOperator(position);
    const tflite::OperatorCode& entry = *model_->operator_codes()->Get(source.opcode_index());
    const BuiltinOperator code = formats::BuiltinOf(entry);
    kept_operators_.insert(code == BuiltinOperator::CUSTOM
                               ? Quoted(flatbuffers::GetString(entry.custom_code()))
                               : tflite::EnumNameBuiltinOperator(code));
    TfliteOutline::Operator op{.original = position,
                               .is_view = code == BuiltinOperator::RESHAPE ||
                                          code == BuiltinOperator::SQUEEZE ||
                                          code == BuiltinOperator::EXPAND_DIMS};
    for (const int32_t input : formats::Listed(source.inputs()))
      op.inputs.push_back(input == -1 ? -1 : copies_.at(Twin(input)));
    for (const int32_t output : formats::Listed(source.outputs()))
      op.outputs.push_back(Copy(output, values_[output]));
    for (const int32_t tensor : formats::Listed(source.intermediates()))
      op.intermediates.push_back(Copy(tensor, nullptr));
    outline_.operators.push_back(std::move(op));
  }

  // Any tensor with the value's bytes will do, and the one before the views takes least work.
  int32_t CustomInput(const ir::Value& value) {
    const Storage& storage = StorageOf(value);
    if (const auto known = tensors_.find(storage.owner); known != tensors_.end())
      return known->second;
    const ir::Value* named = Named(value);
    if (named == nullptr && !storage.custom) throw NoOperatorFor(*storage.owner);
    return tensors_[storage.owner] =
               named != nullptr
                   ? Compute(Twin(named->notes().file_tensors[0]))
                   : AddCustomOutput(value,
                                     AddNew(absl::StrCat("carried_", tensors_.size()), value));
  }

  Error NoOperatorFor(const ir::Value& value) const {
    if (value.producer == nullptr) return Error("An output is not computed by any node.");
    const std::string node = value.producer->Describe();
    if (subgraph_ == nullptr) {
      return Error(absl::StrCat("The model has no TFLite operator for its ", node,
                                ", which is left to the processor."));
    }
    return Error(absl::StrCat("The model has no operator for ", node, ", which ",
                              absl::StrJoin(value.producer->origin.Rules(), " and "), " made."));
  }

  int32_t BlockTensor(size_t index) {
    const auto [entry, is_new] = block_tensors_.try_emplace(index);
    if (!is_new) return entry->second;
    const TfliteExport::Block& block = request_.blocks[index];
    const int64_t bytes = block.data.empty() ? block.working_bytes : std::ssize(block.data);
    return entry->second = Add({.name = block.name,
                                .type = ir::TensorType::Fixed(ir::kUInt8, {bytes}),
                                .data = block.data,
                                .place = block.working_bytes > 0 ? Place{0, bytes} : Place{}});
  }

  void AddCustom(const ir::Node& node, int64_t step) {
    TfliteOutline::Operator op{.step = step};
    for (const size_t block : request_.leading_inputs.at(node.id))
      op.inputs.push_back(BlockTensor(block));
    for (const ir::Value* input : node.inputs) {
      op.inputs.push_back(CustomInput(*input));
      Place& place = outline_.tensors[op.inputs.back()].place;
      if (place.offset != request_.offsets.at(input)) throw NoOperatorFor(*input);
      place.is_pinned = true;
    }
    for (const ir::Value* output : node.outputs)
      StorageOf(*output).custom = outline_.operators.size();
    outline_.operators.push_back(std::move(op));
  }

  // The file follows the graph's order, for which the plan was made. A view waits to be needed.
  void AddNode(size_t step) {
    const ir::Node& node = *nodes_[step];
    if (node.op == nullptr) return AddCustom(node, step);
    // A node whose result nothing uses only checks the data, for which the file has no operator.
    const auto is_unused = [](const ir::Value* output) {
      return output->uses.empty() && output->notes().ports.empty();
    };
    if (std::ranges::all_of(node.outputs, is_unused)) return;
    for (const ir::Value* output : node.outputs) {
      if (Viewed(*output) != nullptr) continue;
      if (subgraph_ == nullptr) throw NoOperatorFor(*output);
      // Operators from further back would repeat the accelerator's work.
      for (const ir::Value* input : node.inputs) {
        if (input != nullptr && StorageOf(*input).custom && Named(*input) == nullptr)
          throw NoOperatorFor(*output);
      }
      // Each output of the file needs a tensor of its own, while its operands are still there.
      for (const int32_t original : output->notes().file_tensors) {
        if (source_outputs_.contains(original)) Compute(original);
      }
      if (!output->notes().file_tensors.empty()) Compute(Twin(output->notes().file_tensors[0]));
    }
  }

  void AddState(const ir::State& state) {
    if (!IsKeptByNpu(state)) return;
    TfliteOutline::Tensor tensor = VariableTensorFor(state);
    tensor.place = PlaceOf(state.current);
    npu_states_.push_back(tensors_[state.current] = Add(std::move(tensor)));
    for (const int32_t read : state.current->notes().file_tensors) replaced_.insert(read);
  }

  // After a planned tensor's last use, the runtime may give its bytes to a kernel as scratch.
  void HoldStatesToTheEnd() {
    if (npu_states_.empty() || !outline_.operators.back().original) return;
    TfliteOutline::Operator op;
    for (const size_t block : request_.idle_inputs) op.inputs.push_back(BlockTensor(block));
    op.inputs.insert(op.inputs.end(), npu_states_.begin(), npu_states_.end());
    outline_.operators.push_back(std::move(op));
  }

  void FinishVariables() {
    for (const uint32_t position : variables_.last_assignments) {
      for (const int32_t input : formats::Listed(SourceOperator(position).inputs()))
        Compute(Twin(input));
    }
    for (const uint32_t position : variables_.last_assignments) CopyOperator(position);
    outline_.first_values = variables_.first_values;
    if (!outline_.first_values.empty())
      kept_operators_.insert({"ASSIGN_VARIABLE", "CALL_ONCE", "VAR_HANDLE"});
  }

  // The tensor of the source that an input or an output is. `own` is what it is without --io.
  int32_t EndTensor(const ir::Value& value, int32_t own) const {
    const std::vector<int32_t>& equals = value.notes().file_tensors;
    return request_.source->has_other_ends && std::ranges::count(equals, own) == 0 ? equals.at(0)
                                                                                   : own;
  }

  void AddInput(size_t k) {
    const ir::Port& input = graph_.inputs()[k];
    outline_.inputs.push_back(
        subgraph_ == nullptr
            ? AddNew(input.name, *input.value)
            : Copy(EndTensor(*input.value, subgraph_->inputs()->Get(k)), input.value));
    tensors_[input.value] = outline_.inputs.back();
  }

  void AddOutput(size_t k) {
    const auto& [name, value] = graph_.outputs()[k];
    if (subgraph_ == nullptr && !StorageOf(*value).custom)
      throw NoOperatorFor(*StorageOf(*value).owner);
    const int64_t known = std::ssize(outline_.tensors);
    const int32_t tensor = subgraph_ == nullptr
                               ? AddCustomOutput(*value, AddNew(name, *value))
                               : Compute(EndTensor(*value, subgraph_->outputs()->Get(k)));
    outline_.outputs.push_back(tensor);
    // An operator that comes after all steps, such as a view, does the copy that the plan asks for.
    TfliteOutline::Tensor& added = outline_.tensors[tensor];
    if (tensor >= known && !added.place.is_pinned && producers_.contains(*added.original))
      added.place = {request_.output_offsets[k], value->type.ByteCount()};
  }

  const TfliteExport& request_;
  const ir::Graph& graph_;
  const std::vector<const ir::Node*> nodes_;
  TfliteOutline outline_;
  // Both are null if there is no source.
  const tflite::Model* model_;
  const tflite::SubGraph* subgraph_;

  // For each view.
  std::unordered_map<const ir::Value*, const ir::Value*> owners_;
  // By the owner. The second has the tensor by which custom operators read it.
  std::unordered_map<const ir::Value*, Storage> storage_;
  std::unordered_map<const ir::Value*, int32_t> tensors_;
  // By a tensor's number in the source: the value that it equals, its operator, and its copy.
  std::unordered_map<int32_t, const ir::Value*> values_;
  std::unordered_map<int32_t, uint32_t> producers_;
  std::unordered_map<int32_t, int32_t> copies_;
  std::set<int32_t> source_outputs_;
  VariableOrder variables_;
  // The tensors of the states that the NPU keeps, and those of the source that they replace.
  std::vector<int32_t> npu_states_;
  std::set<int32_t> replaced_;
  std::map<size_t, int32_t> block_tensors_;
  std::set<std::string> kept_operators_;
};

// The source has no tensor for an end that --io has made, and so none of its operators can help.
// Nor are they needed for the states of --state, if the NPU does all the work.
bool NeedsSource(const TfliteExport& request) {
  const ir::Graph& graph = request.graph;
  const auto is_new = [](const ir::Port& end) { return end.value->notes().file_tensors.empty(); };
  if (request.source->has_other_ends &&
      (std::ranges::any_of(graph.inputs(), is_new) || std::ranges::any_of(graph.outputs(), is_new)))
    return false;
  const auto& subgraph = formats::SubgraphOf(request.source->file(), request.source->subgraph);
  return formats::SizeOf(subgraph.outputs()) == graph.outputs().size() ||
         graph.node_count() > request.leading_inputs.size() ||
         !std::ranges::all_of(graph.states(), IsKeptByNpu);
}

}  // namespace

ExportedTflite ExportTflite(const TfliteExport& request) {
  TfliteExport used = request;
  if (request.source != nullptr && !NeedsSource(request)) used.source = nullptr;
  return Exporter(used).Run();
}

}  // namespace regraft::backends::ethos_u
