#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "tools/prove/methods/scripts.h"

namespace regraft::prove {
namespace {

std::string Literal(int64_t number) {
  const auto bits = static_cast<uint64_t>(number);
  return number < 0 ? absl::StrCat("(- ", 0 - bits, ")") : absl::StrCat(bits);
}

std::string PowerOfTwo(int64_t exponent) {
  return exponent == 64 ? "18446744073709551616" : absl::StrCat(uint64_t{1} << exponent);
}

std::string LowBits(const std::string& value, int bits, bool is_signed) {
  if (!is_signed) return absl::Substitute("(mod $0 $1)", value, PowerOfTwo(bits));
  return absl::Substitute("(- (mod (+ $0 $1) $2) $1)", value, PowerOfTwo(bits - 1),
                          PowerOfTwo(bits));
}

auto IsAtMost(const std::string& index) {
  return [index](int64_t k) { return absl::Substitute("(<= $0 $1)", index, Literal(k)); };
}

std::string Masked(const std::string& value, int64_t mask) {
  if (mask < 0) return absl::Substitute("(- $0 $1)", value, Masked(value, ~mask));
  std::string sum = "(+ 0 0";
  for (auto rest = static_cast<uint64_t>(mask); rest != 0;) {
    const int first = std::countr_zero(rest);
    const int count = std::countr_one(rest >> first);
    absl::SubstituteAndAppend(&sum, " (* $1 (mod (div $0 $1) $2))", value, PowerOfTwo(first),
                              PowerOfTwo(count));
    rest = rest >> (first + count) << (first + count);
  }
  return sum + ")";
}

// Wrapping is spelt out where it can happen.
class Script {
 public:
  Script(const Tape& tape, bool multiplies) : tape_(tape), multiplies_(multiplies) {}

  std::string Text() && {
    for (int32_t place = 0; place < std::ssize(tape_.steps()); ++place) Define(place);
    const auto steps = static_cast<int64_t>(std::min(tape_.tolerance(), 0x1p62));
    absl::SubstituteAndAppend(&text_, "(assert (or (> (- $0 $1) $2) (> (- $1 $0) $2)))\n",
                              Name(tape_.want()), Name(tape_.got()), steps);
    return std::move(text_);
  }

 private:
  const Term& TermAt(int32_t place) const { return *tape_.steps()[place].term; }

  std::string Name(int32_t place) const {
    const Term& term = TermAt(place);
    return term.is_constant() ? Literal(term.constant.integer) : absl::StrCat("t", place);
  }

  void Define(int32_t place) {
    const Tape::Step& step = tape_.steps()[place];
    const Term& term = *step.term;
    if (term.is_constant()) return;
    const std::string value = step.operands.empty() ? "" : Definition(step);
    if (!value.empty()) {
      absl::SubstituteAndAppend(&text_, "(define-fun $0 () Int $1)\n", Name(place), value);
      return;
    }
    absl::SubstituteAndAppend(&text_, "(declare-const $0 Int)\n(assert (<= $1 $0 $2))\n",
                              Name(place), Literal(term.range().low), Literal(term.range().high));
    if (step.operands.empty() || !term.Is(Op::kMultiply) || term.wraps) return;
    absl::SubstituteAndAppend(&text_,
                              "(assert (= (= $0 0) (or (= $1 0) (= $2 0))))\n"
                              "(assert (= (< $0 0) (or (< $1 0 $2) (< $2 0 $1))))\n",
                              Name(place), Name(step.operands[0]), Name(step.operands[1]));
    BoundProduct(place, step.operands[0], step.operands[1]);
  }

  // Each of (a - one end of a) * (b - one end of b) has a known sign, and is linear in the product.
  void BoundProduct(int32_t product, int32_t a, int32_t b) {
    const Range first = TermAt(a).range();
    const Range second = TermAt(b).range();
    for (const bool is_a_low : {true, false}) {
      for (const bool is_b_low : {true, false}) {
        absl::SubstituteAndAppend(&text_,
                                  "(assert ($0 (+ $1 (* $4 $5)) (+ (* $5 $2) (* $4 $3))))\n",
                                  is_a_low == is_b_low ? ">=" : "<=", Name(product), Name(a),
                                  Name(b), Literal(is_a_low ? first.low : first.high),
                                  Literal(is_b_low ? second.low : second.high));
      }
    }
  }

  // Empty leaves it free within its range.
  std::string Definition(const Tape::Step& step) const {
    const Term& term = *step.term;
    std::vector<std::string> operands;
    for (const int32_t place : step.operands) operands.push_back(Name(place));
    if (term.type == Term::Type::kSelect)
      return absl::Substitute("(ite (= $0 0) $2 $1)", operands[0], operands[1], operands[2]);
    if (term.type == Term::Type::kLookup) {
      const std::vector<Scalar>& entries = term.table->entries;
      return Choice({0, std::ssize(entries) - 1}, IsAtMost(operands[0]),
                    [&](int64_t k) { return Literal(entries[k].integer); });
    }
    if (term.type == Term::Type::kSum) {
      std::string sum = "(+ " + Literal(term.constant.integer);
      for (size_t k = 0; k < operands.size(); ++k)
        absl::StrAppend(&sum, " (* ", Literal(term.factors[k]), " ", operands[k], ")");
      return term.wraps ? LowBits(sum + ")", 64, true) : sum + ")";
    }
    if (term.Is(Op::kMin) || term.Is(Op::kMax)) {
      std::string best = operands[0];
      for (size_t k = 1; k < operands.size(); ++k) {
        best = absl::Substitute("(let ((best $0)) (ite ($1 $2 best) $2 best))", best,
                                term.Is(Op::kMin) ? "<" : ">", operands[k]);
      }
      return best;
    }
    return OperationOn(step);
  }

  std::string OperationOn(const Tape::Step& step) const {
    const Term& term = *step.term;
    const Op op = term.operation.op;
    const bool is_unsigned = term.operation.operand_kind == Kind::kUnsigned;
    const Range left = TermAt(step.operands.front()).range();
    const Range right = TermAt(step.operands.back()).range();
    const auto operand = [&](int32_t place) {
      return is_unsigned ? LowBits(Name(place), 64, false) : Name(place);
    };
    const std::string a = operand(step.operands.front());
    const std::string b = operand(step.operands.back());
    const auto fitted = [&](const std::string& value) {
      return is_unsigned || !loops::ResultRange(op, left, right) ? LowBits(value, 64, true) : value;
    };
    const bool is_linear = multiplies_ || right.low == right.high;
    const std::string quotient =
        absl::Substitute("(ite (= $1 0) 0 (ite (>= $0 0) (div $0 $1) (- (div (- $0) $1))))", a, b);
    switch (op) {
      case Op::kMultiply:
        return is_linear ? fitted(absl::Substitute("(* $0 $1)", a, b)) : "";
      case Op::kDivide:
        return is_linear ? fitted(quotient) : "";
      case Op::kRemainder:
        return is_linear
                   ? fitted(absl::Substitute("(ite (= $1 0) 0 (- $0 (* $1 $2)))", a, b, quotient))
                   : "";
      case Op::kAbs:
        return fitted(absl::Substitute("(abs $0)", a));
      case Op::kShiftLeft:
      case Op::kShiftRight:
        if (!right.Within({0, 63})) return "";
        return fitted(Choice(right, IsAtMost(b), [&](int64_t count) {
          return absl::Substitute("($0 $1 $2)", op == Op::kShiftLeft ? "*" : "div", a,
                                  PowerOfTwo(count));
        }));
      case Op::kBitAnd:
        return CommonBits(a, b, left, right);
      case Op::kBitOr:
      case Op::kBitXor:
        return absl::Substitute("(- (+ $0 $1) (* $2 $3))", a, b, op == Op::kBitOr ? 1 : 2,
                                CommonBits(a, b, left, right));
      case Op::kEqual:
      case Op::kLess:
        return absl::Substitute("(ite ($0 $1 $2) 1 0)", op == Op::kLess ? "<" : "=", a, b);
      case Op::kConvert:
        return LowBits(a, term.operation.dtype.bits, term.operation.dtype.is_signed());
      case Op::kBitLength: {
        std::string count = "(+ 0";
        for (int bit = 0; bit < 64; ++bit)
          absl::SubstituteAndAppend(&count, " (ite (or (>= $0 $1) (< $0 (- $1))) 1 0)", a,
                                    PowerOfTwo(bit));
        return count + ")";
      }
      default:
        return "";
    }
  }

  static std::string CommonBits(const std::string& a, const std::string& b, Range left,
                                Range right) {
    if (right.low == right.high) return Masked(a, right.low);
    const int64_t bits = loops::ResultRange(Op::kBitLength, left.Union(right), {})->high;
    std::string sum =
        absl::Substitute("(+ 0 (ite (and (< $0 0) (< $1 0)) (- $2) 0)", a, b, PowerOfTwo(bits));
    for (int64_t bit = 0; bit < bits; ++bit) {
      absl::SubstituteAndAppend(&sum, " (ite (= 1 (mod (div $0 $2) 2) (mod (div $1 $2) 2)) $2 0)",
                                a, b, PowerOfTwo(bit));
    }
    return sum + ")";
  }

  const Tape& tape_;
  bool multiplies_;
  std::string text_;
};

}  // namespace

std::string IntegerScript(const Tape& tape, bool multiplies) {
  return Script(tape, multiplies).Text();
}

}  // namespace regraft::prove
