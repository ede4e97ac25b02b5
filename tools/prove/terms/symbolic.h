// Runs the loop form on terms in place of numbers.

#ifndef REGRAFT_TOOLS_PROVE_TERMS_SYMBOLIC_H_
#define REGRAFT_TOOLS_PROVE_TERMS_SYMBOLIC_H_

#include <optional>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "engine/loops/program.h"
#include "tools/prove/terms/terms.h"

namespace regraft::prove {

using Elements = std::vector<TermId>;

// Where a condition depends on the inputs, both of its sides run, and each assignment chooses
// between the new value and the old.
class SymbolicMachine {
 public:
  // It adds to `checks` a truth for each way in which the code could fail.
  SymbolicMachine(Terms& terms, std::vector<TermId>& checks) : terms_(terms), checks_(checks) {}

  void Set(const loops::Variable& variable, TermId value);
  // What nothing has written is as in the interpreter.
  Elements& Contents(const loops::Buffer& buffer);

  void Run(const loops::Block& block);
  TermId TermOf(const loops::Expr& expr) { return TermOf(Evaluate(expr), expr.kind); }

 private:
  static constexpr TermId kKnown = -1;

  // Most are indices, which are known and need no term.
  struct Cell {
    TermId term = kKnown;
    Scalar number{0};

    bool is_known() const { return term == kKnown; }
  };
  struct Slot {
    Cell value;
    // How many conditions were open where it was declared.
    size_t level = 0;
    // Still to be added to it, so that a long sum is brought to its normal form only once.
    std::vector<Addend> addends;
    std::optional<ir::DType> wraps_to;
  };

  Cell CellOf(TermId term) const;
  TermId TermOf(Cell cell, Kind kind);
  Cell Read(const loops::Variable& variable);
  Cell Evaluate(const loops::Expr& expr);
  Cell Choose(Cell condition, const loops::Expr& if_true, const loops::Expr& if_false);
  Cell Load(const loops::Buffer& buffer, Cell index);

  // That the conditions from this level on all hold.
  TermId Reached(size_t level);
  void Check(TermId truth);
  // Checks that it is inside the buffer, and gives the elements that it can pick.
  Range Confine(const loops::Buffer& buffer, Cell index);

  void Run(const loops::Statement& statement);
  void RunUnder(TermId condition, const loops::Block& block);
  bool Accumulate(const loops::Statement& assignment, Slot& slot);
  void Assign(const loops::Statement& statement);
  void Store(const loops::Statement& statement);
  void Loop(const loops::Statement& statement);
  bool HasLeftLoop() const;

  Terms& terms_;
  std::vector<TermId>& checks_;
  absl::node_hash_map<const loops::Variable*, Slot> variables_;
  std::map<const loops::Buffer*, Elements> buffers_;
  absl::flat_hash_map<const loops::Buffer*, const Table*> tables_;
  // What must hold for the code in hand to run. A loop has one, which says that it has not ended.
  std::vector<TermId> conditions_;
  // Which of them belong to loops.
  std::vector<size_t> loops_;
  const TermId true_ = terms_.Integer(1);
  const TermId false_ = terms_.Integer(0);
};

}  // namespace regraft::prove

#endif  // REGRAFT_TOOLS_PROVE_TERMS_SYMBOLIC_H_
