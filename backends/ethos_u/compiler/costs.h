// What a piece of a layer is estimated to cost, and the block with which it costs least.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_COSTS_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_COSTS_H_

#include <map>
#include <tuple>
#include <vector>

#include "backends/ethos_u/compiler/blocks.h"
#include "backends/ethos_u/compiler/machine.h"
#include "backends/ethos_u/compiler/weights.h"
#include "backends/ethos_u/stream/estimate.h"

namespace regraft::backends::ethos_u {

// A load so long that the memory's latency does not matter.
inline constexpr int64_t kLongLoad = 1 << 20;

Cost CostOf(Chain& chain, const Machine& machine);
// For a DMA of constants to the private region, with the ports to itself.
int64_t StagingCycles(int64_t bytes, const Machine& machine);
// How many such cycles go by beside a kernel operation.
int64_t SpareCycles(const Cost& kernel, const Machine& machine);

// Of 256 bytes. It is more than one where the wait for a DMA is longer than the copying.
int64_t TablesPerLoad(const Machine& machine);

// How a layer runs.
struct Tactic {
  Tiling tiling;
  // Whether DMA brings its weights into SRAM, and for how many output channels at a time.
  bool is_staged = false;
  int64_t slice_depth = 0;

  auto operator<=>(const Tactic&) const = default;
};

class Costs {
 public:
  Costs(const Network& network, const Machine& machine, WeightPacker& packer);

  // With the best block for stripes of so many rows.
  Tactic Choose(size_t layer, int64_t rows, bool is_staged, int64_t slice_depth);
  // Of one slice of one stripe.
  Cost Of(size_t layer, int64_t rows, const Tactic& tactic);
  // With its records. The real size depends a little on the block.
  int64_t WeightBytes(size_t layer, int64_t depth) const;
  // The constants and the commands, if each layer is one operation.
  int64_t FlashBytes() const;
  const Machine& machine() const { return machine_; }

 private:
  Chain Sample(size_t layer, int64_t rows, const Tactic& tactic) const;

  const Network& network_;
  const Machine& machine_;
  WeightPacker& packer_;
  std::vector<Address> addresses_;
  std::vector<int64_t> weight_bytes_;
  std::map<std::tuple<size_t, int64_t, Tactic>, Tiling> tilings_;
  std::map<std::tuple<size_t, int64_t, Tactic>, Cost> costs_;
};

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_COSTS_H_
