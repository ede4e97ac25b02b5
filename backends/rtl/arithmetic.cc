// The products and quotients of a netlist, in steps that each fit in a cycle.

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "backends/rtl/netlist.h"
#include "backends/rtl/verilog.h"

namespace regraft::backends::rtl {
namespace {

using Ids = std::vector<Netlist::Id>;

// Of the signed factors that one DSP slice takes, in most FPGAs.
constexpr int kFactorBits = 18;
// A product that is a sum of so few terms is not worth a DSP slice.
constexpr int kMostTerms = 3;

}  // namespace

Netlist::Id Netlist::Raise(const std::string& hint, Id net, int places, int bits) {
  if (places == 0) return Slice(hint, net, 0, bits);
  if (places >= bits) return Constant(0);
  bits = std::min(bits, nets_[net].bits + places);
  const Id raised = Wire(hint, bits, 0, {net}, [&](const Ids& in) {
    return absl::StrCat("{", Bits(in[0], 0, bits - places), ", ", places, "'d0}");
  });
  nets_[raised].zeros = std::min(nets_[net].zeros + places, bits - 1);
  return raised;
}

Netlist::Id Netlist::Combine(const std::string& hint, Id a, const char* sign, Id b, int bits) {
  if (nets_[b].constant == 0) return a;
  if (nets_[a].constant == 0 && *sign == '+') return b;
  bits = std::min(bits, std::max(nets_[a].bits, nets_[b].bits) + 1);
  return Infix(hint, bits, CarryDelay(bits), a, sign, b);
}

// Writes the factor with the digits -1, 0 and 1, and gives up if it has too many that are not 0.
std::optional<Netlist::Id> Netlist::MultiplyByShifts(const std::string& hint, Id a, int64_t factor,
                                                     int bits) {
  std::vector<std::pair<int, const char*>> digits;
  for (int place = 0; factor != 0; ++place) {
    const bool is_negative = (factor & 3) == 3;
    if ((factor & 1) != 0) digits.emplace_back(place, is_negative ? "-" : "+");
    factor = (factor >> 1) + (is_negative ? 1 : 0);
  }
  if (std::ssize(digits) > kMostTerms) return std::nullopt;
  Id total = Constant(0);
  for (size_t k = digits.size(); k-- > 0;)
    total = Combine(hint, total, digits[k].second, Raise("term", a, digits[k].first, bits), bits);
  return total;
}

// The highest bit of `b` counts negatively.
Netlist::Id Netlist::MultiplyByRows(const std::string& hint, Id a, Id b, int bits) {
  Id total = Constant(0);
  for (int k = 0; k < nets_[b].bits; ++k) {
    const Id row = Infix("row", nets_[a].bits, 1, a, "&", Slice("digit", b, k, 1));
    total =
        Combine(hint, total, k + 1 < nets_[b].bits ? "+" : "-", Raise("term", row, k, bits), bits);
  }
  return total;
}

Netlist::Id Netlist::Multiply(const std::string& hint, Id a, Id b, int bits) {
  bits = std::min(bits, nets_[a].bits + nets_[b].bits);
  const int zeros = nets_[a].zeros + nets_[b].zeros;
  if (zeros >= bits) return Constant(0);
  for (Id* factor : {&a, &b}) {
    const int from = nets_[*factor].zeros;
    *factor = Slice("factor", *factor, from, std::min(nets_[*factor].bits - from, bits - zeros));
  }
  if (zeros > 0) return Raise(hint, Multiply(hint, a, b, bits - zeros), zeros, bits);

  for (const auto& [factor, other] : {std::pair{b, a}, std::pair{a, b}}) {
    const std::optional<int64_t> value = nets_[factor].constant;
    if (const auto product = value ? MultiplyByShifts(hint, other, *value, bits) : std::nullopt)
      return *product;
  }
  if (nets_[a].bits < nets_[b].bits) std::swap(a, b);
  if (nets_[b].bits <= kMostTerms) return MultiplyByRows(hint, a, b, bits);
  if (nets_[a].bits <= kFactorBits) return Infix(hint, bits, kCycleDelay, a, "*", b);
  constexpr int kCut = kFactorBits - 1;
  const Id low = Multiply("partial", Decode("low", a, ir::DType::Int(kCut, false)), b, bits);
  const Id high = Multiply("partial", Slice("high", a, kCut, nets_[a].bits - kCut), b, bits - kCut);
  return Combine(hint, low, "+", Raise("term", high, kCut, bits), bits);
}

// It is -1 or 0.
Netlist::Id Netlist::SignOf(Id net) { return Slice("sign", net, nets_[net].bits - 1, 1); }

Netlist::Id Netlist::NegateIf(const std::string& hint, Id condition, Id net) {
  return Select(condition, Combine(hint, Constant(0), "-", net, nets_[net].bits + 1), net);
}

Netlist::Id Netlist::DivideBitByBit(const loops::Expr& expr, Id a, Id b, const std::string& hint) {
  struct Operand {
    Id sign = 0;
    Id size = 0;
    int bits = 0;
  };
  const auto take_apart = [&](Id net, const loops::Expr& code) -> Operand {
    const bool has_sign = code.kind == loops::Kind::kInt && code.range.low < 0;
    const Id sign = has_sign ? SignOf(net) : Constant(0);
    return {sign, NegateIf("size", sign, net), std::max(nets_[net].bits - (has_sign ? 0 : 1), 2)};
  };
  const Operand dividend = take_apart(a, *expr.operands[0]);
  const Operand divisor = take_apart(b, *expr.operands[1]);
  int level = 0;
  for (const Id net : {dividend.size, divisor.size})
    level = std::max(level, nets_[net].level + (nets_[net].delay > 0 ? 1 : 0));
  a = At(dividend.size, level);
  b = At(divisor.size, level);

  const std::string a_bits = Bits(a, 0, dividend.bits);
  const std::string b_bits = Bits(b, 0, divisor.bits);
  const auto [entry, is_new] = known_.try_emplace(a_bits + " / " + b_bits, nets_.size());
  if (is_new) {
    const int bits = dividend.bits + divisor.bits;
    const std::string name = names_.New("division");
    const std::string divider =
        InstanceText("rg_divide",
                     {{"A_BITS", absl::StrCat(dividend.bits)},
                      {"B_BITS", absl::StrCat(divisor.bits)},
                      {"IS_PIPELINE", is_pipeline_ ? "1" : "0"}},
                     names_.New("divider"),
                     {{"clk", "clk"},
                      {"step", is_pipeline_ ? "advance" : absl::StrCat("waited == ", level)},
                      {"a", a_bits},
                      {"b", b_bits},
                      {"y", name}},
                     "");
    Add({.name = name,
         .bits = bits,
         .level = level + dividend.bits + (is_pipeline_ ? 0 : 1),
         .declaration = absl::StrCat("wire signed ", BitRange(bits), " ", name, ";\n", divider),
         .operands = {a, b},
         .operation = "quotient",
         .operation_bits = is_pipeline_ ? dividend.bits * divisor.bits : bits});
  }
  const bool is_quotient = expr.op() == loops::Op::kDivide;
  const int from = is_quotient ? 0 : dividend.bits;
  const int bits = is_quotient ? dividend.bits : divisor.bits;
  const Id size = Wire(hint, bits + 1, 0, {entry->second}, [&](const Ids& in) {
    return absl::StrCat("{1'b0, ", Bits(in[0], from, bits), "}");
  });
  const bool has_two_signs = is_quotient && nets_[divisor.sign].constant != 0;
  return NegateIf(
      hint, has_two_signs ? Infix("sign", 1, 1, dividend.sign, "^", divisor.sign) : dividend.sign,
      size);
}

Netlist::Id Netlist::Divide(const loops::Expr& expr, Id a, Id b, const std::string& hint) {
  constexpr int kLongestShift = 62;
  const bool is_quotient = expr.op() == loops::Op::kDivide;
  const Net dividend = nets_[a];
  const int64_t divisor = nets_[b].constant.value_or(0);
  if (divisor > 0 && dividend.count > 0 && dividend.count % divisor == 0) {
    return is_quotient ? Counter(dividend.period * divisor, dividend.count / divisor)
                       : Counter(dividend.period, divisor);
  }
  const int log = AddressBits(divisor);
  const int shift = dividend.bits - 1 + log;
  const bool is_power = divisor > 1 && std::has_single_bit(static_cast<uint64_t>(divisor));
  if (!is_power && (divisor <= 0 || shift > kLongestShift)) return DivideBitByBit(expr, a, b, hint);

  // A shift rounds down, so a negative dividend needs a correction.
  const bool has_sign = expr.kind == loops::Kind::kInt && expr.operands[0]->range.low < 0;
  const int delay = CarryDelay(dividend.bits);
  Id quotient = a;
  if (is_power) {
    if (has_sign)
      quotient = Infix("biased", std::max(dividend.bits, log + 1), delay, a, "+",
                       Infix("bias", log + 1, 0, SignOf(a), "&", Constant(divisor - 1)));
    quotient = Slice("quotient", quotient, log, dividend.bits);
  } else {
    const Id reciprocal = Constant((int64_t{1} << shift) / divisor + 1);
    const Id scaled = Multiply("scaled", a, reciprocal, dividend.bits + nets_[reciprocal].bits);
    quotient = Slice("quotient", scaled, shift, dividend.bits);
    if (has_sign) quotient = Infix("quotient", dividend.bits, delay, quotient, "-", SignOf(a));
  }
  if (is_quotient) return quotient;
  const int bits = BitsFor(expr.kind, expr.range);
  return Infix(hint, bits, delay, a, "-", Multiply("multiple", quotient, b, bits));
}

}  // namespace regraft::backends::rtl
