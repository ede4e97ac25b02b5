#include "engine/lang/lexer.h"

#include <algorithm>
#include <array>
#include <string>

#include "absl/strings/ascii.h"

namespace regraft::lang {
namespace {

constexpr auto kKeywords = std::to_array<std::string_view>(
    {"and", "else", "fn", "for", "if", "in", "let", "not", "or", "require", "var", "while"});

// Longer ones first.
constexpr auto kSymbols = std::to_array<std::string_view>(
    {"...", "**", "==", "!=", "<=", ">=", "<<", ">>", "+=", "-=", "*=", "(",
     ")",   "[",  "]",  "{",  "}",  ",",  ";",  ":",  "?",  ".",  "=",  "<",
     ">",   "+",  "-",  "*",  "/",  "%",  "&",  "|",  "^",  "~",  "@"});

constexpr auto kInfixes = std::to_array<std::string_view>(
    {"and", "or", "else", "in", "while", "?",  ":", ",", "=", "+=", "-=", "*=", "==", "!=",
     "<",   "<=", ">",    ">=", "<<",    ">>", "+", "*", "/", "%",  "&",  "|",  "^"});

bool IsOneOf(std::string_view text, const auto& words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return text.starts_with(word[0]) && word == text; });
}

bool IsWordCharacter(char c) { return absl::ascii_isalnum(c) || c == '_'; }

class Lexer {
 public:
  explicit Lexer(const Span& code)
      : snippet_(*code.snippet),
        text_(std::string_view(snippet_.text).substr(0, code.end)),
        next_(code.begin) {}

  std::vector<Token> Run() && {
    while (next_ < text_.size()) Step();
    tokens_.push_back({Token::Kind::kEnd, {}, next_});
    return std::move(tokens_);
  }

 private:
  char At(size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }

  void Step() {
    const char c = text_[next_];
    if (c == '#') {
      next_ = std::min(text_.find('\n', next_), text_.size());
    } else if (c == '\n' && EndsStatement()) {
      Add(Token::Kind::kLineEnd, 1);
    } else if (absl::ascii_isspace(c)) {
      ++next_;
    } else if (absl::ascii_isdigit(c)) {
      Add(Token::Kind::kNumber, NumberLength());
    } else if (IsWordCharacter(c)) {
      size_t length = 1;
      while (IsWordCharacter(At(next_ + length))) ++length;
      Add(IsOneOf(text_.substr(next_, length), kKeywords) ? Token::Kind::kSymbol
                                                          : Token::Kind::kName,
          length);
    } else if (c == '"' || c == '\'') {
      const size_t close = text_.find(c, next_ + 1);
      if (close == std::string_view::npos) Fail("This string has no closing quote.", "");
      Add(Token::Kind::kString, close + 1 - next_);
    } else {
      Symbol();
    }
  }

  bool EndsStatement() const {
    if (tokens_.empty() || (!open_.empty() && open_.back() != '{')) return false;
    const Token& last = tokens_.back();
    return last.kind != Token::Kind::kLineEnd && last.text != "-" && !IsOneOf(last.text, kInfixes);
  }

  // Takes trailing letters too, so that the parser can refuse `1f` as one word.
  size_t NumberLength() const {
    const bool is_hex = At(next_ + 1) == 'x';
    size_t end = next_;
    while (true) {
      const char c = At(end);
      const bool is_point = c == '.' && At(end + 1) != '.';
      const bool is_sign = (c == '-' || c == '+') && !is_hex && (At(end - 1) | 0x20) == 'e';
      if (!IsWordCharacter(c) && !is_point && !is_sign) return end - next_;
      ++end;
    }
  }

  void Symbol() {
    const std::string_view rest = text_.substr(next_);
    if (rest.starts_with("&&")) Fail("`&&` is not an operator.", "Write `and`.");
    if (rest.starts_with("||")) Fail("`||` is not an operator.", "Write `or`.");
    const auto* symbol = std::ranges::find_if(
        kSymbols, [&](std::string_view s) { return rest[0] == s[0] && rest.starts_with(s); });
    if (symbol == kSymbols.end()) {
      Fail("This character has no meaning here.", rest[0] == '!' ? "Write `not`." : "");
    }
    if (std::string_view("([{").find(rest[0]) != std::string_view::npos) open_.push_back(rest[0]);
    if (std::string_view(")]}").find(rest[0]) != std::string_view::npos && !open_.empty()) {
      open_.pop_back();
    }
    Add(Token::Kind::kSymbol, symbol->size());
  }

  void Add(Token::Kind kind, size_t length) {
    const std::string_view text = text_.substr(next_, length);
    if (!tokens_.empty() && tokens_.back().kind == Token::Kind::kLineEnd &&
        IsOneOf(text, kInfixes)) {
      tokens_.pop_back();
    }
    tokens_.push_back({kind, text, next_});
    next_ += length;
  }

  [[noreturn]] void Fail(const std::string& message, const std::string& fix) const {
    throw Error(snippet_.At(next_), "syntax", message, fix);
  }

  const Snippet& snippet_;
  std::string_view text_;
  size_t next_;
  std::string open_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> Tokenize(const Span& code) { return Lexer(code).Run(); }

}  // namespace regraft::lang
