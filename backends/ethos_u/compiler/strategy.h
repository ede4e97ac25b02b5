// Cuts a network into groups: the fastest sequence of them that stays within some memory.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_STRATEGY_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_STRATEGY_H_

#include <vector>

#include "backends/ethos_u/compiler/groups.h"

namespace regraft::backends::ethos_u {

struct Strategy {
  std::vector<Group> groups;
  // Estimates, as in Group. The groups cannot run in less than `least_bytes`, and the rest of
  // `bytes` is for weights that are loaded early.
  int64_t least_bytes = 0;
  int64_t bytes = 0;
  int64_t cycles = 0;
  int64_t command_bytes = 0;
};

// The limit must be at least LeastPeak(). A byte of commands counts as `cycles_per_byte`.
// The more `gaps` the free bytes are taken to lie in, the smaller the loads.
Strategy FastestWithin(const strips::Options<Group>& groups, int64_t limit, double cycles_per_byte,
                       int gaps, const Machine& machine);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_STRATEGY_H_
