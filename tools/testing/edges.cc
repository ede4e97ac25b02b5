#include "tools/testing/edges.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "absl/strings/numbers.h"
#include "re2/re2.h"

namespace regraft::testing {
namespace {

using Leaf = Example::Leaf;

constexpr int64_t kMostCombinations = 1 << 16;
// A double holds every integer up to this.
constexpr int64_t kLargestExact = int64_t{1} << 52;

enum Style : uint8_t { kEdges, kHigh, kLow, kSpecial, kSpread, kNearEnd, kFew, kOpposite };

void AppendCode(const rules::Yaml& yaml, std::string& code) {
  code += yaml.text + "\n";
  for (const rules::Yaml& item : yaml.items) AppendCode(item, code);
  for (const auto& [key, value] : yaml.entries) {
    constexpr std::array kOthers = {"tests", "doc", "because", "rule", "priority", "tolerance"};
    if (std::ranges::count(kOthers, key.text) == 0) AppendCode(value, code);
  }
}

// A wide integer that meets narrow or quantised ones is a bias, which must leave its accumulator
// room.
bool IsBias(const Example& example, const Leaf& leaf) {
  const auto leaf_of = [&](const std::optional<Example::Operand>& operand) {
    return operand && !operand->output ? &example.leaves[operand->index] : nullptr;
  };
  const auto is_narrow = [&](const std::optional<Example::Operand>& operand) {
    if (!operand) return false;
    const ir::DType dtype = operand->output ? example.calls[operand->index].first_type.dtype
                                            : leaf_of(operand)->data.dtype();
    return dtype.bits <= 16 && !dtype.is_bool();
  };
  const auto joins_them = [&](const Example::Call& call) {
    return std::ranges::count(call.operands, &leaf, leaf_of) > 0 &&
           std::ranges::any_of(call.operands, is_narrow);
  };
  return HasQuant(example) || std::ranges::any_of(example.calls, joins_them);
}

template <typename MakeElement>
ir::Tensor Filled(const ir::TensorType& type, const MakeElement& make) {
  std::string bytes(type.ByteCount(), '\0');
  for (int64_t k = 0, size = type.ElementCount(); k < size; ++k) {
    ir::Scalar element = make(k);
    if (type.dtype == ir::kBipolar && element.integer == 0) element.integer = 1;
    ir::StoreElement(type.dtype, bytes.data(), k, element);
  }
  return {type, std::move(bytes)};
}

}  // namespace

std::string CodeOf(const rules::Definition& definition) {
  std::string code;
  if (definition.document != nullptr) AppendCode(*definition.document, code);
  return code;
}

std::vector<double> NumbersIn(const std::string& code) {
  static const RE2 kNumber(R"(\b(0x[0-9a-fA-F]+|\d+(?:\.\d+)?(?:e-?\d+)?)\b)");
  std::vector<double> numbers;
  re2::StringPiece rest = code;
  std::string text;
  for (double number = 0; RE2::FindAndConsume(&rest, kNumber, &text);) {
    if (absl::SimpleAtod(text, &number) && std::ranges::count(numbers, number) == 0)
      numbers.push_back(number);
  }
  return numbers;
}

std::vector<double> Landmarks(const Example& example, const std::vector<double>& code) {
  constexpr int64_t kMostElements = 8;
  std::vector<double> numbers = code;
  numbers.push_back(0);
  for (const Leaf& leaf : example.leaves) {
    if (leaf.is_const && leaf.data.size() <= kMostElements)
      std::ranges::copy(leaf.Elements(), std::back_inserter(numbers));
  }
  for (const Example::Call& call : example.calls) {
    for (size_t k = 0; k < call.attributes.size(); ++k) {
      if (const auto* real = std::get_if<float>(&call.AttributeAt(k))) numbers.push_back(*real);
      if (const auto* reals = std::get_if<std::vector<float>>(&call.AttributeAt(k)))
        numbers.insert(numbers.end(), reals->begin(), reals->end());
    }
  }
  std::erase_if(numbers, [](double number) { return !std::isfinite(number); });
  return numbers;
}

bool HasQuant(const Example& example) {
  const auto leaf_has = [](const Leaf& leaf) { return leaf.data.type().quant != nullptr; };
  const auto call_has = [](const Example::Call& call) { return call.first_type.quant != nullptr; };
  return std::ranges::any_of(example.leaves, leaf_has) ||
         std::ranges::any_of(example.calls, call_has);
}

std::pair<double, double> Extremes(const Example& example, const Leaf& leaf, bool is_wild) {
  if (leaf.bounds && !leaf.is_const) return *leaf.bounds;
  const ir::DType dtype = leaf.data.dtype();
  if (dtype.is_float()) {
    const double most = is_wild && dtype.bits > 16 ? 1e30 : 1e4;
    return {-most, most};
  }
  const int64_t most = IsBias(example, leaf) ? 1 << 16 : kLargestExact;
  return {std::max(dtype.Lowest(), -most), std::min(dtype.Highest(), most)};
}

InputMaker::InputMaker(const Example& example, std::vector<double> landmarks, bool is_exact,
                       Random& random)
    : Dice(random), landmarks_(std::move(landmarks)), is_exact_(is_exact) {
  for (const size_t k : example.Inputs()) {
    Input input{&example.leaves[k], Extremes(example, example.leaves[k], is_exact)};
    if (!input.dtype().is_float()) {
      const auto [low, high] = input.reals;
      const auto largest = static_cast<double>(kLargestExact);
      input.low = low <= -largest ? input.dtype().Lowest() : std::llround(std::ceil(low));
      input.high = high >= largest ? input.dtype().Highest() : std::llround(std::floor(high));
    }
    inputs_.push_back(input);
  }
  for (const Example::Call& call : example.calls) {
    const ir::QuantPtr quant = call.quant.value_or(call.first_type.quant);
    if (quant && !quant->scales.empty()) scales_.push_back(quant->scales[0]);
  }
}

std::vector<ir::Tensor> InputMaker::AtEdges(int style) {
  few_ = {Pick(landmarks_), static_cast<double>(Below(5) - 2), static_cast<double>(Below(3))};
  std::vector<ir::Tensor> tensors;
  tensors.reserve(inputs_.size());
  for (const Input& input : inputs_) {
    // A long tensor repeats itself, with a period that no likely stride shares.
    constexpr size_t kPeriod = 2053;
    std::vector<ir::Scalar> drawn;
    tensors.push_back(Filled(input.leaf->data.type(), [&](int64_t k) {
      if (drawn.size() < kPeriod) drawn.push_back(Element(input, style, tensors.empty()));
      return drawn[k % kPeriod];
    }));
  }
  return tensors;
}

ir::Scalar InputMaker::Element(const Input& input, int style, bool is_first) {
  const bool is_float = input.dtype().is_float();
  switch (style % kStyles) {
    case kHigh:
    case kLow:
      return End(input, style % kStyles == kHigh);
    case kOpposite:
      return End(input, !is_first);
    case kNearEnd:
      // Of one sign, so that sums grow, and uneven, so that they round.
      if (is_float) return Held(input, 1 + std::ldexp(static_cast<double>(Below(1 << 23)), -23));
      return {.integer = std::max(input.low, input.high - Below(4))};
    case kSpread:
      return Spread(input);
    case kFew:
      return Held(input, Pick(few_));
    case kSpecial:
      if (!is_float) return End(input, Toss());
      if (Below(3) == 0) return Spread(input);
      return Held(input, OneOf<double>({NAN, INFINITY, -INFINITY, 0.0, -0.0}));
    default:
      if (!is_float && Below(4) == 0) {
        return {.integer = std::clamp(Toss() ? input.low + Below(2) : input.high - Below(2),
                                      input.low, input.high)};
      }
      return Held(input, is_float ? EdgeFloat(input) : EdgeInteger(input));
  }
}

// The nearest value that the input may hold.
ir::Scalar InputMaker::Held(const Input& input, double number) const {
  const bool is_float = input.dtype().is_float();
  if (is_float && is_exact_ && !input.leaf->bounds) return {.real = number};
  const double held =
      std::clamp(std::isnan(number) ? 0 : number, input.reals.first, input.reals.second);
  if (is_float) return {.real = held};
  return {.integer = std::clamp<int64_t>(std::llround(held), input.low, input.high)};
}

ir::Scalar InputMaker::End(const Input& input, bool is_high) const {
  if (input.dtype().is_float()) return {.real = is_high ? input.reals.second : input.reals.first};
  return {.integer = is_high ? input.high : input.low};
}

// Any value, of any magnitude.
ir::Scalar InputMaker::Spread(const Input& input) {
  if (input.count() > 0) return {.integer = input.low + Below(input.count())};
  const double unit = std::ldexp(static_cast<double>(random()() >> 11), -52) - 1;
  const auto [low, high] = input.reals;
  if (input.leaf->bounds && (Toss() || high - low < 100))
    return Held(input, low + (unit + 1) / 2 * (high - low));
  const int64_t exponent = input.dtype().is_float() ? Below(16) - 6
                           : Toss()                 ? input.dtype().bits - 1
                                                    : Below(input.dtype().bits);
  return Held(input, std::ldexp(low < 0 ? unit : 1 + unit, static_cast<int>(exponent)));
}

double InputMaker::EdgeFloat(const Input& input) {
  const double sign = Toss() ? 1 : -1;
  const double half = static_cast<double>(Below(Toss() ? 4 : 300)) + 0.5;
  double number = 0;
  switch (Below(5)) {
    case 0:
      number = scales_.empty() ? half : half * Pick(scales_);
      break;
    case 1:
      number = std::ldexp(1.0, OneOf({0, 7, 8, 15, 16, 23, 24, 31, 32, 63}));
      break;
    case 2:
      return sign * (is_exact_
                         ? OneOf<double>({0, FLT_MAX, FLT_MIN, FLT_TRUE_MIN, 1e20, 1e-25, 100})
                         : OneOf<double>({0, 1e-4, 1, 10, 100}));
    default:
      number = Pick(landmarks_);
  }
  number *= sign;
  if (Toss() || (number == 0 && !is_exact_)) return number;
  const float way = Toss() ? INFINITY : -INFINITY;
  return input.dtype() == ir::kFloat64 ? std::nextafter(number, double{way})
                                       : std::nextafter(static_cast<float>(number), way);
}

double InputMaker::EdgeInteger(const Input& input) {
  const double sign = Toss() ? 1 : -1;
  const auto beside = static_cast<double>(Below(3) - 1);
  if (Below(3) == 0)
    return sign * std::ldexp(1.0, static_cast<int>(Below(input.dtype().bits))) + beside;
  const ir::QuantPtr& quant = input.leaf->data.type().quant;
  if (!quant || quant->scales.empty()) return sign * Pick(landmarks_) + beside;
  return sign * Pick(landmarks_) / quant->scales[0] + static_cast<double>(quant->zero_points[0]) +
         beside;
}

int64_t InputMaker::Input::count() const {
  if (dtype().is_float() || reals.second - reals.first >= kMostCombinations) return 0;
  return std::max<int64_t>(high - low + 1, 0);
}

int64_t InputMaker::Width() const {
  int64_t width = 1;
  for (const Input& input : inputs_) {
    if (input.count() > 0) width = std::max(width, input.leaf->data.size());
  }
  return width;
}

int64_t InputMaker::Combinations() const {
  int64_t all = 0;
  for (const Input& input : inputs_) {
    if (input.count() > 0)
      all = std::min(std::max<int64_t>(all, 1) * input.count(), kMostCombinations);
  }
  return all;
}

int64_t InputMaker::RunsToEnumerate() const {
  int64_t runs = (Combinations() + Width() - 1) / Width();
  for (const Input& input : inputs_) {
    const int64_t size = std::max<int64_t>(input.leaf->data.size(), 1);
    runs = std::max(runs, (input.count() + size - 1) / size);
  }
  return runs;
}

// The widest inputs are the digits of a counter that runs over all the runs' elements, from the top
// down. Each digit is turned by those below it, so that a part of the runs covers every input's
// range. An input that is broadcast counts by itself.
std::vector<ir::Tensor> InputMaker::Enumerated(int64_t run) {
  std::vector<ir::Tensor> tensors;
  tensors.reserve(inputs_.size());
  int64_t period = 1;
  for (const Input& input : inputs_) {
    const int64_t count = input.count();
    const int64_t size = input.leaf->data.size();
    const bool is_digit = size == Width();
    const bool is_counted = count > 0 && (!is_digit || period * count <= kMostCombinations);
    tensors.push_back(Filled(input.leaf->data.type(), [&](int64_t k) -> ir::Scalar {
      if (!is_counted) return Spread(input);
      const int64_t n = run * size + k;
      return {.integer = input.high - (is_digit ? n / period + n % period * 101 : n) % count};
    }));
    if (is_counted && is_digit) period *= count;
  }
  return tensors;
}

}  // namespace regraft::testing
