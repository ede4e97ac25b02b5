#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tools/prove/methods/scripts.h"

namespace regraft::prove {
namespace {

std::string Word(int64_t number) {
  return absl::StrCat("#x", absl::Hex(static_cast<uint64_t>(number), absl::kZeroPad16));
}

// With `$0` and `$1` for the operands. Empty leaves the result free within its range.
std::string OperationOnWords(const Operation& operation, bool is_linear) {
  const bool is_signed = operation.operand_kind == Kind::kInt;
  const auto truth = [](const char* test) {
    return absl::StrCat("(ite (", test, " $0 $1) ", Word(1), " ", Word(0), ")");
  };
  const auto divided = [&](const char* name) {
    return is_linear ? absl::StrCat("(ite (= $1 ", Word(0), ") $1 (", name, " $0 $1))") : "";
  };
  const auto shifted = [](const char* name) {
    return absl::StrCat("(", name, " $0 (bvand $1 ", Word(63), "))");
  };
  switch (operation.op) {
    case Op::kMultiply:
      return is_linear ? "(bvmul $0 $1)" : "";
    case Op::kDivide:
      return divided(is_signed ? "bvsdiv" : "bvudiv");
    case Op::kRemainder:
      return divided(is_signed ? "bvsrem" : "bvurem");
    case Op::kMin:
    case Op::kMax:
      return absl::StrCat("(let ((best $0)) (ite (", operation.op == Op::kMin ? "bvslt" : "bvsgt",
                          " $1 best) $1 best))");
    case Op::kAbs:
      return absl::StrCat("(ite (bvslt $0 ", Word(0), ") (bvneg $0) $0)");
    case Op::kShiftLeft:
      return shifted("bvshl");
    case Op::kShiftRight:
      return shifted(is_signed ? "bvashr" : "bvlshr");
    case Op::kBitAnd:
      return "(bvand $0 $1)";
    case Op::kBitOr:
      return "(bvor $0 $1)";
    case Op::kBitXor:
      return "(bvxor $0 $1)";
    case Op::kBitLength: {
      std::string length = Word(0);
      for (int bit = 0; bit < 64; ++bit) {
        length = absl::StrCat("(ite (= ((_ extract ", bit, " ", bit, ") bits) #b1) ", Word(bit + 1),
                              " ", length, ")");
      }
      return absl::StrCat("(let ((bits ",
                          is_signed ? "(bvxor $0 (bvashr $0 " + Word(63) + "))" : "$0", ")) ",
                          length, ")");
    }
    case Op::kEqual:
      return truth("=");
    case Op::kLess:
      return truth(is_signed ? "bvslt" : "bvult");
    case Op::kConvert:
      return absl::StrCat("((_ ", operation.dtype.is_signed() ? "sign" : "zero", "_extend ",
                          64 - operation.dtype.bits, ") ((_ extract ", operation.dtype.bits - 1,
                          " 0) $0))");
    default:
      return "";
  }
}

std::string DefinitionOnWords(const Term& term, const std::vector<std::string>& operands,
                              bool is_linear) {
  if (term.type == Term::Type::kSelect)
    return absl::Substitute("(ite (= $0 $3) $2 $1)", operands[0], operands[1], operands[2],
                            Word(0));
  if (term.type == Term::Type::kLookup) {
    const std::vector<Scalar>& entries = term.table->entries;
    return Choice(
        {0, std::ssize(entries) - 1},
        [&](int64_t k) { return absl::Substitute("(bvsle $0 $1)", operands[0], Word(k)); },
        [&](int64_t k) { return Word(entries[k].integer); });
  }
  if (term.type == Term::Type::kSum) {
    std::string sum = "(bvadd " + Word(term.constant.integer);
    for (size_t k = 0; k < operands.size(); ++k)
      absl::StrAppend(&sum, " (bvmul ", Word(term.factors[k]), " ", operands[k], ")");
    return sum + ")";
  }
  const std::string form = OperationOnWords(term.operation, is_linear);
  std::string value = absl::Substitute(form, operands[0], operands[operands.size() > 1 ? 1 : 0]);
  for (size_t k = 2; k < operands.size(); ++k) value = absl::Substitute(form, value, operands[k]);
  return value;
}

}  // namespace

std::string WordScript(const Tape& tape, bool multiplies) {
  std::string text = "(set-logic QF_BV)\n";
  for (size_t place = 0; place < tape.steps().size(); ++place) {
    const Tape::Step& step = tape.steps()[place];
    const Term& term = *step.term;
    std::vector<std::string> operands;
    for (const int32_t operand : step.operands) operands.push_back(absl::StrCat("t", operand));
    std::string value = term.is_constant() ? Word(term.constant.integer) : "";
    if (!operands.empty()) {
      value = DefinitionOnWords(
          term, operands, multiplies || tape.steps()[step.operands.back()].term->is_constant());
    }
    if (!value.empty()) {
      absl::SubstituteAndAppend(&text, "(define-fun t$0 () (_ BitVec 64) $1)\n", place, value);
      continue;
    }
    absl::SubstituteAndAppend(
        &text, "(declare-const t$0 (_ BitVec 64))\n(assert (and (bvsle $1 t$0) (bvsle t$0 $2)))\n",
        place, Word(term.range().low), Word(term.range().high));
    if (operands.empty() || !term.Is(Op::kMultiply) || term.wraps) continue;
    absl::SubstituteAndAppend(
        &text,
        "(assert (= (= t$0 $3) (or (= $1 $3) (= $2 $3))))\n"
        "(assert (or (= t$0 $3) (= (bvslt t$0 $3) (xor (bvslt $1 $3) (bvslt $2 $3)))))\n",
        place, operands[0], operands[1], Word(0));
  }
  absl::SubstituteAndAppend(
      &text, "(assert (bvugt (ite (bvslt t$0 t$1) (bvsub t$1 t$0) (bvsub t$0 t$1)) $2))\n",
      tape.want(), tape.got(), Word(static_cast<int64_t>(std::min(tape.tolerance(), 0x1p62))));
  return text;
}

}  // namespace regraft::prove
