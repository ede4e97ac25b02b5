// Runs neighbouring layers stripe by stripe, so that only a ring of rows lies between them.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_CASCADE_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_CASCADE_H_

#include <map>
#include <vector>

#include "backends/ethos_u/compiler/layer.h"

namespace regraft::backends::ethos_u {

struct Cascade {
  // In the order to run them in, with all channels.
  std::vector<Piece> stripes;
  // For each layer from the first: the rows of its usual stripe.
  std::vector<int64_t> stripe_rows;
  // For each store between the layers.
  std::map<size_t, int64_t> ring_rows;
};

// Whether only the last of these layers has a result that others need, and the rest fit in rings.
bool MayCascade(const Network& network, size_t first, size_t last);

// The last layer's stripes have `rows` rows, and start at the bottom if `is_upward`.
Cascade CascadeOf(const Network& network, size_t first, size_t last, int64_t rows, bool is_upward);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_CASCADE_H_
