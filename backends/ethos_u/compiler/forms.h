// The same nodes can be made into layers in several ways. Which is best shows only in the schedule.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_FORMS_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_FORMS_H_

#include <vector>

#include "backends/ethos_u/compiler/network.h"

namespace regraft::backends::ethos_u {

// Each form has a network for each run. The first keeps the graph's order, and copies least. The
// others keep fewer bytes alive, or else allow more stripes.
std::vector<std::vector<Network>> FormsOf(const ir::Graph& graph, std::vector<Run> runs,
                                          const Chip& chip, bool may_stripe);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_FORMS_H_
