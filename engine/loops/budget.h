// What all the computations at compile time may spend together, so that a small file cannot ask for
// hours of work in pieces that are each within the limits.

#ifndef REGRAFT_ENGINE_LOOPS_BUDGET_H_
#define REGRAFT_ENGINE_LOOPS_BUDGET_H_

#include <cstdint>
#include <set>
#include <string>

namespace regraft::loops {

// While it lives, this thread's computations draw on it, and not on an earlier one.
class Budget {
 public:
  // A larger model gets more.
  explicit Budget(int64_t model_bytes);
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget();

  // Null if there is none.
  static Budget* Current();

  // Adds what a further file of the model earns, once for each path.
  void Grant(const std::string& path, int64_t file_bytes);

  int64_t steps_left() const { return steps_ - spent_steps_; }
  // Throws an Error that names the limit, unless this much is left.
  void Require(double steps, int64_t bytes) const;
  // Throws likewise, if more is now spent than there was.
  void Spend(int64_t steps, int64_t bytes);

 private:
  Budget* earlier_;
  int64_t steps_;
  int64_t bytes_;
  int64_t spent_steps_ = 0;
  int64_t spent_bytes_ = 0;
  std::set<std::string> granted_;
};

}  // namespace regraft::loops

#endif  // REGRAFT_ENGINE_LOOPS_BUDGET_H_
