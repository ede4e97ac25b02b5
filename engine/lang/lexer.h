#ifndef REGRAFT_ENGINE_LANG_LEXER_H_
#define REGRAFT_ENGINE_LANG_LEXER_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/lang/snippet.h"

namespace regraft::lang {

struct Token {
  enum class Kind : uint8_t { kName, kNumber, kString, kSymbol, kLineEnd, kEnd };

  Kind kind = Kind::kEnd;
  // A part of the snippet's text. A string has its quotes; keywords are symbols.
  std::string_view text;
  size_t begin = 0;

  size_t end() const { return begin + text.size(); }
};

// Ends with a kEnd. A line that goes on has no kLineEnd.
std::vector<Token> Tokenize(const Span& code);

}  // namespace regraft::lang

#endif  // REGRAFT_ENGINE_LANG_LEXER_H_
