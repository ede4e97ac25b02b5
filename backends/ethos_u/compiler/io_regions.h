// A stream whose inputs and outputs have regions of their own, as with --separate-io-regions.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_IO_REGIONS_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_IO_REGIONS_H_

#include <cstdint>
#include <vector>

#include "backends/ethos_u/compiler/network.h"
#include "backends/memory/plan.h"

namespace regraft::backends::ethos_u {

// The same run, but it only reads its inputs, and no output shares its bytes with another value.
// Throws an Error if it updates a state.
Run WithOwnEnds(Run run);

// Where each value is in its region, and then the size of the region.
std::vector<int64_t> IoOffsetsOf(const std::vector<const ir::Value*>& values);

// Gives an address to each buffer of such a run that is not in fast memory. Returns the bytes that
// those in region 1 take.
int64_t PlaceInIoRegions(const Run& run, const std::vector<Buffer>& buffers,
                         std::vector<Address>& addresses);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_IO_REGIONS_H_
