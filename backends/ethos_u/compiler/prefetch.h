// Weights and tables are loaded in the order of their use, and as long before it as memory allows.
// So the port to the constants works while the multipliers are busy with layers that have few.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_PREFETCH_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_PREFETCH_H_

#include <vector>

#include "backends/ethos_u/compiler/costs.h"
#include "backends/memory/map.h"

namespace regraft::backends::ethos_u {

// Whether the memory plan has a place for each buffer of weights. That packs tighter, and to leave
// them out keeps the free bytes together.
enum class Weights : uint8_t { kReserved, kLeftOut };

// Moves each buffer, in order, to the gap below `limit` that is free soonest, but not before the
// tick `start`. `taken` is all that the plan holds. One that has no place may exceed the limit.
void MoveToEarlierGaps(std::vector<Span>& buffers, Weights weights, const std::vector<Span>& taken,
                       size_t start, int64_t limit);

// The numbers are those of tasks.
struct Load {
  Dma dma;
  // From this one on, its destination is not needed for anything else.
  size_t free_from = 0;
  size_t user = 0;
  // The one whose commands it comes before.
  size_t position = 0;
};

// Gives each load the first position at which it will not hold up the commands behind it, and joins
// neighbours where no task then waits longer. The loads are in the order of their users.
std::vector<Load> Positioned(const std::vector<Load>& loads, const std::vector<Cost>& tasks,
                             const Machine& machine);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_PREFETCH_H_
