#include "engine/loops/checks.h"

#include <algorithm>
#include <unordered_set>

#include "engine/base/error.h"
#include "engine/loops/budget.h"
#include "engine/loops/interpreter.h"

namespace regraft::loops {
namespace {

using Type = Statement::Type;

// Past this, the checks are left to run time.
constexpr int64_t kIterationLimit = 1 << 22;

// Knows which variables depend on data, by their value or by whether they are assigned.
class Dependence {
 public:
  explicit Dependence(const Block& block) {
    size_t known = 0;
    do {
      known = dependent_.size();
      Mark(block, false);
    } while (dependent_.size() != known);
  }

  // Whether the statement's own expressions, or how often a loop turns, depend on data.
  bool Depends(const Statement& statement) const {
    return Depends(statement.index) || Depends(statement.value) ||
           (statement.variable && dependent_.contains(statement.variable.get()));
  }

 private:
  bool Depends(const ExprPtr& expr) const {
    bool depends = false;
    ForEachExpr(expr, [&](const Expr& part) {
      depends = depends || (part.buffer && !part.buffer->constant) ||
                dependent_.contains(part.variable.get());
    });
    return depends;
  }

  // Returns whether the block has a break that depends on data.
  bool Mark(const Block& block, bool is_conditional) {
    bool breaks = false;
    for (const Statement& statement : block) {
      const bool depends = is_conditional || Depends(statement);
      const bool body_breaks = Mark(statement.body, depends);
      const bool inner_breaks = Mark(statement.otherwise, depends) || body_breaks;
      if (statement.variable && (depends || inner_breaks))
        dependent_.insert(statement.variable.get());
      if (statement.type == Type::kBreak ? depends : statement.type == Type::kIf && inner_breaks) {
        breaks = true;
      }
    }
    return breaks;
  }

  std::unordered_set<const Variable*> dependent_;
};

// Visits the statements that depend on no data, and drops those for which `drop` says so.
template <typename Drop>
void DropIf(Block& block, const Dependence& dependence, const Drop& drop) {
  std::erase_if(block, drop);
  for (Statement& statement : block) {
    if (dependence.Depends(statement)) continue;
    DropIf(statement.body, dependence, drop);
    DropIf(statement.otherwise, dependence, drop);
  }
}

}  // namespace

void SettleChecks(Block& block) {
  bool has_checks = false;
  ForEachStatement(block,
                   [&](Statement& s) { has_checks = has_checks || s.type == Type::kRequire; });
  if (!has_checks) return;

  const Dependence dependence(block);
  Block slice = block;
  DropIf(slice, dependence,
         [&](const Statement& s) { return s.type == Type::kStore || dependence.Depends(s); });
  try {
    // This work grows with the tensors and not with the model, and nothing depends on it.
    const Budget own(0);
    Memory memory;
    Interpret(Program::From(std::move(slice)).body, {}, memory, kIterationLimit);
  } catch (const Refusal&) {
    throw;
  } catch (const Error&) {
    return;
  }
  DropIf(block, dependence,
         [&](const Statement& s) { return s.type == Type::kRequire && !dependence.Depends(s); });
}

}  // namespace regraft::loops
