#include "backends/rtl/netlist.h"

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "backends/rtl/verilog.h"
#include "engine/base/error.h"

namespace regraft::backends::rtl {
namespace {

using loops::Op;
using Ids = std::vector<Netlist::Id>;

// As a signed number.
int64_t BitsOf(int64_t value, int from, int bits) {
  const int spare = std::max(64 - bits, 0);
  return static_cast<int64_t>(static_cast<uint64_t>(value >> std::min(from, 63)) << spare) >> spare;
}

}  // namespace

int BitsFor(loops::Range range) {
  const auto size = [](int64_t value) { return static_cast<uint64_t>(value < 0 ? ~value : value); };
  return 1 + static_cast<int>(std::bit_width(std::max(size(range.low), size(range.high))));
}

int BitsFor(loops::Kind kind, loops::Range range) {
  return kind == loops::Kind::kUnsigned ? ir::kUInt64.bits + 1 : BitsFor(range);
}

Netlist::Netlist(bool is_pipeline, Leaves leaves, std::string prefix)
    : is_pipeline_(is_pipeline),
      leaves_(std::move(leaves)),
      prefix_(std::move(prefix)),
      names_(VerilogIdentifiers()) {
  for (const char* name : {"advance", "takes", "unused"}) names_.Reserve(name);
}

Netlist::Id Netlist::Add(Net net) {
  nets_.push_back(std::move(net));
  return nets_.size() - 1;
}

Netlist::Id Netlist::Constant(int64_t value) {
  const int zeros = value == 0 ? 0 : std::countr_zero(static_cast<uint64_t>(value));
  return Add(
      {.bits = BitsFor({value, value}), .zeros = zeros, .is_fixed = true, .constant = value});
}

Netlist::Id Netlist::External(const std::string& name, int bits, bool is_fixed) {
  return Add({.name = name, .bits = bits, .is_fixed = is_fixed});
}

std::string Netlist::Bits(Id net, int from, int bits) {
  Net& source = nets_[net];
  if (source.constant) {
    const int64_t value = BitsOf(*source.constant, from, bits);
    const auto code = static_cast<uint64_t>(value);
    return value < 0 ? absl::StrCat("{-", bits, "'d", 0 - code, "}")
                     : absl::StrCat(bits, "'d", code);
  }
  from = std::min(from, source.bits - 1);
  const int own = std::min(bits, source.bits - from);
  source.is_cut = source.is_cut || own < source.bits;
  std::string part = absl::StrCat(source.name, "[", from + own - 1, ":", from, "]");
  if (own == bits) return part;
  return absl::Substitute("{{$0{$1[$2]}}, $3}", bits - own, source.name, source.bits - 1,
                          own == source.bits ? source.name : part);
}

std::string Netlist::Signed(Id net, int bits) {
  if (!nets_[net].constant && nets_[net].bits == bits) return nets_[net].name;
  return absl::StrCat("$signed(", Bits(net, 0, bits), ")");
}

std::string Netlist::Truth(Id net) { return absl::StrCat("(|", Signed(net, nets_[net].bits), ")"); }

std::string Netlist::OnClock(const std::string& name, int bits, const std::string& value) const {
  return absl::Substitute("reg signed $0 $1;\nalways @(posedge clk) $2$1 <= $3;\n", BitRange(bits),
                          name, is_pipeline_ ? "if (advance) " : "", value);
}

int Netlist::SettlingTime(Id net) const {
  return nets_[net].level + (nets_[net].delay >= kCycleDelay ? 1 : 0);
}

Netlist::Id Netlist::At(Id net, int level) {
  while (!nets_[net].is_fixed && nets_[net].level < level &&
         (is_pipeline_ || nets_[net].delay > 0)) {
    const Net early = nets_[net];
    const auto [entry, is_new] = known_.try_emplace("after " + early.name, nets_.size());
    if (is_new) {
      const std::string stem = early.name.substr(0, early.name.rfind("_at"));
      const std::string name = names_.New(absl::StrCat(stem, "_at", early.level + 1));
      Add({.name = name,
           .bits = early.bits,
           .level = early.level + 1,
           .declaration = OnClock(name, early.bits, early.name),
           .operands = {net},
           .operation = "register"});
    }
    net = entry->second;
  }
  return net;
}

Netlist::Id Netlist::Wire(const std::string& hint, int bits, int delay, Ids operands,
                          const std::function<std::string(const Ids&)>& spell) {
  Net net{.bits = bits, .is_fixed = !operands.empty()};
  for (const Id operand : operands) {
    net.level = std::max(
        net.level, nets_[operand].level + (nets_[operand].delay + delay > kCycleDelay ? 1 : 0));
    net.is_fixed = net.is_fixed && nets_[operand].is_fixed;
  }
  for (Id& operand : operands) {
    operand = At(operand, net.level);
    net.delay = std::max(net.delay, nets_[operand].delay);
  }
  net.delay = net.is_fixed ? 0 : net.delay + delay;
  const std::string value = spell(operands);
  const auto [entry, is_new] = known_.try_emplace(absl::StrCat(bits, " ", value), nets_.size());
  if (!is_new) return entry->second;
  net.name = names_.New(hint);
  net.declaration =
      absl::StrCat("wire signed ", BitRange(bits), " ", net.name, " = ", value, ";\n");
  net.operands = std::move(operands);
  return Add(std::move(net));
}

Netlist::Id Netlist::Infix(const std::string& hint, int bits, int delay, Id a, const char* symbol,
                           Id b) {
  const Id result = Wire(hint, bits, delay, {a, b}, [&](const Ids& in) {
    return absl::StrCat(Signed(in[0], bits), " ", symbol, " ", Signed(in[1], bits));
  });
  const bool is_sum = *symbol == '+' || *symbol == '-';
  return Doing(is_sum ? "sum" : *symbol == '*' ? "product" : "bitwise", bits, result);
}

Netlist::Id Netlist::Compare(const std::string& hint, Id a, const char* symbol, Id b) {
  const int bits = std::max(nets_[a].bits, nets_[b].bits);
  const Id truth = Wire(hint, 2, CarryDelay(bits), {a, b}, [&](const Ids& in) {
    return absl::StrCat("{1'b0, ", Signed(in[0], bits), " ", symbol, " ", Signed(in[1], bits), "}");
  });
  return Doing("comparison", bits, truth);
}

Netlist::Id Netlist::Slice(const std::string& hint, Id net, int from, int bits) {
  if (from == 0 && bits >= nets_[net].bits) return net;
  if (const std::optional<int64_t> value = nets_[net].constant)
    return Constant(BitsOf(*value, from, bits));
  const Id part =
      Wire(hint, bits, 0, {net}, [&](const Ids& in) { return Bits(in[0], from, bits); });
  nets_[part].zeros = std::clamp(nets_[net].zeros - from, 0, bits - 1);
  return part;
}

Netlist::Id Netlist::Select(Id condition, Id if_true, Id if_false) {
  if (if_true == if_false) return if_true;
  if (const std::optional<int64_t> truth = nets_[condition].constant)
    return *truth != 0 ? if_true : if_false;
  const int bits = std::max(nets_[if_true].bits, nets_[if_false].bits);
  const Id chosen = Wire("chosen", bits, 1, {condition, if_true, if_false}, [&](const Ids& in) {
    return absl::StrCat(Truth(in[0]), " ? ", Signed(in[1], bits), " : ", Signed(in[2], bits));
  });
  return Doing("choice", bits, chosen);
}

Netlist::Id Netlist::Decode(const std::string& hint, Id code, ir::DType dtype) {
  if (dtype != ir::kBipolar && dtype.is_signed()) return Slice(hint, code, 0, dtype.bits);
  if (const std::optional<int64_t> value = nets_[code].constant;
      value && dtype != ir::kBipolar && (*value >= 0 || dtype.bits < 64))
    return Constant(loops::Apply({Op::kConvert, loops::Kind::kInt, dtype}, {*value}, {0}).integer);
  return Wire(hint, dtype.bits + 1, 0, {code}, [&](const Ids& in) {
    return absl::Substitute(dtype == ir::kBipolar ? "{!$0, 1'b1}" : "{1'b0, $0}",
                            Bits(in[0], 0, dtype.bits));
  });
}

Netlist::Id Netlist::Element(const std::string& hint, const std::string& bits, ir::DType dtype) {
  // It comes out of a FIFO's memory.
  return Decode(hint, Wire(hint, dtype.bits, 1, {}, [&](const Ids&) { return bits; }), dtype);
}

Netlist::Id Netlist::Counter(int64_t period, int64_t count) {
  if (count == 1) return Constant(0);
  const auto [entry, is_new] =
      known_.try_emplace(absl::StrCat("count ", period, " ", count), nets_.size());
  if (!is_new) return entry->second;
  const int bits = AddressBits(count);
  const std::string name = names_.New("position");
  const std::string ends = names_.New("unused_ends");
  const std::string due = period == 1 ? "" : names_.New(name + "_is_due");
  std::string text = absl::Substitute(
      "wire signed [$0:0] $1;\nassign $1[$0] = 0;\nwire [1:0] $2;\n", bits, name, ends);
  if (period > 1) {
    absl::StrAppend(
        &text, "wire ", due, ";\n",
        InstanceText("rg_turns", {{"COUNT", absl::StrCat(period)}}, names_.New(name + "_turns"),
                     {{"clk", "clk"}, {"rst", "rst"}, {"step", "takes"}, {"is_last", due}}, ""));
  }
  text +=
      InstanceText("rg_counter", {{"COUNT", absl::StrCat(count)}}, names_.New(name + "_counter"),
                   {{"clk", "clk"},
                    {"rst", "rst"},
                    {"step", period == 1 ? "takes" : "takes && " + due},
                    {"value", name + BitRange(bits)},
                    {"is_first", ends + "[0]"},
                    {"is_last", ends + "[1]"}},
                   "");
  return Add(
      {.name = name, .bits = bits + 1, .period = period, .count = count, .declaration = text});
}

Netlist::Id Netlist::Fetch(const std::string& array, const loops::Buffer& buffer, Id index) {
  const int level = SettlingTime(index);
  index = At(index, level);
  const std::string value = absl::StrCat(array, "[", Bits(index, 0, AddressBits(buffer.size)), "]");
  const auto [entry, is_new] = known_.try_emplace(value, nets_.size());
  if (is_new) {
    const std::string name = names_.New(array + "_read");
    Add({.name = name,
         .bits = buffer.dtype.bits,
         .level = level + 1,
         .delay = kCycleDelay,
         .declaration = OnClock(name, buffer.dtype.bits, value),
         .operands = {index}});
  }
  return Decode(array + "_value", entry->second, buffer.dtype);
}

Netlist::Id Netlist::Lookup(const loops::BufferPtr& buffer, Id index) {
  if (buffer->size == 0) return Constant(0);
  if (const std::optional<int64_t> place = nets_[index].constant)
    return Constant(buffer->constant->At(std::clamp<int64_t>(*place, 0, buffer->size - 1)).integer);
  std::string& file = files_[buffer];
  if (file.empty()) file = absl::StrCat(prefix_, "_", names_.New(buffer->name));
  const int level = SettlingTime(index);
  index = At(index, level);
  const int bits = buffer->dtype.bits;
  const std::string address = Bits(index, 0, AddressBits(buffer->size));
  const auto [entry, is_new] = known_.try_emplace(file + address, nets_.size());
  if (is_new) {
    const std::string name = names_.New(buffer->name + "_line");
    const std::string rom = InstanceText("rg_rom",
                                         {{"FILE", "\"" + file + "\""},
                                          {"LINES", absl::StrCat(buffer->size)},
                                          {"BITS", absl::StrCat(bits)}},
                                         names_.New(buffer->name + "_rom"),
                                         {{"clk", "clk"},
                                          {"advance", is_pipeline_ ? "advance" : "1'b1"},
                                          {"address", address},
                                          {"data", name}},
                                         "");
    Add({.name = name,
         .bits = bits,
         .level = level + 1,
         .delay = kCycleDelay,
         .declaration = absl::StrCat("wire signed ", BitRange(bits), " ", name, ";\n", rom),
         .operands = {index},
         .memory = buffer});
  }
  return Decode(buffer->name + "_value", entry->second, buffer->dtype);
}

Netlist::Id Netlist::Apply(const loops::Expr& expr, const Ids& operands, const std::string& hint) {
  const int bits = BitsFor(expr.kind, expr.range);
  const Id a = operands[0];
  const Id b = operands.back();
  const auto named = [&](const char* usual) { return hint.empty() ? usual : hint; };
  const auto logical = [&](const char* form) {
    return Wire(named("holds"), 2, 1, {a, b},
                [&](const Ids& in) { return absl::Substitute(form, Truth(in[0]), Truth(in[1])); });
  };
  const std::optional<int64_t> right = nets_[b].constant;
  const auto shifted = [&](int width, const char* symbol) {
    const loops::Expr& count = *expr.operands[1];
    const bool is_small = count.kind == loops::Kind::kInt && count.range.Within({0, 63});
    const int count_bits = is_small ? AddressBits(count.range.high + 1) : 6;
    const Id moved = Wire(named("shifted"), width, kCycleDelay, {a, b}, [&](const Ids& in) {
      return absl::StrCat(Signed(in[0], width), symbol, Bits(in[1], 0, count_bits));
    });
    return Doing("shift", width * count_bits, moved);
  };
  switch (expr.op()) {
    case Op::kSelect:
      return Select(a, operands[1], b);
    case Op::kAnd:
      return logical("{1'b0, $0 && $1}");
    case Op::kOr:
      return logical("{1'b0, $0 || $1}");
    case Op::kNot:
      return logical("{1'b0, !$0}");
    case Op::kAdd:
      return Infix(named("sum"), bits, CarryDelay(bits), a, "+", b);
    case Op::kSubtract:
      return Infix(named("difference"), bits, CarryDelay(bits), a, "-", b);
    case Op::kMultiply:
      return Multiply(named("product"), a, b, bits);
    case Op::kDivide:
    case Op::kRemainder:
      return Divide(expr, a, b, named("divided"));
    case Op::kMin:
      return Select(Compare("is_less", b, "<", a), b, a);
    case Op::kMax:
      return Select(Compare("is_less", a, "<", b), b, a);
    case Op::kNegate:
      return Infix(named("negated"), bits, CarryDelay(bits), Constant(0), "-", a);
    case Op::kAbs:
      return NegateIf(named("size"), SignOf(a), a);
    case Op::kShiftLeft:
      return right ? Raise(named("shifted"), a, static_cast<int>(*right & 63), bits)
                   : shifted(bits, " << ");
    case Op::kShiftRight:
      return right ? Slice(named("shifted"), a, static_cast<int>(*right & 63), bits)
                   : shifted(nets_[a].bits, " >>> ");
    case Op::kBitAnd:
      return Infix(named("masked"), bits, 1, a, "&", b);
    case Op::kBitOr:
      return Infix(named("merged"), bits, 1, a, "|", b);
    case Op::kBitXor:
      return Infix(named("flipped"), bits, 1, a, "^", b);
    case Op::kEqual:
      return Compare(named("is_equal"), a, "==", b);
    case Op::kNotEqual:
      return Compare(named("differs"), a, "!=", b);
    case Op::kLess:
      return Compare(named("is_less"), a, "<", b);
    case Op::kLessOrEqual:
      return Compare(named("is_at_most"), a, "<=", b);
    case Op::kBitLength:
      return Wire(named("length"), 8, kCycleDelay, {a}, [&](const Ids& in) {
        const int sign = nets_[in[0]].bits - 1;
        std::string text;
        for (int k = sign; k-- > 0;)
          absl::StrAppend(&text, Bits(in[0], k, 1), " != ", Bits(in[0], sign, 1), " ? 8'd", k + 1,
                          "\n    : ");
        return text + "8'd0";
      });
    default:
      break;
  }
  const ir::DType to = expr.operation.dtype;
  if (expr.op() == Op::kConvert && to != ir::kBipolar && !to.is_bool())
    return Decode(named("wrapped"), a, to);
  throw Refusal("It has an operation that cannot be written in Verilog.");
}

Netlist::Id Netlist::Compute(const loops::Expr& expr, const std::string& hint) {
  if (expr.is_constant()) return Constant(expr.constant.integer);
  if (expr.op() == Op::kVariable) return leaves_.variable(*expr.variable);
  if (expr.op() == Op::kLoad && !expr.buffer->constant) return leaves_.load(expr);
  Ids operands;
  for (const loops::ExprPtr& operand : expr.operands) operands.push_back(Evaluate(*operand));
  if (expr.op() == Op::kLoad) return Lookup(expr.buffer, operands[0]);
  // The counter of a loop that is unrolled is a constant only here.
  const std::optional<int64_t> a = nets_[operands[0]].constant;
  const std::optional<int64_t> b = nets_[operands.back()].constant;
  if (a && b && expr.op() != Op::kSelect)
    return Constant(loops::Apply(expr.operation, {*a}, {*b}).integer);
  return Apply(expr, operands, hint);
}

Netlist::Id Netlist::Evaluate(const loops::Expr& expr, const std::string& hint) {
  if (IsFloat(expr.kind))
    throw Refusal("It computes with floats, which a design in Verilog cannot.");
  const Id result = Compute(expr, hint);
  const std::string name = hint.empty() ? "narrow" : hint;
  return expr.kind == loops::Kind::kUnsigned ? Decode(name, result, ir::kUInt64)
                                             : Slice(name, result, 0, BitsFor(expr.range));
}

void Netlist::Use(Id net) {
  for (Ids open = {net}; !open.empty();) {
    Net& next = nets_[open.back()];
    open.pop_back();
    if (!std::exchange(next.is_used, true))
      open.insert(open.end(), next.operands.begin(), next.operands.end());
  }
}

std::string Netlist::UseBits(Id net, int bits) {
  Use(net);
  return Bits(net, 0, bits);
}

std::string Netlist::UseElement(Id net, ir::DType dtype) {
  Use(net);
  return dtype == ir::kBipolar ? "!" + Bits(net, nets_[net].bits - 1, 1) : Bits(net, 0, dtype.bits);
}

std::string Netlist::UseTruth(Id net) {
  Use(net);
  return Truth(net);
}

std::string Netlist::Text(const std::string& indent) const {
  std::string text;
  std::vector<std::string> cut;
  for (const Net& net : nets_) {
    if (!net.is_used) continue;
    for (const absl::string_view line : absl::StrSplit(net.declaration, '\n', absl::SkipEmpty()))
      absl::StrAppend(&text, indent, line, "\n");
    if (net.is_cut) cut.push_back(net.name);
  }
  // A linter takes this name to mean that the spare bits are meant.
  return cut.empty() ? text : text + WrappedList("wire unused = &{", cut, "};", indent);
}

std::map<std::string, ir::Tensor> Netlist::Memories() const {
  std::map<std::string, ir::Tensor> files;
  for (const Net& net : nets_) {
    if (net.is_used && net.memory)
      files.emplace(files_.at(net.memory) + ".hex", *net.memory->constant);
  }
  return files;
}

}  // namespace regraft::backends::rtl
