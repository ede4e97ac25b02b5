#include "backends/ethos_u/stream/chain_checks.h"

#include <algorithm>
#include <string>
#include <tuple>

#include "backends/ethos_u/stream/geometry.h"

namespace regraft::backends::ethos_u {

namespace {

int InputsInMemory(const KernelOperation& operation) {
  return (geometry::ReadsIfm(operation) ? 1 : 0) + (geometry::ReadsIfm2(operation) ? 1 : 0);
}

}  // namespace

void ChainCheck::Add(const KernelOperation& operation) {
  if (is_open() || geometry::ContinuesChain(operation)) CheckFollower(operation);
  if (geometry::HasWindow(operation)) CheckSums(operation);
  if (operation.ofm.storage != Storage::kChained) return members_.clear();
  if (operation.command == Command::kResize || geometry::IsPool(operation, PoolMode::kNone))
    object_("chain", "This operation cannot begin a chain.");
  if (members_.size() + 1 >= kLongestChain ||
      operation.ofm.region + 1 >= static_cast<int>(kLongestChain)) {
    object_("chain", "A chain has at most 4 operations, and 3 buffers between them.");
    return members_.clear();
  }
  members_.push_back(&operation);
}

void ChainCheck::Interrupt(const char* what) {
  if (is_open()) object_("chain", std::string(what) + " comes before the end of a chain.");
  members_.clear();
}

void ChainCheck::CheckFollower(const KernelOperation& operation) const {
  if (!is_open() || !geometry::ContinuesChain(operation) ||
      operation.command != Command::kElementwise)
    return object_("chain", "A chained result must go straight to an elementwise operation.");
  const KernelOperation& head = *members_.front();
  if (operation.ofm_shape != head.ofm_shape || operation.block != head.block ||
      operation.micro_block != head.micro_block)
    object_("chain", "The operations of a chain must have one shape, block and micro-block.");
  const auto check_operand = [&](const FeatureMap& map, const Broadcast& broadcast) {
    const auto gives_it = [&](const KernelOperation* member) {
      return member->ofm.region == map.region && member->ofm.element_bytes == map.element_bytes &&
             member->ofm.is_signed == map.is_signed;
    };
    if (map.storage == Storage::kChained &&
        (broadcast.any() || std::ranges::none_of(members_, gives_it)))
      object_("chain",
              "No earlier operation of the chain gives an operand of this type and shape in this "
              "buffer.");
  };
  check_operand(operation.ifm, operation.ifm_broadcast);
  check_operand(operation.ifm2, operation.ifm2_broadcast);
  int inputs = InputsInMemory(operation);
  for (const KernelOperation* member : members_) inputs += InputsInMemory(*member);
  if (inputs > kMostChainInputs)
    object_("chain", "A chain reads at most 3 feature maps from memory.");
}

void ChainCheck::CheckSums(const KernelOperation& operation) {
  const auto form = [](const KernelOperation& each) {
    return std::tie(each.ofm_shape, each.block, each.micro_block, each.accumulator);
  };
  if (operation.accumulator_input == AccumulatorInput::kKept &&
      (keeper_ == nullptr || form(*keeper_) != form(operation)))
    object_("chain", "The operation before it keeps no sums of this shape, block and width.");
  keeper_ = operation.keeps_sums ? &operation : nullptr;
}

}  // namespace regraft::backends::ethos_u
