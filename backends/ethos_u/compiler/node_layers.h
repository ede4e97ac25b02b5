// Reads the npu.* operators of rules/ops/npu, whose attributes are the hardware's own settings.

#ifndef REGRAFT_BACKENDS_ETHOS_U_COMPILER_NODE_LAYERS_H_
#define REGRAFT_BACKENDS_ETHOS_U_COMPILER_NODE_LAYERS_H_

#include <string>
#include <string_view>
#include <vector>

#include "backends/ethos_u/compiler/layer.h"

namespace regraft::backends::ethos_u {

const ir::Attribute& AttributeOf(const ir::Node& node, const std::string& name);

template <typename Type>
const Type& Get(const ir::Node& node, std::string_view name) {
  return std::get<Type>(AttributeOf(node, std::string(name)));
}

// `inputs` are the node's feature maps: one, or two for a product and some elementwise modes.
Layer LayerOf(const ir::Node& node, const std::vector<View>& inputs, const View& output,
              const Chip& chip);

// These serve `node`, which only moves elements.
Layer CopyLayer(const ir::Node& node, View from, View to);
// The value must have at most 16 bits.
Layer FillLayer(const ir::Node& node, int64_t value, const View& to);

// The rest are for a U85. Axis k of `to` is axis `order[k]` of `from`.
Layer PermutingLayer(const ir::Node& node, const View& from, const View& to,
                     const std::vector<int64_t>& order);
Layer ReversingLayer(const ir::Node& node, const View& from, const View& to, int64_t axis);
// The indices must be dense, and in range.
Layer GatheringLayer(const ir::Node& node, const View& from, const View& indices, const View& to);
// The minimum or the maximum of int32 and a number.
Layer LimitingLayer(const ir::Node& node, ElementwiseMode mode, int64_t limit, const View& from,
                    const View& to);

}  // namespace regraft::backends::ethos_u

#endif  // REGRAFT_BACKENDS_ETHOS_U_COMPILER_NODE_LAYERS_H_
