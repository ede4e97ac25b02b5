#include "backends/c/copies.h"

#include <algorithm>
#include <map>
#include <optional>

namespace regraft::backends::c {
namespace {

using loops::Op;
using Role = loops::Buffer::Role;
using Type = loops::Statement::Type;

// A constant plus a multiple of each loop counter, by its serial number.
struct Linear {
  int64_t constant = 0;
  std::map<int, int64_t> factors;
};

class CopyFinder {
 public:
  bool Search(const loops::Block& block) {
    return std::ranges::all_of(block, [&](const loops::Statement& s) { return Search(s); });
  }

  std::vector<Copy> copies() && { return std::move(copies_); }

 private:
  bool Search(const loops::Statement& statement) {
    if (statement.type == Type::kStore) return AddCopy(statement);
    if (statement.type == Type::kDeclare) {
      lets_[statement.variable.get()] = statement.value.get();
      return !statement.variable->is_mutable;
    }
    if (statement.type != Type::kFor || !statement.index->Is(0) || !statement.value->is_constant())
      return false;
    turns_[statement.variable->serial] = statement.value->constant.integer;
    const bool copies = Search(statement.body);
    turns_.erase(statement.variable->serial);
    return copies;
  }

  const loops::Expr& Resolved(const loops::Expr& expr) const {
    const auto let = lets_.find(expr.variable.get());
    return let == lets_.end() ? expr : Resolved(*let->second);
  }

  // Adds `factor` times the expression, if that is linear.
  bool Add(const loops::Expr& named, int64_t factor, Linear& sum) const {
    const loops::Expr& expr = Resolved(named);
    if (expr.kind != loops::Kind::kInt || !expr.range.Within(loops::Range::Of(ir::kInt32)))
      return false;
    switch (expr.op()) {
      case Op::kConstant:
        sum.constant += factor * expr.constant.integer;
        return true;
      case Op::kVariable:
        sum.factors[expr.variable->serial] += factor;
        return true;
      case Op::kAdd:
        return Add(*expr.operands[0], factor, sum) && Add(*expr.operands[1], factor, sum);
      case Op::kMultiply:
        return expr.operands[1]->is_constant() &&
               Add(*expr.operands[0], factor * expr.operands[1]->constant.integer, sum);
      default:
        return false;
    }
  }

  // How many elements the offsets cover, if they leave no gap.
  std::optional<int64_t> DenseCount(const Linear& offset) const {
    std::multimap<int64_t, int64_t> turns_by_factor;
    for (const auto& [counter, factor] : offset.factors)
      turns_by_factor.emplace(factor, turns_.at(counter));
    int64_t count = 1;
    for (const auto& [factor, turns] : turns_by_factor) {
      if (factor != count) return std::nullopt;
      count *= turns;
    }
    return count;
  }

  bool AddCopy(const loops::Statement& store) {
    const loops::Expr& load = Resolved(*store.value);
    if (load.op() != Op::kLoad || load.buffer->role != Role::kInput ||
        store.buffer->role != Role::kOutput || load.buffer->dtype != store.buffer->dtype) {
      return false;
    }
    Linear from;
    Linear to;
    if (!Add(*load.operands[0], 1, from) || !Add(*store.index, 1, to) || from.factors != to.factors)
      return false;
    const std::optional<int64_t> count = DenseCount(to);
    if (!count) return false;
    const int64_t width = store.buffer->dtype.bytes();
    const Copy copy{load.buffer->operand, from.constant * width, store.buffer->operand,
                    to.constant * width, *count * width};
    // Runs that come in order cannot overwrite each other.
    const auto end = ends_.try_emplace(copy.output, 0).first;
    if (copy.to < end->second) return false;
    end->second = copy.to + copy.bytes;
    copies_.push_back(copy);
    return true;
  }

  std::map<const loops::Variable*, const loops::Expr*> lets_;
  // Of the loops around the statement at hand.
  std::map<int, int64_t> turns_;
  // Of the last run in each output.
  std::map<size_t, int64_t> ends_;
  std::vector<Copy> copies_;
};

}  // namespace

std::vector<Copy> FindCopies(const loops::Program& program) {
  CopyFinder finder;
  return finder.Search(program.body) ? std::move(finder).copies() : std::vector<Copy>();
}

}  // namespace regraft::backends::c
