// Tokens and expressions. Statements are in statement_parser.cc.

#include "engine/lang/parser.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <numbers>
#include <utility>

#include "absl/strings/ascii.h"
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

std::optional<Value> ConstantNamed(const std::string& word) {
  if (word == "none") return Value();
  if (word == "true" || word == "false") return Value::Bool(word == "true");
  if (word == "inf") return Value::Of(Real{std::numeric_limits<double>::infinity()});
  if (word == "nan") return Value::Of(Real{std::numeric_limits<double>::quiet_NaN()});
  if (word == "pi") return Value::Of(Real{std::numbers::pi});
  if (const std::optional<ir::DType> dtype = ir::DType::Parse(word)) return Value::Of(*dtype);
  return std::nullopt;
}

bool IsReduction(const std::string& name) {
  return name == "sum" || name == "product" || name == "min" || name == "max";
}

bool TakesDType(const std::string& name) {
  return IsReduction(name) || name == "tensor" || name == "wrap" || name == "saturate" ||
         name == "cast";
}

template <typename Number, typename... Base>
std::optional<Number> ReadWhole(std::string_view text, Base... base) {
  Number number{};
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number, base...);
  return failure == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

ExprPtr MakeLiteral(Value value, Span span) {
  return std::make_shared<Expr>(Expr{Form::kLiteral, std::move(span), std::move(value)});
}

bool IsReserved(const std::string& word) {
  const Span span{std::make_shared<const Snippet>(Snippet{{}, word}), 0, word.size()};
  return ConstantNamed(word) || Tokenize(span)[0].kind != Token::Kind::kName;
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

std::string Parser::Name() {
  if (ConstantNamed(std::string(Peek().text))) {
    Fail(absl::StrCat("`", std::string(Peek().text), "` is a constant."), "Choose another name.");
  }
  return Word();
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
  if (depth_ > 4 * limits::kNesting) Fail("This code is nested too deeply.", "Name its parts.");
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

ExprPtr Parser::Primary() {
  const Token token = Peek();
  if (token.kind == Token::Kind::kNumber) return Number();
  if (token.kind == Token::Kind::kName) return Named();
  if (token.kind == Token::Kind::kString) {
    ++next_;
    return MakeLiteral(Value::Of(std::string(token.text.substr(1, token.text.size() - 2))),
                       From(token.begin));
  }
  if (Sees("{")) return Braced();
  if (Accept("[")) return ListOrComprehension(token.begin);
  if (!Accept("(")) FailExpecting("an expression");
  ExprPtr inner = Expression();
  Expect(")");
  return Make(Form::kBlock, token.begin, {inner});
}

ExprPtr Parser::Number() {
  const Token token = Peek();
  const std::string_view text = token.text;
  if (text.size() > 1 && text[0] == '0' && absl::ascii_isdigit(text[1])) {
    Fail("A number with a leading zero could be octal or decimal.", "Leave the zero out.");
  }
  Value value;
  if (text.starts_with("0x") || text.find_first_of(".eE") == std::string_view::npos) {
    const std::optional<int64_t> integer = text.starts_with("0x")
                                               ? ReadWhole<int64_t>(text.substr(2), 16)
                                               : ReadWhole<int64_t>(text, 10);
    if (integer) value = Value::Int(*integer);
  } else if (const std::optional<double> real = ReadWhole<double>(text)) {
    value = Value::Of(Real{*real});
  }
  if (value.is_none()) Fail(absl::StrCat("`", std::string(text), "` is not a 64-bit number."));
  ++next_;
  return MakeLiteral(value, From(token.begin));
}

ExprPtr Parser::Named() {
  const Token token = Peek();
  std::string name = Word();
  if (TakesDType(name) && Sees("<") && Peek().begin == token.end()) {
    return Generic(name, token.begin);
  }
  // There are no methods, so `a.b(` can only be an operator with a dotted name.
  size_t ahead = 0;
  while (Sees(".", ahead)) ahead += 2;
  if (Sees("(", ahead)) {
    while (Accept(".")) name += "." + Word();
    return Call(name, token.begin);
  }
  if (const std::optional<Value> constant = ConstantNamed(name)) {
    return MakeLiteral(*constant, From(token.begin));
  }
  ExprPtr expr = Make(Form::kName, token.begin, {});
  expr->name = name;
  return expr;
}

ExprPtr Parser::Call(const std::string& name, size_t begin) {
  ExprPtr call = Make(Form::kCall, begin, {});
  call->name = name;
  Expect("(");
  while (!Sees(")")) {
    const size_t start = Peek().begin;
    if (Sees("**") || Sees("=", 1)) {
      const std::string key = Accept("**") ? "" : Word();
      if (!key.empty()) Expect("=");
      ExprPtr value = Expression();
      call->named.push_back({key, value, From(start)});
    } else {
      if (!call->named.empty()) Fail("An operand cannot come after an attribute.");
      call->operands.push_back(Spreadable());
    }
    if (!Accept(",")) break;
  }
  Expect(")");
  call->span = From(begin);
  return call;
}

ExprPtr Parser::Generic(const std::string& name, size_t begin) {
  Expect("<");
  Deepen(1);
  ExprPtr dtype = Postfix();
  Deepen(-1);
  Expect(">");
  ExprPtr expr;
  if (IsReduction(name) || (name == "tensor" && SeesBodyAfterParentheses())) {
    Expect("(");
    std::vector<Binder> binders = Sees(")") ? std::vector<Binder>() : Binders();
    Expect(")");
    ExprPtr body = Braced();
    expr = Make(Form::kReduction, begin, {body});
    expr->name = name;
    expr->binders = std::move(binders);
  } else {
    expr = Call(name, begin);
  }
  expr->dtype = dtype;
  return expr;
}

bool Parser::SeesBodyAfterParentheses() const {
  size_t ahead = 0;
  for (int open = 0; Peek(ahead).kind != Token::Kind::kEnd && (ahead == 0 || open > 0); ++ahead) {
    if (Sees("(", ahead)) ++open;
    if (Sees(")", ahead)) --open;
  }
  return Sees("{", ahead);
}

ExprPtr Parser::ListOrComprehension(size_t begin) {
  ExprPtr list = Make(Form::kList, begin, {});
  while (!Sees("]")) {
    list->operands.push_back(Spreadable());
    if (list->operands.size() == 1 && Accept("for")) {
      list->form = Form::kComprehension;
      list->binders = Binders();
      if (Accept("if")) list->operands.push_back(Expression());
      break;
    }
    if (!Accept(",")) break;
  }
  Expect("]");
  list->span = From(begin);
  return list;
}

ExprPtr Parser::Spreadable() {
  const size_t begin = Peek().begin;
  ExprPtr expr = Expression();
  return Accept("...") ? Make(Form::kSpread, begin, {expr}) : expr;
}

ExprPtr Parser::Braced() {
  Expect("{");
  ExprPtr block = BlockContents();
  Expect("}");
  return block;
}

}  // namespace regraft::lang
