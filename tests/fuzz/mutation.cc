#include "tests/fuzz/mutation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "engine/base/text.h"

namespace regraft::fuzz {
namespace {

// Each longest run of characters that `belongs` accepts.
template <typename Test>
std::vector<std::string_view> Runs(std::string_view text, const Test& belongs) {
  std::vector<std::string_view> runs;
  for (auto from = text.begin(); (from = std::find_if(from, text.end(), belongs)) != text.end();) {
    const auto to = std::find_if_not(from, text.end(), belongs);
    runs.emplace_back(from, to);
    from = to;
  }
  return runs;
}

template <typename Number>
void Overwrite(uint8_t* data, size_t size, Random& random) {
  uint8_t* place = data + random() % (size / sizeof(Number)) * sizeof(Number);
  Number number;
  std::memcpy(&number, place, sizeof(number));
  if constexpr (std::is_integral_v<Number>) {
    number = static_cast<Number>(AwkwardInteger(number, random));
  } else {
    number = static_cast<Number>(AwkwardFloat(random));
  }
  std::memcpy(place, &number, sizeof(number));
}

}  // namespace

int64_t AwkwardInteger(int64_t old, Random& random) {
  constexpr std::array kEdges = {7, 8, 15, 16, 30, 31, 32, 62, 63, 63};
  const uint64_t step = random() % 3 - 1;
  const uint64_t edge = (uint64_t{1} << kEdges[random() % kEdges.size()]) + step;
  const std::array<uint64_t, 6> choices = {old + step,       step, random() % 20,
                                           random() % 9 - 4, edge, -edge};
  return static_cast<int64_t>(choices[random() % choices.size()]);
}

double AwkwardFloat(Random& random) {
  constexpr std::array<double, 12> kSizes = {0,     0.5,  1,    2.5,  1e-45,    1e-30,
                                             1e-10, 1e10, 1e19, 3e38, INFINITY, NAN};
  return kSizes[random() % kSizes.size()] * (random() % 4 == 0 ? -1 : 1);
}

size_t Replace(uint8_t* data, size_t size, size_t capacity, const std::string& contents) {
  if (contents.size() > capacity) return size;
  std::ranges::copy(contents, data);
  return contents.size();
}

size_t MutateNumbers(uint8_t* data, size_t size, size_t capacity, unsigned seed) {
  Random random(seed);
  if (size < sizeof(int64_t) || random() % 4 == 0) return LLVMFuzzerMutate(data, size, capacity);
  constexpr std::array kWays = {Overwrite<int8_t>,  Overwrite<int16_t>, Overwrite<int32_t>,
                                Overwrite<int32_t>, Overwrite<int64_t>, Overwrite<float>};
  kWays[random() % kWays.size()](data, size, random);
  return size;
}

size_t MutateText(uint8_t* data, size_t size, size_t capacity, unsigned seed) {
  Random random(seed);
  std::string text(data, data + size);
  const auto way = random() % 6;
  const std::vector<std::string_view> runs =
      way <= 1   ? Runs(text, absl::ascii_isdigit)
      : way == 2 ? Runs(text, [](char c) { return absl::ascii_isalnum(c) || c == '_'; })
      : way == 3 ? Runs(text, [](char c) { return c != '\n'; })
                 : std::vector<std::string_view>();
  if (runs.empty()) return LLVMFuzzerMutate(data, size, capacity);

  const std::string_view old = runs[random() % runs.size()];
  std::string other(runs[random() % runs.size()]);
  if (way <= 1) {
    other = random() % 6 == 0 ? FloatText(AwkwardFloat(random))
                              : std::to_string(AwkwardInteger(1, random));
  } else if (random() % 4 == 0) {
    other = way == 2 ? "none" : "";
  }
  text.replace(old.data() - text.data(), old.size(), other);
  return Replace(data, size, capacity, text);
}

}  // namespace regraft::fuzz
