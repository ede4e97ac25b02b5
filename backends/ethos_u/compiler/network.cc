#include "backends/ethos_u/compiler/network.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "backends/ethos_u/compiler/lanes.h"
#include "backends/ethos_u/compiler/node_layers.h"
#include "backends/ethos_u/compiler/sequences.h"
#include "backends/ethos_u/compiler/sideways.h"
#include "backends/ethos_u/compiler/u85_layers.h"
#include "engine/base/text.h"
#include "engine/rules/operator.h"

namespace regraft::backends::ethos_u {
namespace {

// All axes before the last two count as rows.
Shape ShapeOf(const ir::Value& value) {
  const std::vector<int64_t> sizes = value.type.Sizes();
  const int64_t depth = sizes.empty() ? 1 : sizes.back();
  const int64_t width = sizes.size() < 2 ? 1 : sizes[sizes.size() - 2];
  return {value.type.ElementCount() / (width * depth), width, depth};
}

// The k-th three numbers of an attribute.
Shape Triple(const ir::Node& node, const std::string& name, size_t k = 0) {
  const auto& numbers = Get<std::vector<int64_t>>(node, name);
  return {numbers[3 * k], numbers[3 * k + 1], numbers[3 * k + 2]};
}

const ir::Value* Viewed(const ir::Node& node) {
  const std::optional<size_t>& view = rules::OperatorOf(node).view;
  return view ? node.inputs[*view] : nullptr;
}

// Whether its result is in its input's place, though it is no view.
bool IsOnlyAddressed(const ir::Node& node) {
  return node.op_name() == "npu.Slice" || ChecksIndices(node);
}

// The bytes of a view, with the dtype and the shape of a value. Empty if strides cannot express it.
std::optional<View> SameBytes(const View& view, const ir::Value& value) {
  const ir::DType dtype = value.type.dtype;
  const int64_t pixel_bytes = view.shape.depth * view.dtype.bytes();
  View bytes = view;
  bytes.dtype = ir::kInt8;
  bytes.shape.depth = pixel_bytes;
  const Shape shape = ShapeOf(value);
  std::optional<View> same =
      bytes.Reshaped({shape.height, shape.width, shape.depth * dtype.bytes()});
  if (!same) return std::nullopt;
  same->dtype = dtype;
  same->shape = shape;
  return same;
}

View PartOf(const ir::Node& assembly, const View& whole, size_t k) {
  return whole.Part(Triple(assembly, "starts", k), ShapeOf(*assembly.inputs[k]),
                    Triple(assembly, "steps", k));
}

bool IsUniform(const ir::Tensor& tensor) {
  const std::string_view bytes = tensor.bytes();
  return bytes.starts_with(bytes.substr(tensor.dtype().bytes()));
}

class Builder {
 public:
  Builder(const Run& run, const Chip& chip) : run_(run), chip_(chip) {}

  Network Build() && {
    for (const ir::Value* input : run_.inputs) {
      Store& store = StoreOf(views_[input] = NewView(*input));
      store.values = {input};
      store.is_given = true;
      store.is_kept = std::ranges::count(run_.kept, input) > 0;
      store.is_fed = std::ranges::count(run_.fed, input) > 0;
    }
    for (const ir::Node* node : std::views::reverse(run_.nodes)) {
      if (node->op_name() == "npu.Assemble") HouseParts(*node);
    }
    for (const ir::Node* node : run_.nodes) {
      WithContext([&] { return node->Describe(); }, [&] { Add(*node); });
    }
    DelayEarlyLayers(network_);
    UpdateStates();
    if (chip_.is_u85()) AdaptToU85(network_, chip_);
    HoistUpdates();
    TurnSideways(run_.large_bytes, network_);
    for (Layer& layer : network_.layers) {
      if (!layer.is_sideways) FillLanes(chip_, layer);
    }
    ListUsers();
    for (Store& store : network_.stores) {
      if (MayBeBricks(store)) store.layout = Layout::kNhcwb16;
    }
    return std::move(network_);
  }

 private:
  Store& StoreOf(const View& view) { return network_.stores[view.store]; }
  bool IsOutput(const ir::Value* value) const {
    return std::ranges::count(run_.outputs, value) > 0;
  }

  View NewView(const ir::Value& value) {
    network_.stores.push_back(
        {ShapeOf(value), value.type.dtype.bytes(), Layout::kNhwc, value.constant});
    return View::Dense(network_.stores.size() - 1, value.type.dtype, ShapeOf(value));
  }

  // Where a value is, or is to be written.
  View ViewOf(const ir::Value* value) {
    if (!views_.contains(value)) views_[value] = NewView(*value);
    return views_.at(value);
  }

  // Has each part written straight into the whole. Later nodes come first, so wholes nest.
  void HouseParts(const ir::Node& assembly) {
    const View whole = ViewOf(assembly.outputs[0]);
    const bool is_large = assembly.outputs[0]->type.ByteCount() >= run_.large_bytes;
    for (size_t k = 0; k < assembly.inputs.size(); ++k) {
      if (!is_large || !IsEarly(*assembly.inputs[k], assembly))
        House(assembly.inputs[k], PartOf(assembly, whole, k));
    }
  }

  // Whether too many layers lie between the two for them to take turns.
  bool IsEarly(const ir::Value& part, const ir::Node& assembly) const {
    constexpr int kMostBetween = 6;
    const auto made = std::ranges::find(run_.nodes, part.producer);
    const auto joined = std::find(made, run_.nodes.end(), &assembly);
    return std::count_if(made, joined, [](const ir::Node* node) {
             return node->op->HasTag("npu_kernel");
           }) > kMostBetween;
  }

  void House(const ir::Value* value, const View& home) {
    if (value->constant || views_.contains(value) || IsOutput(value)) return;
    if (const ir::Value* viewed = Viewed(*value->producer)) {
      if (const std::optional<View> same = SameBytes(home, *viewed)) House(viewed, *same);
    } else if (!IsOnlyAddressed(*value->producer)) {
      views_[value] = home;
    }
  }

  void Add(const ir::Node& node) {
    const ir::Value* result = node.outputs[0];
    const std::string& op = node.op_name();
    if (const ir::Value* viewed = Viewed(node)) {
      AddReshape(node, *viewed);
    } else if (op == "npu.Slice") {
      views_[result] = ViewOf(node.inputs[0])
                           .Part(Triple(node, "starts"), ShapeOf(*result), Triple(node, "steps"));
    } else if (op == "npu.Transpose") {
      const View from = ViewOf(node.inputs[0]);
      Append(chip_.is_u85() ? PermutingLayer(node, from, ViewOf(result), {1, 0, 2})
                            : CopyLayer(node, from, ViewOf(result).Transposed()));
    } else if (op == "npu.Permute") {
      const View from = ViewOf(node.inputs[0]);
      Append(PermutingLayer(node, from, ViewOf(result), Get<std::vector<int64_t>>(node, "order")));
    } else if (op == "npu.Reverse") {
      const View from = ViewOf(node.inputs[0]);
      Append(ReversingLayer(node, from, ViewOf(result), Get<int64_t>(node, "axis")));
    } else if (op == "npu.Gather") {
      AddGather(node);
    } else if (ChecksIndices(node)) {
      views_[result] = ViewOf(node.inputs[0]);
    } else if (op == "npu.Assemble") {
      for (size_t k = 0; k < node.inputs.size(); ++k) AddPart(node, k);
    } else if (node.op->HasTag("npu_kernel") || node.op->HasTag("npu_plain_kernel")) {
      std::vector<View> inputs = {ViewOf(node.inputs[0])};
      if (IndexOfName(node.op->inputs, "x2") == 1 && node.inputs[1] != nullptr)
        inputs.push_back(ViewOf(node.inputs[1]));
      Append(LayerOf(node, inputs, ViewOf(result), chip_));
    } else {
      throw Error(
          "The NPU has no such operation. Write a legalize rule that gives npu.* operators.");
    }
    if (IsOutput(result)) Publish(node);
  }

  View DenseCopy(const ir::Node& node, const ir::Value& value) {
    const View from = ViewOf(&value);
    const View to = NewView(value);
    Append(CopyLayer(node, from, to));
    return to;
  }

  void AddReshape(const ir::Node& node, const ir::Value& viewed) {
    const ir::Value* result = node.outputs[0];
    const std::optional<View> view = SameBytes(ViewOf(&viewed), *result);
    views_[result] = view ? *view : *SameBytes(DenseCopy(node, viewed), *result);
  }

  // What a DMA does with an index that is out of range is not known, so it never gets one.
  void AddGather(const ir::Node& node) {
    const View from = ViewOf(node.inputs[0]);
    View indices = ViewOf(node.inputs[1]);
    const auto limit = [&](ElementwiseMode mode, int64_t index) {
      const View limited = NewView(*node.inputs[1]);
      Append(LimitingLayer(node, mode, index, indices, limited));
      indices = limited;
    };
    if (!node.inputs[1]->constant) {
      limit(ElementwiseMode::kMax, 0);
      limit(ElementwiseMode::kMin, from.shape.width - 1);
    }
    Append(GatheringLayer(node, from, indices, ViewOf(node.outputs[0])));
  }

  void AddPart(const ir::Node& assembly, size_t k) {
    const View home = PartOf(assembly, ViewOf(assembly.outputs[0]), k);
    const std::optional<ir::Tensor>& constant = assembly.inputs[k]->constant;
    if (constant && constant->dtype().bytes() <= 2 && IsUniform(*constant)) {
      Append(FillLayer(assembly, constant->At(0).integer, home));
      return;
    }
    const View part = ViewOf(assembly.inputs[k]);
    // Parts do not overlap, so one that starts in its place was housed there.
    if (part.store != home.store || part.offset != home.offset)
      Append(CopyLayer(assembly, part, home));
  }

  // A reshaped value may have a shape that no register holds.
  const ir::Value& BeforeViews(const ir::Value* value) const {
    while (value->producer != nullptr && views_.contains(Viewed(*value->producer)))
      value = Viewed(*value->producer);
    return *value;
  }

  // The CPU needs a dense tensor of its own.
  void Publish(const ir::Node& node) {
    const ir::Value* result = node.outputs[0];
    View view = ViewOf(result);
    const bool is_taken = run_.has_own_outputs && !StoreOf(view).values.empty();
    if (StoreOf(view).constant || StoreOf(view).is_fed || is_taken || !view.Covers(StoreOf(view)))
      view = DenseCopy(node, BeforeViews(result));
    StoreOf(view).values.push_back(result);
    StoreOf(view).is_kept = true;
  }

  // The last layers copy the next values over their states.
  void UpdateStates() {
    std::vector<Layer> copies;
    for (const auto& [state, next] : run_.updates) {
      const ir::Value& source = BeforeViews(next);
      View from = ViewOf(&source);
      // It may be a part of a state, which is about to change.
      if (StoreOf(from).is_fed) from = DenseCopy(*next->producer, source);
      copies.push_back(CopyLayer(*next->producer, from,
                                 View::Dense(ViewOf(state).store, from.dtype, from.shape)));
    }
    network_.layers.insert(network_.layers.end(), copies.begin(), copies.end());
  }

  // Each runs as soon as its value is made and its state has been read, which frees that value.
  void HoistUpdates() {
    std::vector<Layer>& layers = network_.layers;
    for (auto update = layers.end() - std::ssize(run_.updates); update != layers.end(); ++update) {
      const Layer& copy = *update;
      const auto must_precede = [&](const Layer& layer) {
        const auto is_state = [&](const View* input) { return input->store == copy.ofm.store; };
        return layer.ofm.store == copy.ifm.store || std::ranges::any_of(layer.Inputs(), is_state);
      };
      const auto last = std::find_if(std::reverse_iterator(update), layers.rend(), must_precede);
      std::rotate(last.base(), update, update + 1);
    }
  }

  void Append(Layer layer) { network_.layers.push_back(std::move(layer)); }

  void ListUsers() {
    for (size_t k = 0; k < network_.layers.size(); ++k) {
      StoreOf(network_.layers[k].ofm).writers.push_back(k);
      for (const View* input : network_.layers[k].Inputs()) StoreOf(*input).readers.push_back(k);
    }
  }

  // Bricks make for longer bursts. Where they would need filling up, they are not worth the memory.
  bool MayBeBricks(const Store& store) const {
    if (store.constant || store.is_sideways || !store.values.empty() ||
        store.shape.depth % kBrickDepth != 0)
      return false;
    const auto suits = [&](const View* view) {
      return &network_.stores[view->store] != &store ||
             (view->IsBoxOf(store) && view->offset % (kBrickDepth * store.element_bytes) == 0 &&
              view->shape.depth % kBrickDepth == 0);
    };
    const auto reads_bricks = [&](size_t k) {
      const Layer& layer = network_.layers[k];
      return layer.operation.pool_mode != PoolMode::kReduceSum && !layer.is_gather &&
             std::ranges::all_of(layer.Inputs(), suits);
    };
    return std::ranges::all_of(store.readers, reads_bricks) &&
           std::ranges::all_of(store.writers, [&](size_t k) {
             const Layer& layer = network_.layers[k];
             const bool steps_back = !chip_.is_u85() && layer.operation.reversal != Reversal::kNone;
             return !layer.is_gather && !steps_back && suits(&layer.ofm);
           });
  }

  const Run& run_;
  const Chip& chip_;
  Network network_;
  std::map<const ir::Value*, View> views_;
};

}  // namespace

bool ChecksIndices(const ir::Node& node) { return node.op_name() == "npu.CheckIndices"; }

Network NetworkOf(const Run& run, const Chip& chip) { return Builder(run, chip).Build(); }

}  // namespace regraft::backends::ethos_u
