// The ways to run one layer or a few neighbouring ones, each with its memory and its cycles.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_GROUPS_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_GROUPS_H_

#include <optional>
#include <vector>

#include "backends/ethos_u/compiler/costs.h"
#include "backends/ethos_u/compiler/sequences.h"
#include "backends/strips/options.h"

namespace regraft::backends::ethos_u {

// A stretch of a group's work, and the loads of weights that it must wait for. All are estimates.
struct Phase {
  int64_t cycles = 0;
  // As SpareCycles() gives them.
  int64_t spare_cycles = 0;
  // All that is alive in it.
  int64_t bytes = 0;
  int64_t load_cycles = 0;
  int64_t load_bytes = 0;
  int64_t first_load_bytes = 0;
};

struct Group : strips::Option {
  // Of the last layer.
  int64_t stripe_rows = 0;
  // For each layer. One that runs whole has a tactic for each slice of its channels.
  std::vector<Tactic> tactics;
  std::vector<Phase> phases;
  // An estimate of those that stripes, slices and DMAs add.
  int64_t command_bytes = 0;
  // Whether its result goes to the same end of the arena as its input, and not to the other.
  bool keeps_end = false;
  // Whether its weights are in a buffer that all their users share.
  bool keeps_weights = false;
};

// For each layer, the bytes of the stores that are alive when it begins.
std::vector<int64_t> CarriedBytes(const Network& network);

// For each layer, the groups that end with it. Without `may_stripe`, feature maps stay whole.
// The weights in `kept` stay in SRAM from their first user to their last.
strips::Options<Group> GroupsOf(const Network& network, Costs& costs, bool may_stripe,
                                const WeightUsers& kept = {});

// The largest store that these layers read from outside, and that nothing needs after them.
std::optional<size_t> ConsumedStore(const Network& network, size_t first, size_t last);

// The store that a layer can overwrite element by element, if it runs whole.
std::optional<size_t> OverwrittenStore(const Network& network, size_t index);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_GROUPS_H_
