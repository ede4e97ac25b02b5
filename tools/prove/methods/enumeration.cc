#include "tools/prove/methods/enumeration.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace regraft::prove {
namespace {

// Numbers a variable's values in rising order. A NaN comes last.
class Ruler {
 public:
  Ruler(const Term& term, bool is_finite) : kind_(term.kind) {
    const bool is_input = term.type == Term::Type::kInput;
    is_half_ = (is_input || term.Is(Op::kConvert)) && term.operation.dtype == ir::kFloat16;
    marks_ = term.range();
    if (!term.is_float()) return;
    const Interval& values = term.values;
    marks_ = {MarkOf(values.low.real == 0 ? -0.0 : values.low.real),
              MarkOf(values.high.real == 0 ? 0.0 : values.high.real)};
    if (is_finite && is_input) {
      marks_.low += std::isinf(values.low.real) ? 1 : 0;
      marks_.high -= std::isinf(values.high.real) ? 1 : 0;
    } else if (values.may_be_nan) {
      has_nan_ = true;
      ++marks_.high;
    }
  }

  Range marks() const { return marks_; }

  Scalar At(int64_t mark) const {
    if (!IsFloat(kind_)) return {mark};
    if (has_nan_ && mark == marks_.high) return {.real = std::nan("")};
    const int64_t bits = mark < 0 ? ~mark : mark;
    const double magnitude = is_half_ ? ir::FromHalfBits(static_cast<uint16_t>(bits))
                             : kind_ == Kind::kFloat32
                                 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                 : std::bit_cast<double>(bits);
    return {.real = mark < 0 ? -magnitude : magnitude};
  }

  Interval Between(Range marks) const {
    if (!has_nan_ || marks.high < marks_.high) return {At(marks.low), At(marks.high)};
    return {At(std::min(marks.low, marks.high - 1)), At(marks.high - 1), true};
  }

 private:
  int64_t MarkOf(double number) const {
    const double magnitude = std::abs(number);
    const int64_t bits = is_half_ ? ir::ToHalfBits(magnitude)
                         : kind_ == Kind::kFloat32
                             ? std::bit_cast<uint32_t>(static_cast<float>(magnitude))
                             : std::bit_cast<int64_t>(magnitude);
    return std::signbit(number) ? ~bits : bits;
  }

  Kind kind_;
  bool is_half_ = false;
  bool has_nan_ = false;
  Range marks_;
};

double CountOf(Range marks) {
  return static_cast<double>(static_cast<uint64_t>(marks.high) - static_cast<uint64_t>(marks.low)) +
         1;
}

class Enumerator {
 public:
  Enumerator(const Tape& tape, int64_t most_steps)
      : tape_(tape),
        most_steps_(most_steps),
        intervals_(tape.steps().size()),
        same_(intervals_.size()) {
    for (const int32_t place : tape.variables()) {
      rulers_.emplace_back(*tape.steps()[place].term, tape.tolerance() > 0);
      box_.push_back(rulers_.back().marks());
    }
    for (size_t place = 0; place < intervals_.size(); ++place) {
      const Tape::Step& step = tape.steps()[place];
      intervals_[place] = step.term->values;
      cost_ += std::ssize(step.operands);
    }
    // Among several variables, intervals seldom pass a small box.
    batch_ = tape.has_errors() ? 1 : box_.size() == 1 ? 8 : 256;
  }

  Answer Run() && {
    if (Search()) answer_.kind = Answer::Kind::kHolds;
    return std::move(answer_);
  }

 private:
  bool Search() {
    if (answer_.steps > most_steps_) return false;
    double count = 1;
    for (const Range marks : box_) count *= CountOf(marks);
    if (count <= batch_ && !tape_.has_errors()) return TryEach(static_cast<size_t>(count));
    if (Passes()) return true;
    if (count == 1) return Fail([&](size_t k) { return rulers_[k].At(box_[k].low); });
    Range& widest = *std::ranges::max_element(box_, {}, CountOf);
    const Range whole = widest;
    const int64_t middle = std::midpoint(whole.low, whole.high);
    // The half that is nearer to zero goes first, as it has the plainer counter-examples.
    std::array halves = {Range{whole.low, middle}, Range{middle + 1, whole.high}};
    if (middle < 0) std::swap(halves[0], halves[1]);
    for (const Range half : halves) {
      widest = half;
      if (!Search()) return false;
    }
    widest = whole;
    return true;
  }

  bool Fail(const auto& value_of) {
    answer_.kind = Answer::Kind::kFails;
    for (size_t k = 0; k < box_.size(); ++k) answer_.values.push_back(value_of(k));
    return false;
  }

  bool TryEach(size_t count) {
    answer_.steps += cost_ * static_cast<int64_t>(count) / 4 + 1;
    numbers_.resize(intervals_.size() * count);
    size_t stride = 1;
    for (size_t k = 0; k < box_.size(); ++k) {
      const auto size = static_cast<size_t>(CountOf(box_[k]));
      for (size_t j = 0; j < count; ++j) {
        numbers_[tape_.variables()[k] * count + j] =
            rulers_[k].At(box_[k].low + static_cast<int64_t>(j / stride % size));
      }
      stride *= size;
    }
    tape_.Run(numbers_, count);
    for (size_t j = 0; j < count; ++j) {
      if (!tape_.Agree(numbers_[tape_.want() * count + j], numbers_[tape_.got() * count + j]))
        return Fail([&](size_t k) { return numbers_[tape_.variables()[k] * count + j]; });
    }
    return true;
  }

  // The operand that the step hands on unchanged in this box, if there is one.
  std::optional<size_t> HandedOn(const Term& term, const Interval& result) const {
    if (term.type == Term::Type::kSelect && operands_[0].is_point())
      return operands_[0].low.integer != 0 ? 1 : 2;
    if (term.Is(Op::kConvert) && term.operation.operand_kind == Kind::kInt && !term.is_float())
      return operands_[0].range().Within(WrappedRange(term.operation.dtype)) ? std::optional(0)
                                                                             : std::nullopt;
    if (!(term.Is(Op::kMin) || term.Is(Op::kMax)) || operands_.size() != 2) return std::nullopt;
    const auto is_below = [&](const Interval& a, const Interval& b, bool or_equal) {
      const Scalar low = term.Is(Op::kMax) ? a.high : b.high;
      const Scalar high = term.Is(Op::kMax) ? b.low : a.low;
      return Apply(Operation{or_equal ? Op::kLessOrEqual : Op::kLess, term.kind}, low, high)
                 .integer != 0;
    };
    if (is_below(operands_[1], operands_[0], true)) return 0;
    const bool has_nan = result.may_be_nan || operands_[1].may_be_nan;
    return !has_nan && is_below(operands_[0], operands_[1], false) ? std::optional(1)
                                                                   : std::nullopt;
  }

  bool Passes() {
    answer_.steps += cost_ + 1;
    for (size_t k = 0; k < box_.size(); ++k)
      intervals_[tape_.variables()[k]] = rulers_[k].Between(box_[k]);
    for (size_t place = 0; place < intervals_.size(); ++place) {
      const Tape::Step& step = tape_.steps()[place];
      same_[place] = place;
      if (step.operands.empty()) continue;
      operands_.clear();
      for (const int32_t operand : step.operands) operands_.push_back(intervals_[operand]);
      intervals_[place] = Enclosure(*step.term, operands_);
      if (const std::optional<size_t> operand = HandedOn(*step.term, intervals_[place]))
        same_[place] = same_[step.operands[*operand]];
    }
    return same_[tape_.want()] == same_[tape_.got()] ||
           AllAgree(intervals_[tape_.want()], intervals_[tape_.got()]);
  }

  bool AllAgree(const Interval& want, const Interval& got) const {
    if (want.may_be_nan || got.may_be_nan) return false;
    if (!IsFloat(tape_.kind()) || tape_.tolerance() == 0)
      return tape_.Agree(want.low, got.high) && tape_.Agree(want.high, got.low);
    if (!IsFinite(want)) return want.low.real == want.high.real;
    const double least = std::max({1.0, want.low.real, -want.high.real});
    return std::max(want.high.real - got.low.real, got.high.real - want.low.real) <=
           tape_.tolerance() * least;
  }

  const Tape& tape_;
  int64_t most_steps_;
  int64_t cost_ = 0;
  double batch_ = 1;
  std::vector<Ruler> rulers_;
  std::vector<Range> box_;
  std::vector<Interval> intervals_;
  // For each step, the earliest one that is known to equal it in the box.
  std::vector<size_t> same_;
  std::vector<Interval> operands_;
  std::vector<Scalar> numbers_;
  Answer answer_;
};

}  // namespace

Answer Enumerate(const Tape& tape, int64_t most_steps) {
  return Enumerator(tape, most_steps).Run();
}

double BitsOf(const Term& variable) { return std::log2(CountOf(Ruler(variable, false).marks())); }

}  // namespace regraft::prove
