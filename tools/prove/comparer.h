// Decides whether pairs of terms agree, by the cheapest method that can tell.

#ifndef REGRAFT_TOOLS_PROVE_COMPARER_H_
#define REGRAFT_TOOLS_PROVE_COMPARER_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tools/prove/methods/enumeration.h"
#include "tools/prove/verdict.h"

namespace regraft::prove {

// Runs the interpreter on these inputs. If the claim fails there, it says how.
using Replay = std::function<std::optional<std::string>(const Point& inputs)>;

// The value of a small term. An input that is not given is as near to zero as it can be.
Scalar ValueIn(const Point& inputs, const Terms& terms, TermId id);

// What the claims of one rule share.
struct Experience {
  // By the tape and the method. The elements of a tensor mostly ask the same question.
  absl::flat_hash_map<std::string, Answer> answers;
  // How many more times the solver may be asked in vain.
  int solver_tries = 2;
};

class Comparer {
 public:
  Comparer(Terms& terms, Experience& experience, Replay replay)
      : terms_(terms), experience_(experience), replay_(std::move(replay)) {}

  // Nothing is claimed of inputs for which this is false.
  void Assume(TermId truth);
  void Compare(Pair pair);

  // Whether further pairs are not worth comparing.
  bool is_done() const;
  const Finding& finding() const { return finding_; }

 private:
  Pair UnderAssumptions(const Pair& pair);
  std::optional<Verdict> Settle(const Pair& pair);
  bool HoldsEverywhere(const Pair& pair);
  bool HoldsInEachCase(const Pair& pair, int& cases_left);
  bool SolverAgrees(const Pair& pair);
  void TryBothWays(const Pair& pair);
  // Replays a failure.
  Answer::Kind Ask(const Tape& tape, const std::string& method,
                   const std::function<Answer()>& work);
  bool Differ(const Point& inputs);
  void Try(const Point& inputs);
  bool is_refuted() const { return finding_.verdict == Verdict::kRefuted; }

  Terms& terms_;
  Experience& experience_;
  Replay replay_;
  // Each with its inputs, in order, and by the first of those.
  std::multimap<TermId, std::pair<TermId, std::vector<TermId>>> assumptions_;
  Finding finding_;
  // The one in hand, and why it is not settled.
  Pair pair_;
  std::string obstacle_;
  int unsettled_ = 0;
  int replays_left_ = 12;
  int hunts_left_ = 4;
};

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_COMPARER_H_
