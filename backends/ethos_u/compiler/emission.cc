#include "backends/ethos_u/compiler/emission.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <variant>

#include "backends/ethos_u/compiler/blocks.h"
#include "backends/ethos_u/compiler/prefetch.h"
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
          const Machine& machine, ConstantPool& constants)
      : network_(network),
        schedule_(schedule),
        buffers_(buffers),
        machine_(machine),
        chip_(machine.chip),
        constants_(constants),
        is_loaded_(buffers.size()) {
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
    for (const Layer& layer : network.layers) {
      if (!layer.table.empty()) AddConstant(layer.table, layer);
    }
    tables_end_ = std::ssize(constants.bytes());
  }

  void Add(const Task& task) {
    const Layer& layer = network_.layers[task.piece.layer];
    if (layer.is_gather) {
      const Dma dma = DmaFor(network_, layer, stores_);
      costs_.push_back(EstimateDma(dma, chip_, machine_.mode));
      works_.emplace_back(dma);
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
    costs_.push_back(CostOf(chain, machine_));
    works_.emplace_back(std::move(chain));
  }

  Emission Finish() && {
    Sequencer sequencer(chip_);
    std::vector<const ir::Node*> nodes;
    const auto add = [&](const auto& work, size_t task) {
      sequencer.Add(work);
      nodes.resize(sequencer.operations().size(),
                   network_.layers[schedule_.tasks[task].piece.layer].node);
    };
    const std::vector<Load> loads = Positioned(loads_, costs_, machine_);
    auto load = loads.begin();
    for (size_t task = 0; task < works_.size(); ++task) {
      for (; load != loads.end() && load->position == task; ++load) add(load->dma, load->user);
      std::visit([&](const auto& work) { add(work, task); }, works_[task]);
      const auto& followers = network_.layers[schedule_.tasks[task].piece.layer].followers;
      std::ranges::transform(followers, nodes.end() - std::ssize(followers), &Follower::node);
    }
    return {sequencer.operations(), std::move(nodes), std::move(constant_bytes_)};
  }

 private:
  int64_t AddConstant(const std::string& bytes, const Layer& user) {
    const int64_t before = std::ssize(constants_.bytes());
    const int64_t offset = constants_.Add(bytes);
    constant_bytes_[user.node] += std::ssize(constants_.bytes()) - before;
    return offset;
  }

  // For the task that is being added.
  void AddLoad(const Dma& dma, size_t free_from) {
    loads_.push_back({dma, free_from, works_.size()});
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
        if (is_loaded_[*task.weight_buffer]) return;
        AddLoad({kConstantRegion, source, buffer.region, buffer.base + offset, bytes},
                schedule_.buffers[*task.weight_buffer].block.spans[0].first);
      };
      const bool are_together = records.base + records.bytes == weights.base;
      load(records.base, 0, records.bytes + (are_together ? weights.bytes : 0));
      if (!are_together) load(weights.base, records.bytes, weights.bytes);
      is_loaded_[*task.weight_buffer] = true;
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
    const auto holds_it = [&](int slot) {
      return std::ranges::all_of(std::views::iota(0, count), [&](int k) {
        return slots_[slot + k] == source + k * kSlotBytes;
      });
    };
    int slot = 0;
    while (slot < kTableSlots && !holds_it(slot)) slot += count;
    if (slot == kTableSlots) {
      slot = static_cast<int>(RoundUp(next_slot_, count)) % kTableSlots;
      // The tables lie in the order of their use, so those that come next can come with it.
      const auto following = static_cast<int>(
          std::min<int64_t>((tables_end_ - source) / kSlotBytes, TablesPerLoad(machine_)));
      const int loaded = std::max(count, std::min(following, kTableSlots - slot));
      next_slot_ = slot + loaded;
      for (int k = 0; k < loaded; ++k) slots_[slot + k] = source + k * kSlotBytes;
      const size_t* const first = &slots_free_from_[slot];
      AddLoad(
          {kConstantRegion, source, kShramRegion, chip_.table_address() + slot * kSlotBytes,
           int64_t{loaded} * kSlotBytes},
          chip_.shares_table_banks() ? works_.size() : *std::max_element(first, first + loaded));
    }
    std::fill_n(&slots_free_from_[slot], count, works_.size() + 1);
    return slot;
  }

  const Network& network_;
  const Schedule& schedule_;
  const std::vector<Address>& buffers_;
  const Machine& machine_;
  const Chip& chip_;
  ConstantPool& constants_;
  std::vector<Address> stores_;
  std::unordered_map<const PackedWeights*, std::pair<Stream, Stream>> stored_weights_;
  int64_t tables_end_ = 0;
  // Where the bytes in each slot came from.
  std::array<std::optional<int64_t>, kTableSlots> slots_;
  int next_slot_ = 0;
  // For each slot, the task after the latest that has used it.
  std::array<size_t, kTableSlots> slots_free_from_ = {};
  // For each buffer.
  std::vector<bool> is_loaded_;
  // For each task.
  std::vector<std::variant<Chain, Dma>> works_;
  std::vector<Cost> costs_;
  std::vector<Load> loads_;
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
              const Machine& machine, ConstantPool& constants) {
  Emitter emitter(network, schedule, buffers, machine, constants);
  for (const Task& task : schedule.tasks) emitter.Add(task);
  return std::move(emitter).Finish();
}

}  // namespace regraft::backends::ethos_u
