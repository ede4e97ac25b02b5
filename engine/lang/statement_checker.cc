#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/lang/checker.h"
#include "engine/lang/mistakes.h"

namespace regraft::lang {
namespace {

using Form = Expr::Form;

// Goes on after a mistake, with any type for the names that the faulty statement declares.
template <typename CheckOne>
void CheckEach(Checker& checker, std::vector<Statement>& statements, const CheckOne& check) {
  std::vector<Diagnostic> mistakes;
  for (Statement& statement : statements) {
    if (Mistakes::Collect(mistakes, [&] { check(statement); })) continue;
    for (const std::string& name : statement.names) {
      checker.Declare(name, kAnyType, Checker::Access::kVariable);
    }
  }
  if (!mistakes.empty()) throw Mistakes(std::move(mistakes));
}

// A block whose last line assigns what it has not declared was meant to compare.
void RefuseAssignmentAsValue(const std::vector<Statement>& block) {
  if (block.empty() || block.back().form != Statement::Form::kAssign ||
      std::ranges::count(block, Statement::Form::kVar, &Statement::form) > 0) {
    return;
  }
  const Span& target = block.back().target->span;
  const size_t sign = target.snippet->text.find_first_not_of(" )", target.end);
  if (target.snippet->text[sign] != '=') return;
  throw Error(target.snippet->At(sign), "syntax", "`=` assigns, but a value is needed here.",
              "To compare, write `==`.");
}

}  // namespace

Type Checker::Block(Expr& expr) {
  if (expr.form == Form::kBlock && expr.operands.empty()) RefuseAssignmentAsValue(expr.statements);
  const size_t outer = std::exchange(first_assignable_, symbols_.size());
  const absl::Cleanup leave = [&,
                               allowed = std::exchange(allows_put_, expr.form == Form::kSequence)] {
    symbols_.resize(std::exchange(first_assignable_, outer));
    allows_put_ = allowed;
  };
  Type type{Type::Kind::kNone};
  std::vector<Diagnostic> mistakes;
  Mistakes::Collect(mistakes, [&] {
    CheckEach(*this, expr.statements, [&](Statement& statement) { Check(statement); });
  });
  if (!expr.operands.empty()) Mistakes::Collect(mistakes, [&] { type = Check(*expr.operands[0]); });
  if (!mistakes.empty()) throw Mistakes(std::move(mistakes));
  return type;
}

Type Checker::Sequence(Expr& expr) {
  Check(*expr.dtype, kDTypeType);
  const absl::Cleanup leave = [this, outer = std::exchange(is_in_sequence_, true)] {
    is_in_sequence_ = outer;
  };
  Block(expr);
  return kTensorType;
}

void Checker::Put(Statement& statement) {
  if (!allows_put_) {
    throw Error(statement.span.Where(), "syntax",
                "`put` belongs in a `sequence`, or in a `for` or an `if` of one.");
  }
  for (const ExprPtr& item : statement.value->operands) {
    const bool is_spread = item->form == Form::kSpread;
    Expr& value = is_spread ? *item->operands[0] : *item;
    const Type type = Check(value);
    const bool has_elements = type.kind == Type::Kind::kTensor || type.record != nullptr;
    if (!is_spread && (has_elements || type.depth > 0)) {
      throw Error(value.span.Where(), "type-mismatch",
                  absl::StrCat("`", value.span.Text(), "` is ", type.ToString(),
                               ", but a number is needed here."),
                  "Spread it with `...`.");
    }
    if (has_elements) continue;
    RequireType(value.span, type, {Type::Kind::kNumber, is_spread ? std::max(type.depth, 1) : 0});
  }
}

void Checker::CheckStatements(Expr& code) {
  if (code.form != Form::kBlock || !code.operands.empty()) {
    const Expr& last = code.form == Form::kBlock ? *code.operands[0] : code;
    throw Error(last.span.Where(), "syntax", "This value is not used.",
                "Store it in an output, as in `y[i...] = ...`.");
  }
  Scoped(code.statements);
}

void Checker::Scoped(std::vector<Statement>& statements) {
  const absl::Cleanup leave = [this, size = symbols_.size()] { symbols_.resize(size); };
  CheckEach(*this, statements, [&](Statement& statement) { Check(statement); });
}

void Checker::Check(Statement& statement) {
  // The indices of a loop or a store end with it.
  const absl::Cleanup leave = [&, outer = symbols_.size()] {
    if (statement.names.empty()) symbols_.resize(outer);
  };
  switch (statement.form) {
    case Statement::Form::kLet: {
      const bool takes_apart = statement.names.size() > 1;
      const Type type = Check(*statement.value, takes_apart ? kListType : kAnyType);
      for (const std::string& name : statement.names) {
        Declare(name, takes_apart ? type.Element() : type);
      }
      break;
    }
    case Statement::Form::kVar: {
      Expr& type = *statement.target;
      const bool is_array = type.form == Form::kIndex;
      Check(is_array ? *type.operands[0] : type, kDTypeType);
      if (is_array) RequireType(type.span, Items(type.operands, 1), kIntType);
      Check(*statement.value, kNumberType);
      Declare(statement.names[0], is_array ? kTensorType : kNumberType, Access::kVariable);
      break;
    }
    case Statement::Form::kAssign:
      Assignment(statement);
      break;
    case Statement::Form::kFor:
      Bind(statement.binders);
      if (statement.value) Check(*statement.value, kBoolType);
      Scoped(statement.body);
      break;
    case Statement::Form::kIf:
      Check(*statement.value, kBoolType);
      Scoped(statement.body);
      Scoped(statement.otherwise);
      break;
    case Statement::Form::kRequire:
      Check(*statement.value, kBoolType);
      Check(*statement.target);
      break;
    case Statement::Form::kPut:
      Put(statement);
      break;
    case Statement::Form::kCall:
      Check(*statement.value);
      break;
  }
}

void Checker::Assignment(Statement& statement) {
  Expr& target = *statement.target;
  RequireWritable(target);
  if (target.form == Form::kIndex) {
    std::vector<Symbol> loop_indices;
    statement.is_loop_index.assign(target.operands.size(), false);
    for (size_t k = 1; k < target.operands.size(); ++k) {
      Expr& item = *target.operands[k];
      const bool is_pack = item.form == Form::kSpread;
      const Expr& name = is_pack ? *item.operands[0] : item;
      if (name.form != Form::kName || Has(name.name)) {
        Check(item, kIntType);
        continue;
      }
      if (IndexOfName(loop_indices, name.name) >= 0 ||
          (is_pack && std::ranges::count(loop_indices, kIntsType, &Symbol::type) > 0)) {
        throw Error(item.span.Where(), "syntax",
                    "The new names in an index must differ, and only one can be a pack.");
      }
      statement.is_loop_index[k] = true;
      loop_indices.push_back({name.name, is_pack ? kIntsType : kIntType});
    }
    symbols_.insert(symbols_.end(), loop_indices.begin(), loop_indices.end());
  }
  Check(target, kNumberType);
  Check(*statement.value, kNumberType);
}

void Checker::RequireWritable(const Expr& target) const {
  const Expr* root = &target;
  while (root->form == Form::kIndex || root->form == Form::kMember) root = root->operands[0].get();
  const auto fail = [&](const std::string& message, const std::string& fix) {
    return Error(target.span.Where(), "not-assignable", message, fix);
  };
  if (root->form != Form::kName || target.form == Form::kMember) {
    throw fail("Only a variable or a tensor's element can be assigned.", "");
  }
  const Symbol& symbol = Resolve(*root);
  if (root == &target && (symbol.access != Access::kVariable || symbol.type == kTensorType)) {
    throw fail(absl::StrCat("`", symbol.name, "` is not a variable."),
               symbol.type == kTensorType
                   ? absl::StrCat("Assign its elements: `", symbol.name, "[i...] = ...`.")
                   : "Declare it with `var`.");
  }
  if (std::cmp_less(&symbol - symbols_.data(), first_assignable_)) {
    throw fail(absl::StrCat("`", symbol.name, "` is from outside this block, which gives a value."),
               "Such a block may assign only its own variables.");
  }
}

}  // namespace regraft::lang
