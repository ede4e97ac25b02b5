// Outside quotes and blocks, YAML ends a value at ` #`. This finds where that was not meant.

#include <algorithm>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "engine/lang/parser.h"
#include "engine/rules/yaml_text.h"
#include "re2/re2.h"
#include "tools/lint/review.h"

namespace regraft::lint {
namespace {

using rules::Yaml;

struct Comment {
  // Of its `#`.
  Location where;
  std::string gap;
  std::string text;
};

std::optional<Comment> CommentAfter(const Yaml& value) {
  const std::string& source = value.where.file->text;
  if (value.kind != Yaml::Kind::kScalar || value.text.empty() ||
      source[value.where.offset] != value.text[0]) {
    return std::nullopt;
  }
  const size_t end = lang::Snippet{value.where, value.text}.At(value.text.size() - 1).offset + 1;
  static const RE2 kComment(R"(([ \t]+)#([^\n]*))");
  re2::StringPiece rest(source.data() + end, source.size() - end);
  Comment comment;
  if (!RE2::Consume(&rest, kComment, &comment.gap, &comment.text)) return std::nullopt;
  comment.where = {value.where.file, end + comment.gap.size()};
  return comment;
}

// A comment that is meant follows the end of a sentence, or is set off from it by two spaces.
bool CutsSentence(const std::string& key, const Yaml& value, const Comment& comment) {
  if (RE2::FullMatch(value.text, R"((?s).*[.!?])") || comment.text.starts_with(" lint:"))
    return false;
  const bool is_attached = !comment.text.empty() && !comment.text.starts_with(' ');
  // A test may give any part of a reason.
  return is_attached || (comment.gap == " " && key != "refused");
}

bool ContinuesCode(const Yaml& value, const Comment& comment) {
  if (!RE2::PartialMatch(comment.text, R"(^\s*((and|or|in|not in)\b|[=!<>]=|[<>]))")) return false;
  const std::string whole = absl::StrCat(value.text, " ", comment.text);
  try {
    lang::ParseCode(
        {std::make_shared<lang::Snippet>(lang::Snippet{value.where, whole}), 0, whole.size()});
    return true;
  } catch (const Error&) {
    return false;
  }
}

// The parser's complaint about a quote that the comment left open, if there is one.
Diagnostic* OpenQuote(Review& review, const Yaml& value, const Comment& comment) {
  if (RE2::FullMatch(value.text, R"(([^"']|"[^"]*"|'[^']*')*)")) return nullptr;
  const auto complaint = std::ranges::find_if(review.findings(), [&](const Diagnostic& finding) {
    return finding.code == "syntax" && finding.where.file == value.where.file &&
           finding.where.offset >= value.where.offset &&
           finding.where.offset < comment.where.offset;
  });
  return complaint == review.findings().end() ? nullptr : &*complaint;
}

void CheckValues(Review& review, const std::string& key, const Yaml& value) {
  for (const Yaml& item : value.items) CheckValues(review, key, item);
  for (const rules::YamlEntry& entry : value.entries)
    CheckValues(review, entry.key.text, entry.value);
  const std::optional<Comment> comment = CommentAfter(value);
  if (!comment) return;
  const char* const message =
      "YAML takes this `#` for the start of a comment, so the rest of the line is lost.";
  const char* const fix = "Put the value in quotes or in a `|` block.";
  if (rules::HoldsProse(key) ? CutsSentence(key, value, *comment)
                             : key == "require" && ContinuesCode(value, *comment)) {
    review.Report(comment->where, "cut-by-comment", message,
                  absl::StrCat(fix, " If it is a comment, move it to a line of its own."));
  } else if (Diagnostic* complaint = OpenQuote(review, value, *comment)) {
    *complaint = {comment->where, "cut-by-comment", message, fix};
  }
}

}  // namespace

void CheckComments(Review& review) {
  for (const rules::Operator* op : review.operators()) CheckValues(review, "", *op->document);
  for (const rules::Rule* rule : review.rules()) CheckValues(review, "", *rule->document);
  for (const rules::Target* target : review.targets()) CheckValues(review, "", *target->document);
}

}  // namespace regraft::lint
