#include "tools/testing/knobs.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "tools/testing/edges.h"
#include "tools/testing/neighbours.h"

namespace regraft::testing {
namespace {

using Kind = Knob::Kind;
using Leaf = Example::Leaf;

// An attribute is seldom larger, and a window of this size is slow already.
constexpr int64_t kLargeAttribute = 300;
constexpr int64_t kFarthestAttribute = 4200;
constexpr int64_t kLongestLine = 1 << 16;

int64_t PositionOf(double number) {
  const int64_t count = std::bit_cast<int32_t>(std::abs(static_cast<float>(number)));
  return number < 0 ? -count : count;
}

float FloatAt(int64_t position) {
  const auto size = std::bit_cast<float>(static_cast<int32_t>(std::abs(position)));
  return position < 0 ? -size : size;
}

Knob::Span FloatSpan(double low, double high) { return {PositionOf(low), PositionOf(high)}; }

void SetSize(Leaf& leaf, size_t axis, int64_t size) {
  std::vector<int64_t> sizes = leaf.data.type().Sizes();
  sizes[axis] = size;
  leaf.Resize(sizes);
}

class Collector {
 public:
  Collector(const Example& example, int64_t most_elements, bool is_exact)
      : example_(example), most_elements_(most_elements), is_exact_(is_exact) {}

  std::vector<Knob> Run() && {
    for (const int64_t size : example_.Sizes()) AddCommonSize(size);
    for (size_t k = 0; k < example_.leaves.size(); ++k) {
      const Leaf& leaf = example_.leaves[k];
      for (size_t axis = 0; axis < leaf.shape.size(); ++axis) AddOneSize(k, axis);
      if (leaf.is_const && leaf.data.size() > 0 && leaf.data.dtype().bits > 1) AddConstant(k);
      if (leaf.data.type().quant) AddQuant(leaf.data.type().quant, leaf.data.dtype());
    }
    for (size_t k = 0; k < example_.calls.size(); ++k) {
      const Example::Call& call = example_.calls[k];
      for (size_t slot = 0; slot < call.attributes.size(); ++slot) AddAttribute(k, slot);
      if (call.quant && *call.quant) AddQuant(*call.quant, call.first_type.dtype);
    }
    return std::move(knobs_);
  }

 private:
  void AddSize(int64_t size, int64_t most, std::function<void(Example&, int64_t)> set) {
    const Knob::Span span{1, std::max(size, most)};
    knobs_.push_back({Kind::kSize, false, size, span, span, std::move(set)});
  }

  // Every dimension of this size, so that shapes which agreed still do.
  void AddCommonSize(int64_t size) {
    if (size < 2) return;
    auto most = static_cast<double>(most_elements_);
    for (const Leaf& leaf : example_.leaves) {
      const auto axes = static_cast<double>(std::ranges::count(leaf.data.type().Sizes(), size));
      if (axes == 0 || leaf.data.size() == 0) continue;
      const double room =
          static_cast<double>(most_elements_) / static_cast<double>(leaf.data.size());
      most = std::min(most, static_cast<double>(size) * std::pow(room, 1 / axes));
    }
    AddSize(size, static_cast<int64_t>(most),
            [size](Example& example, int64_t to) { example.ReplaceSize(size, to); });
  }

  // One dimension, with those of the same size that it would be broadcast against.
  void AddOneSize(size_t which, size_t axis) {
    const Leaf& leaf = example_.leaves[which];
    const int64_t size = leaf.data.type().shape[axis].size;
    const size_t from_end = leaf.shape.size() - axis;
    std::vector<size_t> alike;
    int64_t largest = 1;
    int64_t uses = 0;
    for (size_t k = 0; k < example_.leaves.size(); ++k) {
      const std::vector<int64_t> sizes = example_.leaves[k].data.type().Sizes();
      uses += std::ranges::count(sizes, size);
      if (sizes.size() < from_end || sizes[sizes.size() - from_end] != size) continue;
      alike.push_back(k);
      largest = std::max(largest, example_.leaves[k].data.size());
    }
    const auto add = [&](const std::vector<size_t>& leaves) {
      if (size > 1 && std::ssize(leaves) == uses) return;
      AddSize(size, most_elements_ * size / largest, [=](Example& example, int64_t to) {
        example.Close();
        for (const size_t k : leaves)
          SetSize(example.leaves[k], example.leaves[k].shape.size() - from_end, to);
      });
    };
    add({which});
    if (alike.size() > 1 && alike[0] == which) add(alike);
  }

  // It sets all the elements.
  void AddConstant(size_t which) {
    const Leaf& leaf = example_.leaves[which];
    const ir::DType dtype = leaf.data.dtype();
    const bool is_float = dtype.is_float();
    const double first = leaf.data.NumberAt(0);
    const auto [low, high] = Extremes(example_, leaf, is_exact_);
    if (std::isnan(first) || (!is_float && std::abs(first) > 0x1p52)) return;
    const auto set = [=](Example& example, int64_t to) {
      Leaf& own = example.leaves[which];
      own.Fill(std::vector(own.data.size(), is_float ? FloatAt(to) : static_cast<double>(to)));
      own.is_listed = true;
    };
    if (is_float) {
      const Knob::Span span = FloatSpan(low, high);
      knobs_.push_back({Kind::kConstant, true, PositionOf(first), span, span, set});
      return;
    }
    const Knob::Span plausible{std::llround(low), std::llround(high)};
    const Knob::Span reach =
        dtype.bits > 32 ? plausible : Knob::Span{dtype.Lowest(), dtype.Highest()};
    knobs_.push_back({Kind::kConstant, false, std::llround(first), reach, plausible, set});
  }

  // It changes all the tensors that have this quantisation, since rules often want them equal.
  void AddQuant(const ir::QuantPtr& quant, ir::DType dtype) {
    const auto is_same = [quant](const ir::QuantPtr& other) {
      return ir::SameQuantization(quant, other);
    };
    if (quant->scales.empty() || std::ranges::any_of(seen_, is_same)) return;
    seen_.push_back(quant);
    const auto replace = [is_same](Example& example, const ir::Quantization& changed) {
      const auto shared = std::make_shared<const ir::Quantization>(changed);
      for (Leaf& leaf : example.leaves) {
        ir::TensorType type = leaf.data.type();
        if (!is_same(std::exchange(type.quant, shared))) continue;
        type.Validate();
        leaf.data = leaf.data.WithType(type);
      }
      for (Example::Call& call : example.calls) {
        if (call.quant && is_same(*call.quant)) call.quant = shared;
      }
    };
    const double scale = quant->scales[0];
    knobs_.push_back({Kind::kQuantization, true, PositionOf(scale),
                      FloatSpan(scale * 0x1p-12, scale * 0x1p12), FloatSpan(scale / 8, scale * 8),
                      [=](Example& example, int64_t to) {
                        ir::Quantization changed = *quant;
                        for (float& each : changed.scales)
                          each = static_cast<float>(each / scale * FloatAt(to));
                        replace(example, changed);
                      }});
    // Wider types are symmetric in every format.
    if (dtype.bits > 8 || dtype == ir::kBipolar) return;
    const Knob::Span span{dtype.Lowest(), dtype.Highest()};
    knobs_.push_back({Kind::kQuantization, false, quant->zero_points[0], span, span,
                      [=](Example& example, int64_t to) {
                        ir::Quantization changed = *quant;
                        std::ranges::fill(changed.zero_points, to);
                        replace(example, changed);
                      }});
  }

  void AddAttribute(size_t call, size_t slot) {
    const ir::Attribute& attribute = example_.calls[call].AttributeAt(slot);
    const auto put = [=](Example& example, ir::Attribute value) {
      example.calls[call].attributes[slot] = std::move(value);
    };
    const auto add_list = [&]<typename T>(const std::vector<T>* list) {
      constexpr size_t kMostEntries = 8;
      for (size_t k = 0; list != nullptr && k < std::min(list->size(), kMostEntries); ++k) {
        AddNumber((*list)[k], [put, k, list = *list](Example& example, T to) {
          std::vector<T> changed = list;
          changed[k] = to;
          put(example, changed);
        });
      }
    };
    add_list(std::get_if<std::vector<int64_t>>(&attribute));
    add_list(std::get_if<std::vector<float>>(&attribute));
    if (const auto* real = std::get_if<float>(&attribute)) AddNumber(*real, put);
    if (const auto* integer = std::get_if<int64_t>(&attribute)) AddNumber(*integer, put);
  }

  void AddNumber(int64_t value, const std::function<void(Example&, int64_t)>& set) {
    if (value < -kLongestLine || value > kLongestLine) return;
    knobs_.push_back({Kind::kAttribute,
                      false,
                      value,
                      {-kFarthestAttribute, kFarthestAttribute},
                      {-kLargeAttribute, kLargeAttribute},
                      set});
  }

  void AddNumber(float value, const std::function<void(Example&, float)>& set) {
    if (std::isnan(value)) return;
    knobs_.push_back({Kind::kAttribute, true, PositionOf(value), FloatSpan(-1e4, 1e4),
                      FloatSpan(-8, 8),
                      [set](Example& example, int64_t to) { set(example, FloatAt(to)); }});
  }

  const Example& example_;
  int64_t most_elements_;
  bool is_exact_;
  std::vector<ir::QuantPtr> seen_;
  std::vector<Knob> knobs_;
};

// The position nearest to `refused` that is taken.
int64_t Boundary(int64_t taken, int64_t refused, const std::function<bool(int64_t)>& is_taken) {
  // Most guards and operators allow one value only.
  int64_t next = taken + (taken < refused ? 1 : -1);
  while (std::abs(refused - taken) > 1) {
    (is_taken(next) ? taken : refused) = next;
    next = std::midpoint(taken, refused);
  }
  return taken;
}

// For an operator whose attributes lay out flat operands: makes each as short as it may be.
std::optional<Example> Refit(Example example, int64_t from, int64_t to, const Question& ask) {
  std::vector<size_t> lines;
  for (size_t k = 0; k < example.leaves.size(); ++k) {
    Leaf& leaf = example.leaves[k];
    if (leaf.shape.size() != 1) return std::nullopt;
    lines.push_back(k);
  }
  const auto is_valid = [&](const Example& each) { return ask(each) != Answer::kInvalid; };
  // The last, such as a bias, may have to keep its length, or to follow the attribute.
  if (lines.size() > 2) {
    Leaf& last = example.leaves[lines.back()];
    if (last.data.size() == from) last.Resize({to});
    lines.pop_back();
  }
  int64_t longest = 1;
  for (const size_t k : lines) longest = std::max(longest, example.leaves[k].data.size());
  longest *= to / std::max<int64_t>(from, 1) + 1;
  if (longest > kLongestLine) return std::nullopt;
  for (const size_t k : lines) example.leaves[k].Resize({longest});
  if (!is_valid(example)) return std::nullopt;
  for (const size_t k : lines) {
    example.leaves[k].Resize({Boundary(longest, 0, [&](int64_t size) {
      Example shorter = example;
      shorter.leaves[k].Resize({size});
      return is_valid(shorter);
    })});
  }
  return ask(example) == Answer::kTaken ? std::optional(example) : std::nullopt;
}

}  // namespace

int64_t Knob::Somewhere(const std::vector<double>& landmarks, Dice& dice) const {
  const int64_t sign = reach.low < 0 && dice.Below(3) == 0 ? -1 : 1;
  const int64_t beside = dice.Below(3) - 1;
  if (const double landmark = dice.Pick(landmarks); dice.Below(4) == 0 && landmark != 0) {
    const int64_t at =
        is_float ? PositionOf(landmark) : std::llround(std::clamp(landmark, -0x1p52, 0x1p52));
    return std::clamp(sign * at + beside, reach.low, reach.high);
  }
  int64_t goal = 0;
  if (is_float) {
    const double factor = static_cast<double>(1 + dice.Below(400)) / 100;
    goal =
        sign * PositionOf(dice.OneOf({factor, factor * std::clamp(FloatAt(position), -8.0F, 8.0F),
                                      std::ldexp(1.0, static_cast<int>(dice.Below(13)) - 8),
                                      static_cast<double>(dice.Below(8))}));
  } else {
    const int64_t power = int64_t{1}
                          << dice.Below(std::bit_width(static_cast<uint64_t>(plausible.high)) + 1);
    goal =
        dice.OneOf<int64_t>({position + (dice.Toss() ? 1 : -1), 2 * position, sign * dice.Below(10),
                             sign * dice.Below(40), sign * power + beside});
  }
  return std::clamp(goal, plausible.low, plausible.high);
}

std::vector<Knob> KnobsOf(const Example& example, int64_t most_elements, bool is_exact) {
  return Collector(example, most_elements, is_exact).Run();
}

std::optional<Example> Turn(const Example& example, const Knob& knob, int64_t goal,
                            const Question& ask) {
  const auto at = [&](int64_t position) {
    return Edited(example, [&](Example& turned) { knob.set(turned, position); });
  };
  bool is_guarded = true;
  const auto is_taken = [&](int64_t position) {
    const std::optional<Example> turned = at(position);
    const Answer answer = turned ? ask(*turned) : Answer::kInvalid;
    if (answer != Answer::kTaken) is_guarded = answer == Answer::kRefused;
    return answer == Answer::kTaken;
  };
  if (goal == knob.position) return std::nullopt;
  const bool is_taken_here = ask(example) == Answer::kTaken;
  int64_t stop = goal;
  if (is_taken(goal) != is_taken_here) {
    stop = is_taken_here ? Boundary(knob.position, goal, is_taken)
                         : Boundary(goal, knob.position, is_taken);
  } else if (!is_taken_here) {
    return std::nullopt;
  }
  if (stop == goal || !is_guarded) stop = std::clamp(stop, knob.plausible.low, knob.plausible.high);
  // A guard that excludes zero is not there for the floats that are next to it.
  constexpr float kTiny = 1e-20F;
  if (knob.is_float && stop != 0 && std::abs(FloatAt(stop)) < kTiny)
    stop = PositionOf(std::copysign(kTiny, FloatAt(stop)));
  return stop == knob.position ? std::nullopt : at(stop);
}

std::optional<Example> TurnAndMend(const Example& example, const Knob& knob, int64_t goal,
                                   const Question& ask, Dice& dice) {
  std::optional<Example> turned = Edited(example, [&](Example& own) { knob.set(own, goal); });
  if (!turned || goal == knob.position) return std::nullopt;
  const Answer answer = ask(*turned);
  const int64_t from = knob.position;
  if (answer == Answer::kTaken) return turned;
  if (answer == Answer::kRefused || knob.is_float || knob.kind > Kind::kAttribute || goal < 1 ||
      from < 1)
    return std::nullopt;
  turned->Close();
  if (knob.kind == Kind::kAttribute && turned->calls.size() == 1) {
    if (std::optional<Example> fitted = Refit(*turned, from, goal, ask)) return fitted;
  }
  // A dimension may have to follow the knob, to go against it as with groups, or to make room.
  constexpr size_t kMostEdits = 32;
  std::vector<std::tuple<size_t, size_t, int64_t>> edits;
  for (size_t k = 0; k < turned->leaves.size(); ++k) {
    const ir::Tensor& data = turned->leaves[k].data;
    for (size_t axis = 0; axis < data.type().shape.size(); ++axis) {
      const int64_t size = data.type().shape[axis].size;
      if (size * from % goal == 0) edits.emplace_back(k, axis, size * from / goal);
      if (data.size() * goal / from > kLongestLine) continue;
      if (size * goal % from == 0) edits.emplace_back(k, axis, size * goal / from);
      if (k == 0 && goal > from) edits.emplace_back(k, axis, size + goal - from);
    }
  }
  dice.Shuffle(edits);
  edits.resize(std::min(edits.size(), kMostEdits));
  for (const auto& edit : edits) {
    std::optional<Example> mended = Edited(*turned, [&](Example& own) {
      const auto [k, axis, size] = edit;
      SetSize(own.leaves[k], axis, size);
    });
    if (mended && ask(*mended) == Answer::kTaken) return mended;
  }
  return std::nullopt;
}

}  // namespace regraft::testing
