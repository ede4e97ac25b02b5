#include "tools/quantize/equalization.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "tools/quantize/scheme/facts.h"
#include "tools/quantize/scheme/partition.h"

namespace regraft::quantize {
namespace {

constexpr float kMostRoom = 64;

// Where the channels that some layers write are in a tensor.
struct Channels {
  size_t set = 0;
  int64_t stride = 1;
  int64_t count = 0;

  int64_t At(int64_t element) const { return element / stride % count; }
};

// All that shares one factor for each channel.
struct ChannelSet {
  std::vector<std::pair<const ir::Value*, Channels>> tensors;
  std::vector<Filter*> writers;
  std::vector<std::pair<Filter*, Channels>> readers;
  bool is_free = true;
};

// Where a node puts its input's channels.
std::optional<Channels> Passed(Channels channels, const ir::Value& input, const Proportion& node) {
  const ir::TensorType& output = node.node->outputs[0]->type;
  if (node.axes.empty())
    return input.type.ElementCount() == output.ElementCount() ? channels
                                                              : std::optional<Channels>();
  for (int64_t axis = 0; axis < std::ssize(node.axes); ++axis) {
    if (StrideOf(input.type, axis) != channels.stride ||
        input.type.shape[axis].size != channels.count)
      continue;
    if (node.axes[axis] < 0 || output.shape[node.axes[axis]].size != channels.count) break;
    channels.stride = StrideOf(output, node.axes[axis]);
    return channels;
  }
  return std::nullopt;
}

// Whether each of the layer's own channels lies within one of these.
bool ReadsWhole(const Filter& filter, const Channels& channels) {
  const int64_t stride = filter.layers[0].input_stride;
  return channels.stride % stride == 0 &&
         stride * filter.channels() % (channels.stride * channels.count) == 0;
}

// Follows the channels of each layer to the layers that read them.
class ChannelFinder {
 public:
  ChannelFinder(const ir::Graph& graph, Scheme& scheme) {
    for (Filter& filter : scheme.filters) {
      if (filter.layers.size() == 1) filters_[filter.layers[0].input.node] = &filter;
    }
    std::unordered_map<const ir::Node*, const Proportion*> proportions;
    for (const Proportion& each : scheme.proportions) proportions[each.node] = &each;
    for (const ir::Node* node : graph.Nodes()) {
      if (filters_.contains(node)) {
        Begin(*filters_.at(node));
      } else if (proportions.contains(node)) {
        Follow(*proportions.at(node));
      }
    }
  }

  std::map<size_t, ChannelSet> Sets(const Scheme& scheme) {
    std::map<size_t, ChannelSet> sets;
    for (const ir::Value* value : order_) {
      const Channels& channels = channels_.at(value);
      ChannelSet& set = sets[partition_.FirstWith(channels.set)];
      set.tensors.emplace_back(value, channels);
      if (filters_.contains(value->producer)) set.writers.push_back(filters_.at(value->producer));
      set.is_free &= value->notes().ports.empty() && !scheme.fixed.contains(value);
      for (const ir::Use& use : value->uses) {
        const auto filter = filters_.find(use.node);
        if (filter != filters_.end() && filter->second->layers[0].input.input == use.input &&
            ReadsWhole(*filter->second, channels)) {
          set.readers.emplace_back(filter->second, channels);
        } else {
          set.is_free &= passages_.contains({use.node, value});
        }
      }
    }
    return sets;
  }

 private:
  void Note(const ir::Node& node, const Channels& channels) {
    const auto is_used = [](const ir::Value* output) { return output->use_count() > 0; };
    if (!node.outputs[0]->notes().seen || std::ranges::count_if(node.outputs, is_used) > 1) return;
    channels_[node.outputs[0]] = channels;
    order_.push_back(node.outputs[0]);
  }

  void Begin(const Filter& filter) {
    const Layer& layer = filter.layers[0];
    Note(*layer.input.node, {partition_.Add(), layer.output_stride, filter.shape.rows});
  }

  void Follow(const Proportion& proportion) {
    const ir::Node& node = *proportion.node;
    std::vector<Channels> all;
    for (const ir::Value* input : proportion.inputs) {
      // A square is not proportional to either factor.
      if (!channels_.contains(input) || !node.outputs[0]->notes().seen ||
          std::ranges::count(node.inputs, input) != std::ranges::count(proportion.inputs, input))
        return;
      const std::optional<Channels> passed = Passed(channels_.at(input), *input, proportion);
      if (!passed) return;
      all.push_back(*passed);
      if (passed->stride != all[0].stride || passed->count != all[0].count) return;
    }
    if (!all.empty()) Note(node, all[0]);
    if (!channels_.contains(node.outputs[0])) return;
    for (const Channels& each : all) partition_.Join(all[0].set, each.set);
    for (const ir::Value* input : proportion.inputs) passages_.emplace(&node, input);
  }

  std::unordered_map<const ir::Node*, Filter*> filters_;
  std::unordered_map<const ir::Value*, Channels> channels_;
  std::vector<const ir::Value*> order_;
  std::set<std::pair<const ir::Node*, const ir::Value*>> passages_;
  Partition partition_;
};

// For each channel: the greatest of its elements times `sign`, and zero.
std::vector<float> PeaksOf(std::span<const float> elements, float sign, const Channels& channels) {
  std::vector<float> peaks(channels.count);
  for (int64_t first = 0; first < std::ssize(elements); first += channels.stride) {
    float& peak = peaks[channels.At(first)];
    for (const float element : elements.subspan(first, channels.stride))
      peak = std::max(peak, sign * element);
  }
  return peaks;
}

// How many times wider each channel could be without passing the ends of any of its tensors. A
// channel that is seldom active has less room than it seems, and one that never was has none.
std::vector<float> RoomOf(const ChannelSet& set, const Observations& observations,
                          const Scheme& scheme) {
  std::vector<float> room;
  for (const auto& [value, channels] : set.tensors) {
    if (scheme.GroupOf(*value) == nullptr) continue;
    room.resize(channels.count, kMostRoom);
    const auto magnitudes_in = [&, &observed = observations.at(value)](int half) {
      std::vector<float> peaks = PeaksOf(observed.highs.at(half), 1, channels);
      std::ranges::transform(peaks, PeaksOf(observed.lows.at(half), -1, channels), peaks.begin(),
                             std::ranges::max);
      return peaks;
    };
    const std::vector<float> early = magnitudes_in(0);
    const std::vector<float> late = magnitudes_in(1);
    const ir::Extremes& seen = *value->notes().seen;
    for (const std::vector<float>& peaks :
         {PeaksOf(FloatsOf(seen.low), -1, channels), PeaksOf(FloatsOf(seen.high), 1, channels)}) {
      const float end = std::ranges::max(peaks);
      for (int64_t k = 0; k < channels.count; ++k) {
        const auto [less, more] = std::minmax(early[k], late[k]);
        if (less == 0) room[k] = 1;
        if (less == 0 || peaks[k] == 0) continue;
        room[k] = std::min(room[k], std::max(end / peaks[k] * (less / more), 1.0F));
      }
    }
  }
  return room;
}

// Weights that share a scale across the channels, and have few bits, lose more than a tensor gains.
bool HasCoarseWeights(const ChannelSet& set) {
  const auto reads_coarsely = [](const auto& reader) {
    return reader.first->dtype.bits < 8 && reader.first->shape.depth > reader.first->taps;
  };
  const auto writes_coarsely = [](const Filter* writer) {
    return std::ranges::count(writer->one_scale, writer->dtype) > 0;
  };
  return std::ranges::any_of(set.readers, reads_coarsely) ||
         std::ranges::any_of(set.writers, writes_coarsely);
}

void Multiply(Filter& filter, const std::vector<float>& factors) {
  for (int64_t k = 0; k < std::ssize(filter.matrix); ++k)
    filter.matrix[k] *= factors[k / filter.shape.depth];
  std::vector<float>& biases = filter.layers[0].biases;
  for (size_t row = 0; row < biases.size(); ++row) biases[row] *= factors[row];
}

void Multiply(Observed& observed, const Channels& channels, const std::vector<float>& factors) {
  for (const std::span<float> list :
       std::array<std::span<float>, 5>{observed.lows[0], observed.lows[1], observed.highs[0],
                                       observed.highs[1], observed.picks}) {
    for (int64_t first = 0; first < std::ssize(list); first += channels.stride) {
      const float factor = factors[channels.At(first)];
      for (float& element : list.subspan(first, channels.stride)) element *= factor;
    }
  }
}

void Divide(Filter& filter, const Channels& channels, const std::vector<float>& factors) {
  const auto [rows, depth, groups] = filter.shape;
  const int64_t in_group = depth / filter.taps;
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t own = 0; own < in_group; ++own) {
      const int64_t channel = row / (rows / groups) * in_group + own;
      const float factor = factors[channels.At(channel * filter.layers[0].input_stride)];
      for (int64_t tap = 0; tap < filter.taps; ++tap)
        filter.matrix[row * depth + own * filter.taps + tap] /= factor;
    }
  }
}

}  // namespace

void Equalize(const ir::Graph& graph, Observations& observations, Scheme& scheme) {
  for (const auto& [first, set] : ChannelFinder(graph, scheme).Sets(scheme)) {
    std::vector<float> factors =
        set.is_free ? RoomOf(set, observations, scheme) : std::vector<float>();
    if (factors.empty() || HasCoarseWeights(set)) continue;
    // What a channel gains, the weights that read it lose, unless their row reads no other channel.
    // The rest of the room is for values that were not seen.
    const bool are_apart = std::ranges::all_of(set.readers, [](const auto& reader) {
      return reader.first->shape.depth == reader.first->taps;
    });
    for (float& factor : factors) factor = std::pow(factor, are_apart ? 0.9F : 0.6F);
    for (Filter* writer : set.writers) Multiply(*writer, factors);
    for (const auto& [reader, channels] : set.readers) Divide(*reader, channels, factors);
    for (const auto& [value, channels] : set.tensors)
      Multiply(observations.at(value), channels, factors);
  }
}

}  // namespace regraft::quantize
