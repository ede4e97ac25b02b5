#ifndef REGRAFT_TOOLS_TESTING_DICE_H_
#define REGRAFT_TOOLS_TESTING_DICE_H_

#include <initializer_list>
#include <utility>

#include "tools/testing/samples.h"

namespace regraft::testing {

// Random choices. Unlike the standard distributions, they are the same with every library.
class Dice {
 public:
  explicit Dice(Random& random) : random_(random) {}

  Random& random() { return random_; }
  int64_t Below(size_t count) { return static_cast<int64_t>(random_() % count); }
  bool Toss() { return Below(2) == 0; }

  template <typename Items>
  auto Pick(Items& items) -> decltype(items[0]) {
    return items[Below(items.size())];
  }
  template <typename T>
  T OneOf(std::initializer_list<T> items) {
    return items.begin()[Below(items.size())];
  }
  template <typename Items>
  void Shuffle(Items& items) {
    for (size_t k = items.size(); k > 1; --k) std::swap(items[k - 1], items[Below(k)]);
  }

 private:
  Random& random_;
};

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_DICE_H_
