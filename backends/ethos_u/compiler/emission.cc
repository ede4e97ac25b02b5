#include "backends/ethos_u/compiler/emission.h"

#include <algorithm>
#include <array>

#include "backends/ethos_u/compiler/blocks.h"
#include "backends/ethos_u/compiler/sequencer.h"
#include "backends/memory/rounding.h"
#include "engine/base/error.h"

namespace regraft::backends::ethos_u {
namespace {

constexpr int kTableSlots = 8;
constexpr int kSlotBytes = 256;
// To share fewer bytes than this saves less than a DMA of their own costs.
constexpr int64_t kWorthAnotherDma = 256;

class Emitter {
 public:
  Emitter(const Network& network, const Schedule& schedule, const std::vector<Address>& buffers,
          const Chip& chip, ConstantPool& constants)
      : network_(network), buffers_(buffers), chip_(chip), constants_(constants), sequencer_(chip) {
    for (size_t k = 0; k < network.stores.size(); ++k) {
      const Store& store = network.stores[k];
      // A constant may have become a number in a register.
      const bool is_stored = store.constant && !store.readers.empty();
      Address& address = stores_.emplace_back(Address{
          kConstantRegion,
          is_stored ? AddConstant(store.constant->bytes(), network.layers[store.readers.front()])
                    : 0});
      if (schedule.store_buffers[k]) address = buffers[*schedule.store_buffers[k]];
      address.ring_rows = schedule.ring_rows[k];
    }
  }

  void Add(const Task& task) {
    const Layer& layer = network_.layers[task.piece.layer];
    if (layer.is_gather) {
      sequencer_.Add(DmaFor(network_, layer, stores_));
      nodes_.resize(sequencer_.operations().size(), layer.node);
      return;
    }
    Chain chain = ChainFor(network_, task.piece, stores_);
    if (!SetTiling(task.tiling, chip_, chain.head))
      throw Error(layer.node->Describe() + ": its block does not fit in the NPU's memory.");
    if (task.weights != nullptr) SetWeights(task, chain.head);
    if (!layer.table.empty()) {
      chain.head.table_index = LoadTable(layer);
      for (KernelOperation& follower : chain.followers)
        follower.table_index = chain.head.table_index;
    } else if (chip_.shares_table_banks()) {
      slots_ = {};
    }
    sequencer_.Add(chain);
    nodes_.resize(sequencer_.operations().size(), layer.node);
  }

  Emission Finish() && {
    return {sequencer_.operations(), std::move(nodes_), std::move(constant_bytes_)};
  }

 private:
  int64_t AddConstant(const std::string& bytes, const Layer& user) {
    const int64_t before = std::ssize(constants_.bytes());
    const int64_t offset = constants_.Add(bytes);
    constant_bytes_[user.node] += std::ssize(constants_.bytes()) - before;
    return offset;
  }

  // Where the records and the weights are. They are stored apart, since layers may share only one.
  std::pair<Stream, Stream> StoreWeights(const Task& task) {
    const PackedWeights& packed = *task.weights;
    const auto [entry, is_new] = stored_weights_.try_emplace(&packed);
    if (!is_new) return entry->second;
    const Layer& layer = network_.layers[task.piece.layer];
    const int64_t cut = packed.weights[0].base;
    const int64_t rest = std::ssize(packed.bytes) - cut;
    const bool stays_whole =
        task.weight_buffer && std::min(cut, rest) < kWorthAnotherDma && !SharesWeights(layer);
    const int64_t records =
        AddConstant(stays_whole ? packed.bytes : packed.bytes.substr(0, cut), layer);
    const int64_t weights =
        stays_whole ? records + cut : AddConstant(packed.bytes.substr(cut), layer);
    return entry->second = {{records, cut}, {weights, rest}};
  }

  void SetWeights(const Task& task, KernelOperation& operation) {
    auto [records, weights] = StoreWeights(task);
    int region = kConstantRegion;
    if (task.weight_buffer) {
      const Address& buffer = buffers_[*task.weight_buffer];
      const auto load = [&](int64_t source, int64_t offset, int64_t bytes) {
        if (task.loads_weights)
          sequencer_.Add(Dma{kConstantRegion, source, buffer.region, buffer.base + offset, bytes});
      };
      const bool are_together = records.base + records.bytes == weights.base;
      load(records.base, 0, records.bytes + (are_together ? weights.bytes : 0));
      if (!are_together) load(weights.base, records.bytes, weights.bytes);
      region = buffer.region;
      records.base = buffer.base;
      weights.base = buffer.base + records.bytes;
    }
    operation.weight_region = operation.record_region = region;
    const auto moved_by = [](int64_t offset) {
      return [offset](const Stream& stream) {
        return stream.bytes == 0 ? Stream{} : Stream{offset + stream.base, stream.bytes};
      };
    };
    std::ranges::transform(task.weights->records, operation.records.begin(),
                           moved_by(records.base));
    std::ranges::transform(task.weights->weights, operation.weights.begin(),
                           moved_by(weights.base - records.bytes));
  }

  // Returns its first slot. Slots are taken in turn, so a load seldom waits for a running
  // operation.
  int LoadTable(const Layer& layer) {
    const std::string& table = layer.table;
    const int64_t source = AddConstant(table, layer);
    const int count = static_cast<int>(table.size()) / kSlotBytes;
    for (int slot = 0; slot < kTableSlots; slot += count) {
      if (std::count(&slots_[slot], &slots_[slot] + count, source) == count) return slot;
    }
    const int slot = static_cast<int>(RoundUp(next_slot_, count)) % kTableSlots;
    next_slot_ = slot + count;
    std::fill_n(&slots_[slot], count, source);
    sequencer_.Add(Dma{kConstantRegion, source, kShramRegion,
                       chip_.table_address() + slot * kSlotBytes, std::ssize(table)});
    return slot;
  }

  const Network& network_;
  const std::vector<Address>& buffers_;
  const Chip& chip_;
  ConstantPool& constants_;
  std::vector<Address> stores_;
  std::unordered_map<const PackedWeights*, std::pair<Stream, Stream>> stored_weights_;
  // The constant that each slot holds a part of.
  std::array<std::optional<int64_t>, kTableSlots> slots_;
  int next_slot_ = 0;
  Sequencer sequencer_;
  std::vector<const ir::Node*> nodes_;
  std::unordered_map<const ir::Node*, int64_t> constant_bytes_;
};

}  // namespace

int64_t ConstantPool::Add(const std::string& bytes) {
  const auto [entry, is_new] = offsets_.try_emplace(bytes, std::ssize(bytes_));
  if (is_new) {
    bytes_ += bytes;
    bytes_.resize(RoundUp(std::ssize(bytes_), 16));
  }
  return entry->second;
}

Emission Emit(const Network& network, const Schedule& schedule, const std::vector<Address>& buffers,
              const Chip& chip, ConstantPool& constants) {
  Emitter emitter(network, schedule, buffers, chip, constants);
  for (const Task& task : schedule.tasks) emitter.Add(task);
  return std::move(emitter).Finish();
}

}  // namespace regraft::backends::ethos_u
