#include "backends/ethos_u/compiler/io_regions.h"

#include <map>

#include "backends/ethos_u/stream/payload.h"
#include "backends/memory/rounding.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace regraft::backends::ethos_u {

Run WithOwnEnds(Run run) {
  if (!run.updates.empty()) {
    throw Error("the NPU keeps the state " + Quoted(run.updates[0].first->name) +
                " in the arena, and with --separate-io-regions nothing stays there. Give only "
                "--cop-format COP2.");
  }
  run.kept = run.inputs;
  run.has_own_outputs = true;
  return run;
}

std::vector<int64_t> IoOffsetsOf(const std::vector<const ir::Value*>& values) {
  std::vector<int64_t> sizes;
  sizes.reserve(values.size());
  for (const ir::Value* value : values) sizes.push_back(value->type.ByteCount());
  return IoOffsets(sizes);
}

int64_t PlaceInIoRegions(const Run& run, const std::vector<Buffer>& buffers,
                         std::vector<Address>& addresses) {
  std::map<const ir::Value*, Address> ends;
  for (const int region : {kInputRegion, kOutputRegion}) {
    const std::vector<const ir::Value*>& values = region == kInputRegion ? run.inputs : run.outputs;
    const std::vector<int64_t> offsets = IoOffsetsOf(values);
    for (size_t k = 0; k < values.size(); ++k) ends[values[k]] = {region, offsets[k]};
  }
  std::vector<Address*> others;
  std::vector<Block> blocks;
  for (size_t k = 0; k < buffers.size(); ++k) {
    const std::vector<const ir::Value*>& values = buffers[k].values;
    if (values.size() == 1 && buffers[k].block.bytes <= RoundUp(values[0]->type.ByteCount(), 16)) {
      addresses[k] = ends.at(values[0]);
    } else if (!values.empty()) {
      throw Error(
          "an input or an output of the NPU has no place of its own, which is a fault in "
          "regraft. Please report it.");
    } else if (addresses[k].region == kArenaRegion) {
      others.push_back(&addresses[k]);
      blocks.push_back(buffers[k].block);
    }
  }
  const Packing packing = Pack(blocks);
  for (size_t k = 0; k < others.size(); ++k) others[k]->base = packing.offsets[k];
  return RoundUp(packing.bytes, 16);
}

}  // namespace regraft::backends::ethos_u
