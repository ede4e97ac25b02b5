// Finds variants of an example that a rule still matches, up to the boundaries of its guards.

#ifndef REGRAFT_TOOLS_TESTING_EXPLORER_H_
#define REGRAFT_TOOLS_TESTING_EXPLORER_H_

#include <optional>
#include <vector>

#include "tools/testing/edges.h"
#include "tools/testing/knobs.h"
#include "tools/testing/trial.h"

namespace regraft::testing {

// Each method gives nothing if its change leads nowhere. `most` is a limit on a value's elements.
class Explorer : Dice {
 public:
  struct Move {
    Knob knob;
    int64_t goal = 0;
  };

  Explorer(const Subject& subject, Random& random);

  // With a few random changes of any kind.
  std::optional<Example> Varied(const Example& example);
  std::optional<Example> Neighbour(const Example& example);
  // With one knob at a likely position, or at the boundary before it.
  std::optional<Example> Nudged(const Example& example, int64_t most);
  // With one knob at one of its ends, and perhaps a constant too.
  std::optional<Example> Pushed(const Example& example, int64_t most);
  // With as many elements as one size can give it.
  std::optional<Example> Widened(const Example& example, int64_t most);

  // Each knob to both its ends, and an integer attribute to the next value. They are in random
  // order, after one that makes a size large.
  std::vector<Move> MovesToEnds(const Example& example, int64_t most);
  std::optional<Example> Moved(const Example& example, const Move& move, int64_t most);

  // The example must outlive it.
  InputMaker InputsFor(const Example& example);

  // As Trial::work().
  double work() const { return work_; }

 private:
  Question Asker(int64_t most);
  std::vector<Knob> Knobs(const Example& example, int64_t most) const;

  const Subject& subject_;
  std::vector<double> numbers_;
  double work_ = 0;
};

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_EXPLORER_H_
