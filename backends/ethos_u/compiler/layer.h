// A layer is one kernel operation over whole feature maps. Scheduling cuts it into pieces.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_LAYER_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_LAYER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/ethos_u/compiler/view.h"
#include "backends/ethos_u/stream/geometry.h"

namespace regraft::backends::ethos_u {

// An elementwise operation that is chained to the one before it, and takes its result as the IFM.
struct Follower {
  const ir::Node* node = nullptr;
  KernelOperation operation;
  std::optional<View> ifm2;
};

struct Layer {
  // What it is for. A convolution's node has its weights.
  const ir::Node* node = nullptr;
  // All that is the same for each piece. The window has the whole map's pads, but for the bottom.
  KernelOperation operation;
  View ifm;
  std::optional<View> ifm2;
  View ofm;
  // The input's rows, after any upscaling.
  int64_t extent_rows = 0;
  // The bytes of its look-up table, if it has one.
  std::string table;
  // An average whose scale only stands in for the division that padding would bring.
  bool is_mean = false;

  // The last of these gives the output.
  std::vector<Follower> followers;
  // A DMA that takes the pixels of `ifm` which `ifm2` lists, in each row. Its `operation` is a copy
  // that only stands in for its cost.
  bool is_gather = false;

  // Whether its views and its window have rows and columns exchanged, as sideways.h says.
  bool is_sideways = false;

  bool has_weights() const { return geometry::HasWeights(operation); }
  std::vector<const View*> Inputs() const;
  // Its inputs and its output.
  std::vector<View*> Views();
  // The rows of one of its inputs that these rows of the output need.
  Interval RowsNeeded(const View& input, const Interval& rows) const;
  // A stripe may begin at each multiple of this many rows.
  int64_t RowGranule() const;
  // Whether each output reads only the element in its own place, of this input and its store.
  bool ReadsInPlace(const View& input) const;
};

// The layers of one command stream, in order.
struct Network {
  std::vector<Store> stores;
  std::vector<Layer> layers;
};

// Some rows and channels of a layer's output.
struct Piece {
  size_t layer = 0;
  Interval rows;
  Interval channels;
};

// A kernel operation, and any that are chained to it.
struct Chain {
  KernelOperation head;
  std::vector<KernelOperation> followers;

  const KernelOperation& last() const { return followers.empty() ? head : followers.back(); }
  // Gives the followers the head's block, and all that goes with it.
  void ShareBlock();
};

// The operations for a piece, without a block and weights. There is an address for each store.
Chain ChainFor(const Network& network, const Piece& piece, const std::vector<Address>& addresses);
// For a gather, which is always one piece.
Dma DmaFor(const Network& network, const Layer& layer, const std::vector<Address>& addresses);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_LAYER_H_
