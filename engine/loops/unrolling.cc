#include "engine/loops/unrolling.h"

#include <algorithm>

namespace regraft::loops {
namespace {

constexpr int kMostSteps = 4096;
constexpr int64_t kMostElements = 256;

class Unroller {
 public:
  explicit Unroller(Elements& elements) : elements_(elements) {}

  bool Run(const Block& block) {
    return std::ranges::all_of(block, [&](const Statement& statement) { return Run(statement); });
  }

 private:
  bool Run(const Statement& statement) {
    const ExprPtr value = Substitute(statement.value);
    if (!value) return false;
    switch (statement.type) {
      case Statement::Type::kDeclare:
      case Statement::Type::kAssign:
        variables_[statement.variable.get()] = value;
        return true;
      case Statement::Type::kStore: {
        ExprPtr* element = ElementAt(*statement.buffer, Substitute(statement.index));
        if (element != nullptr) *element = value;
        return element != nullptr && statement.buffer->dtype != ir::kFloat16;
      }
      case Statement::Type::kFor:
        return Loop(statement, Substitute(statement.index), value);
      case Statement::Type::kIf:
        return value->is_constant() && Run(value->Is(0) ? statement.otherwise : statement.body);
      default:
        return value->Is(1);
    }
  }

  bool Loop(const Statement& loop, const ExprPtr& from, const ExprPtr& to) {
    if (!from || !from->is_constant() || !to->is_constant()) return false;
    for (int64_t k = from->constant.integer; k < to->constant.integer; ++k) {
      variables_[loop.variable.get()] = Integer(k);
      if (++steps_ > kMostSteps || !Run(loop.body)) return false;
    }
    return true;
  }

  ExprPtr* ElementAt(const Buffer& buffer, const ExprPtr& index) {
    if (!index || !index->is_constant() || buffer.size > kMostElements ||
        !index->range.Within({0, buffer.size - 1})) {
      return nullptr;
    }
    std::vector<ExprPtr>& elements = elements_[&buffer];
    elements.resize(buffer.size);
    return &elements[index->constant.integer];
  }

  // Null on failure.
  ExprPtr Substitute(const ExprPtr& expr) {
    if (!expr || ++steps_ > kMostSteps) return nullptr;
    if (expr->is_constant()) return expr;
    if (expr->variable) return variables_[expr->variable.get()];
    std::vector<ExprPtr> operands;
    for (const ExprPtr& operand : expr->operands) {
      if (expr->op() == Op::kSelect && operands.size() == 1 && operands[0]->is_constant()) {
        return Substitute(expr->operands[operands[0]->Is(0) ? 2 : 1]);
      }
      if (!operands.emplace_back(Substitute(operand))) return nullptr;
    }
    switch (expr->op()) {
      case Op::kLoad: {
        if (expr->buffer->constant)
          return operands[0]->is_constant() ? Load(expr->buffer, operands[0]) : nullptr;
        const ExprPtr* element = ElementAt(*expr->buffer, operands[0]);
        return element == nullptr ? nullptr : *element;
      }
      case Op::kSelect:
        return Select(operands[0], operands[1], operands[2]);
      case Op::kConvert:
        return Convert(operands[0], expr->operation.dtype);
      case Op::kMath:
        return Math(*expr->operation.function, operands);
      default:
        return operands.size() == 1 ? Unary(expr->op(), operands[0])
                                    : Binary(expr->op(), operands[0], operands[1]);
    }
  }

  Elements& elements_;
  std::unordered_map<const Variable*, ExprPtr> variables_;
  int steps_ = 0;
};

}  // namespace

bool Unroll(const Block& block, Elements& elements) { return Unroller(elements).Run(block); }

}  // namespace regraft::loops
