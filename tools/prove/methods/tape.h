// Two terms as a list of steps, to be run many times on numbers or on intervals.

#ifndef REGRAFT_TOOLS_PROVE_METHODS_TAPE_H_
#define REGRAFT_TOOLS_PROVE_METHODS_TAPE_H_

#include <string>
#include <vector>

#include "tools/prove/terms/terms.h"

namespace regraft::prove {

// What the original computes, and what should agree with it.
struct Pair {
  TermId want = 0;
  TermId got = 0;
  // Steps for integers. For floats, a share of the larger of `want` and 1.
  double tolerance = 0;
};

// Terms that are taken as free to have any of their values. What holds for all of those holds for
// all inputs, but a point at which something fails may be one that no input leads to.
using Cut = absl::flat_hash_set<TermId>;
using Point = std::map<TermId, Scalar>;

class Tape {
 public:
  struct Step {
    TermId id = 0;
    const Term* term = nullptr;
    // Earlier steps. A variable has none.
    absl::InlinedVector<int32_t, 4> operands;
  };

  // Its variables are the terms of the cut, and any inputs that those do not hide.
  Tape(Terms& terms, const Pair& pair, const Cut& cut = {});

  const std::vector<Step>& steps() const { return steps_; }
  const std::vector<int32_t>& variables() const { return variables_; }
  int32_t want() const { return want_; }
  int32_t got() const { return got_; }
  Kind kind() const { return steps_[want_].term->kind; }
  double tolerance() const { return tolerance_; }
  bool has_errors() const { return has_errors_; }

  // Equal for tapes that do the same, whichever terms their variables are.
  std::string Key() const;

  // `values` has a run of `count` numbers for each step. The caller sets those of the variables.
  void Run(std::span<Scalar> values, size_t count) const;
  // With a tolerance, nothing is asked where `want` is not finite. A float's tolerance is then a
  // share of at least `peak`.
  bool Agree(Scalar want, Scalar got, double peak = 1) const;

 private:
  std::vector<Step> steps_;
  std::vector<int32_t> variables_;
  int32_t want_ = 0;
  int32_t got_ = 0;
  double tolerance_ = 0;
  bool has_errors_ = false;
};

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_METHODS_TAPE_H_
