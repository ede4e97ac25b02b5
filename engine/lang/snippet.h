#ifndef REGRAFT_ENGINE_LANG_SNIPPET_H_
#define REGRAFT_ENGINE_LANG_SNIPPET_H_

#include <cstddef>
#include <memory>
#include <string>

#include "engine/base/error.h"

namespace regraft::lang {

// A piece of code: the text of one YAML scalar.
struct Snippet {
  // Of the scalar, with its quote or `|`.
  Location start;
  std::string text;

  // Where `text[offset]` is in the file.
  Location At(size_t offset) const;
};
using SnippetPtr = std::shared_ptr<const Snippet>;

struct Span {
  SnippetPtr snippet;
  size_t begin = 0;
  size_t end = 0;

  Location Where() const { return snippet->At(begin); }
  // On one line.
  std::string Text() const;
};

}  // namespace regraft::lang

#endif  // REGRAFT_ENGINE_LANG_SNIPPET_H_
