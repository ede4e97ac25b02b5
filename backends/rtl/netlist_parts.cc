// What a synthesiser will make of a netlist, for its price.

#include <algorithm>
#include <bit>
#include <set>

#include "backends/rtl/netlist.h"

namespace regraft::backends::rtl {
namespace {

// The other bits are the same in all lines, or copies of the sign.
int VaryingBits(const ir::Tensor& lines) {
  loops::Range range{lines.At(0).integer, lines.At(0).integer};
  for (int64_t k = 1; k < lines.size(); ++k)
    range = range.Union({lines.At(k).integer, lines.At(k).integer});
  const uint64_t span = static_cast<uint64_t>(range.high) - static_cast<uint64_t>(range.low);
  return std::min(BitsFor(range), static_cast<int>(std::bit_width(span)) + (span > 0 ? 1 : 0));
}

}  // namespace

Netlist::Id Netlist::Doing(const char* operation, int bits, Id net) {
  nets_[net].operation = operation;
  nets_[net].operation_bits = bits;
  return net;
}

std::vector<Piece> Netlist::Pieces() const {
  std::set<Id> factors;
  for (const Net& net : nets_) {
    if (net.is_used && net.operation == "product")
      factors.insert(net.operands.begin(), net.operands.end());
  }
  std::vector<Piece> pieces;
  // For each net, its lowest bits that are 0, and whether it is wired straight to a product.
  std::vector<int> zeros;
  std::vector<bool> is_product;
  for (Id id = 0; id < nets_.size(); ++id) {
    const Net& net = nets_[id];
    const bool is_register = net.operation == "register";
    const bool follows_product = net.operands.size() == 1 && is_product[net.operands[0]];
    zeros.push_back(is_register ? zeros[net.operands[0]] : net.zeros);
    is_product.push_back(net.operation == "product" || (net.operation.empty() && follows_product));
    if (!net.is_used || net.is_fixed) continue;
    if (net.memory) {
      pieces.push_back({"constant", VaryingBits(*net.memory->constant), net.memory->size});
    } else if (net.count > 0) {
      pieces.push_back({"counter", BitsFor({0, (net.period * net.count) - 1})});
    } else if (is_register) {
      const bool is_beside_product = follows_product || factors.contains(id);
      pieces.push_back({is_beside_product ? "dsp_register" : "register", net.bits - zeros[id]});
    } else if (!net.operation.empty()) {
      Piece piece{std::string(net.operation), net.operation_bits};
      for (const Id operand : net.operands) {
        piece.by_constant = piece.by_constant || nets_[operand].is_fixed;
        if (net.operation == "sum" && !nets_[operand].is_fixed)
          piece.bits = std::clamp(net.bits - zeros[operand], 0, piece.bits);
      }
      pieces.push_back(std::move(piece));
    }
  }
  return pieces;
}

}  // namespace regraft::backends::rtl
