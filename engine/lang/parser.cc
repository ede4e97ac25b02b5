// Tokens and operators. The rest is in primary_parser.cc and statement_parser.cc.

#include "engine/lang/parser.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/limits.h"

namespace regraft::lang {
namespace {

using Form = Expr::Form;

enum Level : uint8_t {
  kOr,
  kAnd,
  kNot,
  kCompare,
  kBitOr,
  kBitXor,
  kBitAnd,
  kShift,
  kSum,
  kProduct
};

struct InfixOperator {
  std::string_view text;
  Operator op;
  int level;
};

constexpr auto kInfixOperators = std::to_array<InfixOperator>({
    {"or", Operator::kOr, kOr},
    {"and", Operator::kAnd, kAnd},
    {"==", Operator::kEqual, kCompare},
    {"!=", Operator::kNotEqual, kCompare},
    {"<", Operator::kLess, kCompare},
    {"<=", Operator::kLessOrEqual, kCompare},
    {">", Operator::kGreater, kCompare},
    {">=", Operator::kGreaterOrEqual, kCompare},
    {"in", Operator::kIn, kCompare},
    {"not", Operator::kNotIn, kCompare},
    {"|", Operator::kBitOr, kBitOr},
    {"^", Operator::kBitXor, kBitXor},
    {"&", Operator::kBitAnd, kBitAnd},
    {"<<", Operator::kShiftLeft, kShift},
    {">>", Operator::kShiftRight, kShift},
    {"+", Operator::kAdd, kSum},
    {"-", Operator::kSubtract, kSum},
    {"*", Operator::kMultiply, kProduct},
    {"/", Operator::kDivide, kProduct},
    {"%", Operator::kRemainder, kProduct},
});

const InfixOperator* FindInfix(const Token& token) {
  const auto* found = std::ranges::find(kInfixOperators, token.text, &InfixOperator::text);
  return found == kInfixOperators.end() ? nullptr : found;
}

}  // namespace

ExprPtr MakeLiteral(Value value, Span span) {
  return std::make_shared<Expr>(Expr{Form::kLiteral, std::move(span), std::move(value)});
}

ExprPtr ParseText(const Span& text) {
  const std::string& source = text.snippet->text;
  auto joined = std::make_shared<Expr>(Expr{Form::kText, text});
  for (size_t next = text.begin; next < text.end;) {
    const size_t open = std::min(source.find('{', next), text.end);
    joined->operands.push_back(MakeLiteral(Value::Of(source.substr(next, open - next)), text));
    if (open == text.end) break;
    const size_t close = source.find('}', open);
    if (close >= text.end) throw Error(text.snippet->At(open), "syntax", "This `{` has no `}`.");
    Parser parser({text.snippet, open + 1, close});
    joined->operands.push_back(parser.Expression());
    parser.ExpectEnd();
    next = close + 1;
  }
  return joined;
}

Parser::Parser(const Span& code) : code_(code), tokens_(Tokenize(code)) {}

const Token& Parser::Peek(size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

bool Parser::Accept(std::string_view text) {
  if (!Sees(text)) return false;
  ++next_;
  return true;
}

void Parser::Expect(std::string_view text) {
  if (!Accept(text)) FailExpecting(absl::StrCat("`", std::string(text), "`"));
}

void Parser::ExpectEnd() {
  SkipSeparators();
  if (!AtEnd()) FailExpecting("the end");
}

std::string Parser::Word() {
  if (Peek().kind != Token::Kind::kName) FailExpecting("a name");
  return std::string(tokens_[next_++].text);
}

bool Parser::SkipSeparators() {
  const size_t first = next_;
  while (Peek().kind == Token::Kind::kLineEnd || Sees(";")) ++next_;
  return next_ > first;
}

Span Parser::From(size_t begin) const {
  return {code_.snippet, begin, next_ == 0 ? begin : std::max(begin, tokens_[next_ - 1].end())};
}

void Parser::FailExpecting(const std::string& what) const {
  const bool follows_value = what == "`)`" || what == "`]`" || what == "`{`" || what == "`,`" ||
                             what.starts_with("the end");
  if (follows_value && Sees("=")) Fail("`=` assigns, and does not compare.", "Write `==`.");
  if (follows_value && Sees("**")) Fail("There is no `**` for powers.", "Write `pow(a, b)`.");
  const std::string found = AtEnd() ? "the end"
                            : Peek().kind == Token::Kind::kLineEnd
                                ? "the end of the line"
                                : "`" + std::string(Peek().text) + "`";
  Fail(absl::StrCat("Expected ", what, ", but found ", found, "."));
}

void Parser::Fail(const std::string& message, const std::string& fix) const {
  // A line end has no character to point at.
  const bool is_blank = AtEnd() || Peek().kind == Token::Kind::kLineEnd;
  const size_t offset = is_blank && next_ > 0 ? tokens_[next_ - 1].end() - 1 : Peek().begin;
  throw Error(code_.snippet->At(offset), "syntax", message, fix);
}

ExprPtr Parser::Make(Form form, size_t begin, std::vector<ExprPtr> operands) const {
  return std::make_shared<Expr>(
      Expr{.form = form, .span = From(begin), .operands = std::move(operands)});
}

ExprPtr Parser::MakeOperation(Operator op, size_t begin, std::vector<ExprPtr> operands) const {
  const Form form = operands.size() == 1 ? Form::kUnary : Form::kBinary;
  ExprPtr expr = Make(form, begin, std::move(operands));
  expr->op = op;
  return expr;
}

// Chains of operators count too, since every walk of the tree recurses through them.
void Parser::Deepen(int levels) {
  depth_ += levels;
  constexpr int kDeepest = 4 * limits::kNesting;
  if (depth_ <= kDeepest) return;
  Fail(absl::StrCat("This code is nested too deeply: the limit is ", kDeepest, "."),
       "Name its parts.");
}

ExprPtr Parser::Expression() {
  Deepen(1);
  const size_t begin = Peek().begin;
  ExprPtr expr = Infix(kOr);
  if (Sees("else")) {
    const auto fail = [&] {
      Fail("It is unclear what this `else` applies to.", "Put parentheses around `a else b`.");
    };
    if (expr->form == Form::kBinary || expr->form == Form::kUnary) fail();
    while (Accept("else")) {
      ExprPtr fallback = Prefix();
      expr = Make(Form::kElse, begin, {expr, fallback});
    }
    if (FindInfix(Peek()) != nullptr || Sees("?")) fail();
  } else if (Accept("?")) {
    ExprPtr if_true = Expression();
    Expect(":");
    ExprPtr if_false = Expression();
    expr = Make(Form::kChoice, begin, {expr, if_true, if_false});
  }
  Deepen(-1);
  return expr;
}

ExprPtr Parser::Arithmetic() { return Infix(kBitOr); }

ExprPtr Parser::Infix(int loosest) {
  const int outer_depth = depth_;
  const size_t begin = Peek().begin;
  ExprPtr left;
  if (loosest <= kNot && Accept("not")) {
    Deepen(1);
    ExprPtr operand = Infix(kNot);
    left = MakeOperation(Operator::kNot, begin, {operand});
  } else {
    left = Prefix();
  }
  bool has_compared = false;
  for (const InfixOperator* infix = FindInfix(Peek()); infix != nullptr && infix->level >= loosest;
       infix = FindInfix(Peek())) {
    if (infix->level == kCompare && std::exchange(has_compared, true)) {
      Fail("Comparisons do not chain.", "Join them with `and`.");
    }
    Deepen(1);
    ++next_;
    if (infix->op == Operator::kNotIn) Expect("in");
    ExprPtr right = Infix(infix->level + 1);
    left = MakeOperation(infix->op, begin, {left, right});
  }
  depth_ = outer_depth;
  return left;
}

ExprPtr Parser::Prefix() {
  const size_t begin = Peek().begin;
  if (!Sees("-") && !Sees("~")) return Postfix();
  const Operator op = tokens_[next_++].text == "-" ? Operator::kNegate : Operator::kInvert;
  Deepen(1);
  ExprPtr operand = Prefix();
  Deepen(-1);
  return MakeOperation(op, begin, {operand});
}

ExprPtr Parser::Postfix() {
  const int outer_depth = depth_;
  const size_t begin = Peek().begin;
  ExprPtr expr = Primary();
  while (Sees(".") || Sees("[")) {
    Deepen(1);
    if (Accept(".")) {
      const std::string member = Word();
      expr = Make(Form::kMember, begin, {expr});
      expr->name = member;
    } else {
      expr = Subscript(expr);
      expr->span = From(begin);
    }
  }
  depth_ = outer_depth;
  return expr;
}

ExprPtr Parser::Subscript(ExprPtr base) {
  Expect("[");
  ExprPtr expr = Make(Form::kIndex, 0, {std::move(base)});
  while (!Sees("]") && !Sees(":")) {
    expr->operands.push_back(Spreadable());
    if (!Accept(",")) break;
  }
  if (expr->operands.size() <= 2 && Accept(":")) {
    expr->form = Form::kSlice;
    expr->operands.resize(2);
    expr->operands.push_back(Sees("]") ? nullptr : Expression());
  }
  Expect("]");
  return expr;
}

}  // namespace regraft::lang
