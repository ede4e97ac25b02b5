// Expressions. The rest is in call_checker.cc and statement_checker.cc.

#include "engine/lang/checker.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/lang/members.h"

namespace regraft::lang {
namespace {

using Form = Expr::Form;

[[noreturn]] void FailType(const Span& span, Type found, const std::string& wanted,
                           const std::string& fix = "") {
  throw Error(span.Where(), "type-mismatch",
              absl::StrCat("`", span.Text(), "` is ", found.ToString(), ", but ", wanted,
                           " is needed here."),
              fix);
}

void RequireComparable(const Expr& comparison, Type a, Type b) {
  if (Type::Common(a, b)) return;
  throw Error(comparison.span.Where(), "type-mismatch",
              absl::StrCat("This compares ", a.ToString(), " with ", b.ToString(), "."));
}

// For words that are constants in YAML or Python.
std::string SuggestConstant(const std::string& name) {
  const std::string word = absl::AsciiStrToLower(name);
  if (word == "yes" || word == "on" || word == "true") return "Write `true`.";
  if (word == "no" || word == "off" || word == "false") return "Write `false`.";
  return word == "null" || word == "none" ? "Write `none`." : "";
}

}  // namespace

void RequireType(const Span& span, Type found, Type wanted) {
  if (wanted.Admits(found)) return;
  const bool needs_all = wanted == kBoolType && found == kBoolType.ListOf();
  FailType(span, found, wanted.ToString(), needs_all ? "Use `all` or `any`." : "");
}

void Checker::Declare(const std::string& name, Type type, Access access) {
  symbols_.push_back({name, type, access});
}

bool Checker::Has(const std::string& name) const { return Find(name) != nullptr; }

const Checker::Symbol* Checker::Find(const std::string& name) const {
  const auto found = std::find_if(symbols_.rbegin(), symbols_.rend(),
                                  [&](const Symbol& symbol) { return symbol.name == name; });
  return found == symbols_.rend() ? nullptr : &*found;
}

const Checker::Symbol& Checker::Resolve(const Expr& name) const {
  if (const Symbol* symbol = Find(name.name)) return *symbol;
  const std::string constant = SuggestConstant(name.name);
  throw Error(name.span.Where(), "unknown-variable",
              absl::StrCat("`", name.name, "` is not defined here."),
              constant.empty() ? DidYouMean(name.name, NamesOf(symbols_)) : constant);
}

Type Checker::Check(Expr& expr, Type wanted) {
  const Type type = Check(expr);
  RequireType(expr.span, type, wanted);
  return type;
}

Type Checker::Check(Expr& expr) {
  std::vector<ExprPtr>& operands = expr.operands;
  switch (expr.form) {
    case Form::kLiteral:
      return Type::Of(expr.literal);
    case Form::kName:
      return Resolve(expr).type;
    case Form::kList:
      return Items(operands, 0).ListOf();
    case Form::kSpread:
      return Check(*operands[0], kListType).Element();
    case Form::kUnary:
      return Unary(expr);
    case Form::kBinary:
      return Binary(expr);
    case Form::kChoice:
      Check(*operands[0], kBoolType);
      return Either(*operands[1], *operands[2]);
    case Form::kElse:
      return Either(*operands[0], *operands[1]);
    case Form::kMember:
      return Member(expr);
    case Form::kIndex:
      return Index(expr);
    case Form::kSlice:
      if (operands[1]) Check(*operands[1], kIntType);
      if (operands[2]) Check(*operands[2], kIntType);
      return Check(*operands[0], kListType);
    case Form::kCall:
      return Call(expr);
    case Form::kComprehension:
    case Form::kReduction:
      return Looping(expr);
    case Form::kFold:
      return Fold(expr);
    case Form::kSequence:
      return Sequence(expr);
    case Form::kBlock:
      return Block(expr);
    default:
      for (const ExprPtr& part : operands) Check(*part);
      return kStringType;
  }
}

Type Checker::Numeric(Expr& expr) {
  const Type type = Check(expr);
  if (type.is_numeric()) return type;
  FailType(expr.span, type, "a number",
           type.kind == Type::Kind::kTensor ? "Index it to read an element."
           : type.kind == Type::Kind::kBool ? "`int(...)` turns a bool into 0 or 1."
                                            : "");
}

// A list may mix types, as the pair that a function returns does.
Type Checker::Items(std::vector<ExprPtr>& items, size_t first) {
  std::optional<Type> common;
  for (size_t k = first; k < items.size(); ++k) {
    const Type type = Check(*items[k]);
    common = common ? Type::Common(*common, type).value_or(kAnyType) : type;
  }
  return common.value_or(kAnyType);
}

Type Checker::Unary(Expr& expr) {
  if (expr.op != Operator::kNot) return Numeric(*expr.operands[0]);
  Check(*expr.operands[0], kBoolType);
  return kBoolType;
}

Type Checker::Binary(Expr& expr) {
  Expr& left = *expr.operands[0];
  Expr& right = *expr.operands[1];
  if (expr.op == Operator::kAnd || expr.op == Operator::kOr) {
    Check(left, kBoolType);
    Check(right, kBoolType);
    return kBoolType;
  }
  if (expr.op == Operator::kEqual || expr.op == Operator::kNotEqual) {
    const Type first = Check(left);
    RequireComparable(expr, first, Check(right));
    return kBoolType;
  }
  if (expr.op == Operator::kIn || expr.op == Operator::kNotIn) {
    const Type item = Check(left);
    const Type set = Check(right);
    if (!kListType.Admits(set)) {
      throw Error(right.span.Where(), "single-name",
                  absl::StrCat("`in` needs a list, but this is ", set.ToString(), "."),
                  "Put it in brackets, or use `==`.");
    }
    RequireComparable(expr, item, set.Element());
    return kBoolType;
  }
  const Type result = ArithmeticType({Numeric(left), Numeric(right)});
  if (IsComparison(expr.op))
    return result.is_any() ? kAnyType : Type{Type::Kind::kBool, result.depth};
  if (expr.op <= Operator::kShiftRight && result.kind == Type::Kind::kFloat) {
    if (expr.op == Operator::kBitXor) {
      throw Error(expr.span.Where(), "caret-as-power",
                  "`^` is the exclusive or of integers, and not a power, so it fails on floats.",
                  "For a power, write `pow(a, b)`.");
    }
    throw Error(expr.span.Where(), "type-mismatch", "Bitwise operators need integers.");
  }
  return result;
}

Type Checker::Either(Expr& a, Expr& b) {
  const Type first = Check(a);
  const Type second = Check(b);
  const std::optional<Type> common = Type::Common(first, second);
  if (!common) FailType(b.span, second, first.ToString());
  return *common;
}

Type Checker::Member(Expr& expr) {
  const Type owner = Check(*expr.operands[0]);
  if (const std::optional<Type> type = MemberType(owner, expr.name)) return *type;
  std::vector<std::string> names = MemberNames(owner);
  if (owner.record != nullptr && owner.depth == 0) {
    ResolveTypes(*owner.record);
    const int field = IndexOfName(owner.record->parameters, expr.name);
    if (field >= 0) return owner.record->parameters[field].type;
    names = NamesOf(owner.record->parameters);
  }
  if (kNodeType.Admits(owner)) {
    const std::vector<std::string> attributes = definitions_.AttributeNames();
    if (std::ranges::count(attributes, expr.name) > 0) return kAnyType;
    names.insert(names.end(), attributes.begin(), attributes.end());
  }
  if (owner.is_any()) {
    for (const Function* record : RecordsSeenFrom(expr.span)) {
      if (IndexOfName(record->parameters, expr.name) >= 0) return kAnyType;
    }
  }
  throw Error(expr.span.snippet->At(expr.span.end - expr.name.size()), "unknown-member",
              absl::StrCat("`", expr.operands[0]->span.Text(), "` is ", owner.ToString(),
                           ", which has no `", expr.name, "`."),
              owner.record != nullptr && owner.depth == 0 ? SuggestOneOf(expr.name, names)
                                                          : DidYouMean(expr.name, names));
}

Type Checker::Index(Expr& expr) {
  const Type base = Check(*expr.operands[0]);
  if (base.depth > 0) {
    if (expr.operands.size() != 2 || expr.operands[1]->form == Form::kSpread) {
      throw Error(expr.span.Where(), "type-mismatch", "A list takes one index.");
    }
    const Type index = Check(*expr.operands[1]);
    RequireType(expr.operands[1]->span, index, index.depth > 0 ? kIntsType : kIntType);
    return index.is_any() ? kAnyType : index.depth > 0 ? base : base.Element();
  }
  if (base.is_any()) {
    Items(expr.operands, 1);
    return kAnyType;
  }
  if (base != kTensorType) FailType(expr.operands[0]->span, base, "a tensor or a list");
  for (size_t k = 1; k < expr.operands.size(); ++k) {
    const Type index = Check(*expr.operands[k]);
    if (!kIntType.Admits(index)) {
      FailType(expr.operands[k]->span, index, "an int",
               index.depth > 0 ? "Spread it with `...`." : "");
    }
  }
  return kNumberType;
}

Type Checker::Looping(Expr& expr) {
  const absl::Cleanup leave = [this, size = symbols_.size()] { symbols_.resize(size); };
  if (expr.form == Form::kComprehension) {
    Bind(expr.binders);
    if (expr.operands.size() > 1) Check(*expr.operands[1], kBoolType);
    return Check(*expr.operands[0]).ListOf();
  }
  Check(*expr.dtype, kDTypeType);
  const bool is_tensor = expr.name == "tensor";
  for (Binder& binder : expr.binders) {
    if (!is_tensor) break;
    if (binder.from || binder.form == Binder::Form::kEach) {
      throw Error(binder.span.Where(), "syntax", "A tensor's axis is `i < n` or `i... < sizes`.");
    }
    // Its sizes cannot depend on its indices.
    Check(*binder.limit);
  }
  Bind(expr.binders);
  Check(*expr.operands[0], kNumberType);
  return is_tensor ? kTensorType : kNumberType;
}

Type Checker::Fold(Expr& expr) {
  const absl::Cleanup leave = [this, size = symbols_.size()] { symbols_.resize(size); };
  Bind(expr.binders);
  const Type first = symbols_[symbols_.size() - expr.binders.size()].type;
  const Type next = Check(*expr.operands[0]);
  const std::optional<Type> common = Type::Common(first, next);
  if (!common) FailType(expr.operands[0]->operands[0]->span, next, first.ToString());
  return first.kind == Type::Kind::kAny ? next : *common;
}

void Checker::Bind(std::vector<Binder>& binders) {
  for (Binder& binder : binders) {
    if (binder.from) Check(*binder.from, kIntType);
    if (binder.form == Binder::Form::kEach) {
      Declare(binder.name, Check(*binder.limit, kListType).Element());
    } else if (binder.form == Binder::Form::kCarry) {
      const Type first = Check(*binder.limit);
      Declare(binder.name,
              first.kind == Type::Kind::kNone ? Type{Type::Kind::kAny, first.depth} : first);
    } else {
      const Type type = binder.form == Binder::Form::kPack ? kIntsType : kIntType;
      Check(*binder.limit, type);
      Declare(binder.name, type);
    }
  }
}

}  // namespace regraft::lang
