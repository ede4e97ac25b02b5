#include "backends/rtl/unfolded/circuit_text.h"

#include <algorithm>
#include <array>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "backends/rtl/verilog.h"

namespace regraft::backends::rtl {
namespace {

using Op = Gate::Op;

std::string Literal(int64_t value, int width) {
  const uint64_t mask = ~uint64_t{0} >> (64 - width);
  return absl::StrCat(width, "'d", static_cast<uint64_t>(value) & mask);
}

class Printer {
 public:
  Printer(const Circuit& circuit, const Cuts& cuts)
      : gates_(circuit.gates()), cuts_(cuts), names_(gates_.size()) {}

  // The gate, and its copies for the later cycles that read it.
  std::string Declare(size_t index, int last_read) {
    constexpr std::array kStems = {"in",       "sum",     "sum",   "parity",
                                   "majority", "reaches", "table", "level"};
    const Gate& gate = gates_[index];
    const std::string& name = names_[index] =
        absl::StrCat(kStems[static_cast<size_t>(gate.op)], count_++);
    const std::string range = BitRange(gate.width + Spare(gate));
    std::string text = absl::StrCat("  wire ", range, " ", name, " = ", Value(gate), ";\n");
    for (int cycle = CycleOf(cuts_, gate.level) + 1; cycle <= CycleOf(cuts_, last_read); ++cycle) {
      absl::SubstituteAndAppend(&text,
                                "  reg $0 $1;\n  always @(posedge clk) if (advance) $1 <= $2;\n",
                                range, NameAt(index, cycle), NameAt(index, cycle - 1));
    }
    return text;
  }

  // Neighbouring bits of a gate are spelt together, and so are constants.
  std::string Spell(const Bits& bits, int level) const {
    std::vector<std::string> pieces;
    for (int end = static_cast<int>(bits.size()), first = 0; end > 0; end = first) {
      const Bit top = bits[end - 1];
      const auto continues = [&](int k) {
        if (top.is_constant()) return bits[k].is_constant();
        return bits[k] == Bit{top.gate, top.index - (end - 1 - k), top.is_inverted};
      };
      for (first = end - 1; first > 0 && continues(first - 1);) --first;
      pieces.push_back(Piece(Slice(bits, first, end), level));
    }
    return pieces.size() == 1 ? pieces[0] : absl::StrCat("{", absl::StrJoin(pieces, ", "), "}");
  }

 private:
  // Yosys merges an adder into the next if that reads exactly its result, and then takes more LUTs.
  // A lowest bit that nothing reads keeps them apart, and is dropped later.
  static int Spare(const Gate& gate) { return gate.is_adder() ? 1 : 0; }

  std::string NameAt(size_t gate, int cycle) const {
    return cycle == CycleOf(cuts_, gates_[gate].level) ? names_[gate]
                                                       : absl::StrCat(names_[gate], "_at", cycle);
  }

  std::string Piece(const Bits& bits, int level) const {
    const int width = static_cast<int>(bits.size());
    if (bits[0].is_constant()) {
      std::string text = absl::StrCat(width, "'b");
      for (int k = width; k-- > 0;) text += bits[k].is_inverted ? '1' : '0';
      return text;
    }
    const Gate& gate = gates_[bits[0].gate];
    const int first = bits[0].index + Spare(gate);
    std::string name =
        (bits[0].is_inverted ? "~" : "") + NameAt(bits[0].gate, CycleOf(cuts_, level));
    if (width == gate.width + Spare(gate)) return name;
    return width == 1 ? absl::StrCat(name, "[", first, "]")
                      : absl::StrCat(name, "[", first + width - 1, ":", first, "]");
  }

  // As logic, since a comparison with a constant would get a carry chain.
  std::string AtLeastText(const Gate& gate) const {
    const Bits& bits = gate.operands[0];
    std::string text = Spell({bits[0]}, gate.level);
    const Bits least = ConstantBits(gate.constants[0], static_cast<int>(bits.size()));
    for (size_t k = 1; k < bits.size(); ++k) {
      if (k > 1 && least[k] != least[k - 1]) text = absl::StrCat("(", text, ")");
      text = absl::StrCat(Spell({bits[k]}, gate.level), least[k] == Bit() ? " | " : " & ", text);
    }
    return text;
  }

  std::string TableText(const Gate& gate, std::span<const int64_t> entries, size_t bits) const {
    constexpr size_t kBitsOnALine = 2;
    if (std::ranges::count(entries, entries[0]) == std::ssize(entries))
      return Literal(entries[0], gate.width);
    const size_t half = entries.size() / 2;
    return absl::StrCat("(", Spell({gate.operands[0][bits - 1]}, gate.level), " ? ",
                        TableText(gate, entries.last(half), bits - 1),
                        bits > kBitsOnALine ? "\n      : " : " : ",
                        TableText(gate, entries.first(half), bits - 1), ")");
  }

  std::string Value(const Gate& gate) const {
    std::vector<std::string> in;
    for (Bits bits : gate.operands) {
      bits.insert(bits.begin(), Spare(gate), Bit());
      in.push_back(Spell(bits, gate.level));
    }
    switch (gate.op) {
      case Op::kInput:
        return absl::StrCat("x_data[", gate.constants[0], "+:", gate.width, "]");
      case Op::kAdd:
        return absl::StrJoin(in, " + ");
      case Op::kSubtract:
        return absl::StrJoin(in, " - ");
      case Op::kParity:
        return absl::StrJoin(in, " ^ ");
      case Op::kMajority:
        if (gate.width == 1 && gate.operands[2][0].is_constant())
          return absl::StrCat(in[0], gate.operands[2][0] == Bit() ? " & " : " | ", in[1]);
        return absl::Substitute("$0 & $1 | $2 & ($0 | $1)", in[0], in[1], in[2]);
      case Op::kAtLeast:
        return AtLeastText(gate);
      case Op::kTable:
        return TableText(gate, gate.constants, gate.operands[0].size());
      default:
        return absl::Substitute("$0 ? $1 : $2 ? $3 : $4", in[0],
                                Literal(gate.constants[0], gate.width), in[1],
                                Literal(gate.constants[1], gate.width), in[2]);
    }
  }

  const std::vector<Gate>& gates_;
  const Cuts& cuts_;
  std::vector<std::string> names_;
  int count_ = 0;
};

}  // namespace

std::string CircuitText(const Circuit& circuit, const std::vector<Bits>& results, const Cuts& cuts,
                        const std::vector<CircuitPart>& parts) {
  const std::vector<std::vector<int>> reads = LastReads(circuit, results);
  Printer printer(circuit, cuts);
  std::string text;
  size_t gate = 0;
  for (const CircuitPart& part : parts) {
    absl::StrAppend(&text, "\n", VerilogComment(part.title, "  "));
    for (; gate < part.end; ++gate) {
      if (!reads[gate].empty()) text += printer.Declare(gate, std::ranges::max(reads[gate]));
    }
  }
  text += "\n";
  size_t place = 0;
  for (const Bits& bits : results) {
    absl::StrAppend(&text, "  assign y_data[", place, "+:", bits.size(),
                    "] = ", printer.Spell(bits, kToTheEnd), ";\n");
    place += bits.size();
  }
  return text;
}

}  // namespace regraft::backends::rtl
