// A convolution's weights and scale records, as the NPU reads them.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_WEIGHTS_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_WEIGHTS_H_

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "backends/ethos_u/compiler/blocks.h"
#include "backends/ethos_u/compiler/layer.h"
#include "backends/ethos_u/stream/chip.h"

namespace regraft::backends::ethos_u {

// Those of some output channels, as they lie in a buffer: the records, and then the weights.
struct PackedWeights {
  std::string bytes;
  // With bases that count from the start.
  std::array<Stream, 2> records;
  std::array<Stream, 4> weights;
};

// Gives a convolution the order that wastes least, and on a U85 says whether it is sparse.
void ChooseWeightOrder(const Chip& chip, Layer& layer);

// Whether other layers have the same weights, and these are large enough to be worth storing once.
// Such a layer should not be cut into slices, which would each be compressed in another way.
bool SharesWeights(const Layer& layer);

// Compressing is slow, so each result is kept.
class WeightPacker {
 public:
  explicit WeightPacker(const Chip& chip) : chip_(chip) {}

  // For an operation that has its block, and makes the layer's channels from `first_channel` on.
  const PackedWeights& Pack(const Layer& layer, int64_t first_channel,
                            const KernelOperation& operation);

  // Layers that share weights must order them alike, and the first block that is noted decides how.
  void NoteBlock(const Layer& layer, const Tiling& tiling);
  bool KeepsOrder(const Layer& layer, const Tiling& tiling) const;

 private:
  // The node's constants, and the numbers that decide their order.
  using Key = std::pair<std::vector<const ir::Value*>, std::vector<int64_t>>;

  const Chip& chip_;
  std::map<Key, PackedWeights> packed_;
  // By a key without the records' constants.
  std::map<Key, std::vector<std::string>> streams_;
  std::map<const ir::Value*, Tiling> first_blocks_;
};

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_WEIGHTS_H_
