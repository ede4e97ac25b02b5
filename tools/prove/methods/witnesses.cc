#include "tools/prove/methods/witnesses.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "tools/prove/methods/polynomial.h"
#include "tools/testing/dice.h"

namespace regraft::prove {
namespace {

using testing::Dice;

int64_t NearestIn(Range range, long double number) {
  return static_cast<int64_t>(std::clamp<long double>(std::round(number), range.low, range.high));
}

// Values for a sum's operands that come as near to `total` as a short search does.
std::vector<int64_t> Shares(Terms& terms, const Term& sum, int64_t total) {
  constexpr int kTries = 400;
  const size_t count = sum.operands.size();
  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t k) { return std::abs(static_cast<double>(sum.factors[k])); });
  std::vector<int64_t> shares(count);
  long double left = static_cast<long double>(total) - sum.constant.integer;
  const auto move = [&](size_t k, long double by) {
    const int64_t moved = NearestIn(terms[sum.operands[k]].range(), shares[k] + by);
    left -= (static_cast<long double>(moved) - shares[k]) * sum.factors[k];
    shares[k] = moved;
  };
  testing::Random random(count);
  Dice dice(random);
  for (int tried = 0; tried < kTries; ++tried) {
    terms.Spend(std::ssize(order));
    const size_t kicked = tried == 0 ? count : dice.Below(count);
    if (kicked < count) move(kicked, dice.Below(9) - 4);
    for (const size_t k : order) {
      if (k != kicked) move(k, left / sum.factors[k]);
    }
    if (left == 0 || count == 1) break;
  }
  return shares;
}

void Steer(Terms& terms, TermId id, Scalar value, Point& inputs) {
  terms.Spend(1);
  const Term& term = terms[id];
  if (term.type == Term::Type::kInput) {
    if (!term.is_float()) value.integer = NearestIn(term.range(), value.integer);
    inputs[id] = value;
  } else if (term.type == Term::Type::kSum) {
    const std::vector<int64_t> shares = Shares(terms, term, value.integer);
    for (size_t k = 0; k < shares.size(); ++k) Steer(terms, term.operands[k], {shares[k]}, inputs);
  } else if (term.Is(Op::kMin) || term.Is(Op::kMax) || term.Is(Op::kAbs) ||
             (term.Is(Op::kConvert) && term.is_float() == terms[term.operands[0]].is_float())) {
    for (const TermId operand : term.operands) Steer(terms, operand, value, inputs);
  } else if (term.Is(Op::kMultiply) && !term.is_float()) {
    const int64_t root =
        NearestIn(terms[term.operands[0]].range(), std::sqrt(std::abs(value.integer * 1.0)));
    Steer(terms, term.operands[0], {root}, inputs);
    Steer(terms, term.operands[1], {root == 0 ? 0 : NearestIn({}, value.integer * 1.0L / root)},
          inputs);
  }
}

class Hunter {
 public:
  explicit Hunter(const Tape& tape) : is_tame_(tape.tolerance() > 0) {
    for (const Tape::Step& step : tape.steps()) {
      const Term& term = *step.term;
      if (!term.is_constant() && term.type != Term::Type::kSum) continue;
      const double number = NumberOf(term.kind, term.constant);
      if (std::isfinite(number)) constants_.push_back(number);
    }
  }

  // Each point has a habit, so that a sum meets many extremes at once, or only one.
  void StartPoint() {
    habit_ = dice_.Below(kHabits + 2);
    shared_ = AnyNumber(dice_.Below(kHabits));
  }

  Scalar ValueFor(const Term& input) {
    const bool is_alike = habit_ == kHabits || (habit_ > kHabits && dice_.Toss());
    double number =
        is_alike ? shared_ : AnyNumber(dice_.Below(4) == 0 ? dice_.Below(kHabits) : habit_);
    if (input.is_float()) {
      if (is_tame_ && !(std::abs(number) < 1e4)) number = AnyNumber(0);
      return Apply(Operation{Op::kConvert, Kind::kFloat64, input.operation.dtype}, {.real = number},
                   {0});
    }
    const Range range = input.range();
    if (std::isnan(number) || (habit_ == 0 && dice_.Below(8) > 0)) {
      const uint64_t width =
          static_cast<uint64_t>(range.high) - static_cast<uint64_t>(range.low) + 1;
      const uint64_t offset = width == 0 ? random_() : random_() % width;
      return {static_cast<int64_t>(static_cast<uint64_t>(range.low) + offset)};
    }
    return {NearestIn(range, number + (is_alike ? 0.0L : dice_.Below(3) - 1))};
  }

 private:
  static constexpr int64_t kHabits = 5;

  double AnyNumber(int64_t habit) {
    using Limits = std::numeric_limits<float>;
    const double sign = dice_.Toss() ? 1 : -1;
    const double fraction = std::ldexp(static_cast<double>(random_() >> 11), -53);
    switch (habit) {
      case 1:
        return sign * static_cast<double>(dice_.Below(20)) / 2;
      case 2:
        return sign * dice_.OneOf<double>({0, 1, Limits::denorm_min(), Limits::min(), Limits::max(),
                                           Limits::infinity(), Limits::quiet_NaN()});
      case 3:
        return sign *
               std::ldexp(dice_.Toss() ? 1 : fraction, static_cast<int>(dice_.Below(96)) - 30);
      case 4:
        return sign * dice_.Pick(constants_) *
               dice_.OneOf({1.0, 1.0, 0.5, 1 + 0x1p-23, 1 - 0x1p-24});
      default:
        return sign * 4 * fraction;
    }
  }

  bool is_tame_;
  testing::Random random_{1};
  Dice dice_{random_};
  std::vector<double> constants_ = {0};
  int64_t habit_ = 0;
  double shared_ = 0;
};

// The largest float on the way, whose rounding error stays even if the number cancels.
double PeakAt(const Tape& tape, std::span<const Scalar> values, size_t count, size_t point) {
  double peak = 1;
  for (int32_t place = 0; place <= tape.want(); ++place) {
    const Term& term = *tape.steps()[place].term;
    if (term.is_float() && !term.is_constant())
      peak = std::max(peak, std::abs(values[place * count + point].real));
  }
  return peak;
}

}  // namespace

Point InputsReaching(Terms& terms, const Point& point) {
  Point inputs;
  for (const auto& [id, value] : point) {
    if (!terms[id].is_leaf()) Steer(terms, id, value, inputs);
  }
  for (const auto& [id, value] : point) {
    if (terms[id].is_leaf()) inputs[id] = value;
  }
  return inputs;
}

std::optional<Point> Hunt(Terms& terms, const Pair& pair) {
  constexpr size_t kBatch = 32;
  constexpr int64_t kSteps = 100'000;
  const Tape tape(terms, pair);
  Hunter hunter(tape);
  std::vector<Scalar> values(tape.steps().size() * kBatch);
  for (int64_t spent = 0; spent < kSteps; spent += std::ssize(values)) {
    terms.Spend(std::ssize(values) / 4);
    for (size_t k = 0; k < kBatch; ++k) {
      hunter.StartPoint();
      for (const int32_t place : tape.variables())
        values[place * kBatch + k] = hunter.ValueFor(*tape.steps()[place].term);
    }
    tape.Run(values, kBatch);
    for (size_t k = 0; k < kBatch; ++k) {
      const Scalar want = values[tape.want() * kBatch + k];
      const Scalar got = values[tape.got() * kBatch + k];
      if (tape.Agree(want, got) || tape.Agree(want, got, PeakAt(tape, values, kBatch, k))) continue;
      Point inputs;
      for (const int32_t place : tape.variables())
        inputs[tape.steps()[place].id] = values[place * kBatch + k];
      return inputs;
    }
  }
  return std::nullopt;
}

}  // namespace regraft::prove
