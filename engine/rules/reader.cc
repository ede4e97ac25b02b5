#include "engine/rules/reader.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/lang/evaluator.h"
#include "engine/lang/mistakes.h"
#include "engine/lang/parser.h"

namespace regraft::rules {
namespace {

template <typename ReadItem>
lang::ExprPtr ListOf(const Yaml& list, const ReadItem& read) {
  auto expr = std::make_shared<lang::Expr>(lang::Expr{lang::Expr::Form::kList});
  for (const Yaml& item : list.items) expr->operands.push_back(read(item));
  const auto text = [](const lang::ExprPtr& item) { return item->span.Text(); };
  expr->span =
      SpanOf({Yaml::Kind::kScalar, list.where, "[" + Join(expr->operands, ", ", text) + "]"});
  return expr;
}

// An item of a YAML list.
lang::ExprPtr ItemOf(const Yaml& item) {
  if (item.kind != Yaml::Kind::kScalar || !item.text.ends_with("...")) return CodeOf(item);
  lang::Span span = SpanOf(item);
  lang::Span list = span;
  list.end -= 3;
  return std::make_shared<lang::Expr>(lang::Expr{
      .form = lang::Expr::Form::kSpread, .span = span, .operands = {lang::ParseCode(list)}});
}

}  // namespace

lang::Span SpanOf(const Yaml& scalar) {
  return {std::make_shared<const lang::Snippet>(lang::Snippet{scalar.where, scalar.Text()}), 0,
          scalar.text.size()};
}

lang::ExprPtr CodeOf(const Yaml& yaml) {
  return yaml.kind == Yaml::Kind::kList ? ListOf(yaml, ItemOf) : lang::ParseCode(SpanOf(yaml));
}

lang::ExprPtr AttributeCodeOf(const Yaml& yaml, ir::AttributeType type) {
  const auto text = [](const Yaml& scalar) {
    return lang::MakeLiteral(lang::Value::Of(scalar.Text()), SpanOf(scalar));
  };
  if (type == ir::AttributeType::kStrings && yaml.kind == Yaml::Kind::kList)
    return ListOf(yaml, text);
  const bool is_plain_none = yaml.text == "none" && yaml.where.file->text[yaml.where.offset] == 'n';
  return type == ir::AttributeType::kString && !is_plain_none ? text(yaml) : CodeOf(yaml);
}

const std::string& NameOf(const Yaml& scalar) {
  const std::string& name = scalar.Text();
  const auto is_word = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (name.empty() || !std::ranges::all_of(name, is_word) || lang::IsReserved(name)) {
    throw Error(
        scalar.where, "bad-name", absl::StrCat("`", name, "` cannot be a name."),
        "Use letters, digits and `_`, and no keyword, constant or dtype. If this is the rest "
        "of an expression, put the expression in quotes.");
  }
  return name;
}

std::vector<std::string> WordsOf(const std::vector<Yaml>& items) {
  std::vector<std::string> words(items.size());
  std::ranges::transform(items, words.begin(), &Yaml::Text);
  return words;
}

size_t ChoiceOf(const Yaml& scalar, const std::vector<std::string>& choices,
                const std::string& code, const std::string& what) {
  const auto found = std::ranges::find(choices, scalar.Text());
  if (found != choices.end()) return found - choices.begin();
  constexpr size_t kMostListed = 24;
  throw Error(scalar.where, code, absl::StrCat("`", scalar.text, "` is not ", what, "."),
              choices.size() > kMostListed ? DidYouMean(scalar.text, choices)
                                           : SuggestOneOf(scalar.text, choices));
}

Phase PhaseOf(const Yaml& scalar) {
  return static_cast<Phase>(
      ChoiceOf(scalar, {kPhaseNames.begin(), kPhaseNames.end()}, "wrong-value", "a phase"));
}

bool Reader::Try(const std::function<void()>& step) {
  return lang::Mistakes::Collect(mistakes_, step);
}

void Reader::CheckKeys(const Yaml& map, const std::vector<std::string>& known) {
  for (const YamlEntry& entry : map.Entries()) {
    const bool is_in_braces = map.where.file->text[map.where.offset] == '{';
    if (Try([&] { ChoiceOf(entry.key, known, "unknown-key", "a key here"); })) continue;
    if (is_in_braces && entry.value.kind == Yaml::Kind::kNull) {
      mistakes_.back().fix = "Between braces a comma ends a value, so put that value in quotes.";
    }
  }
}

lang::ExprPtr Reader::Code(const Yaml* yaml, lang::Checker& checker, lang::Type wanted) {
  lang::ExprPtr checked;
  if (yaml == nullptr) return checked;
  Try([&] {
    const lang::ExprPtr code = CodeOf(*yaml);
    checker.Check(*code, wanted);
    checked = code;
  });
  return checked;
}

lang::Value Reader::Constant(const Yaml& yaml, lang::Type wanted) const {
  const lang::ExprPtr code = CodeOf(yaml);
  lang::Checker(library_).Check(*code, wanted);
  try {
    lang::Value value = lang::Evaluator().Evaluate(*code);
    if (value.is_none() || !wanted.Admits(lang::Type::Of(value))) value.Expected(wanted.ToString());
    return value;
  } catch (Error& error) {
    error.Locate(yaml.where, "evaluation");
    throw;
  }
}

std::vector<NamedCode> Reader::Lets(const Yaml& document, lang::Checker& checker) {
  std::vector<NamedCode> lets;
  for (const YamlEntry& entry : document.EntriesOf("let")) {
    lang::Type type = lang::kAnyType;
    Try([&] {
      lets.push_back({NameOf(entry.key), CodeOf(entry.value)});
      type = checker.Check(*lets.back().code);
    });
    checker.Declare(entry.key.text, type);
  }
  return lets;
}

std::vector<Guard> Reader::Guards(const Yaml& document, lang::Checker& checker) {
  std::vector<Guard> guards;
  for (const Yaml& item : document.ItemsOf("where")) {
    Try([&] {
      CheckKeys(item, {"require", "because"});
      guards.push_back(OneGuard(item, checker));
    });
  }
  return guards;
}

Guard Reader::OneGuard(const Yaml& map, lang::Checker& checker) {
  Guard guard{Code(&map.Get("require"), checker, lang::kBoolType)};
  guard.because = lang::ParseText(SpanOf(map.Get("because")));
  checker.Check(*guard.because);
  return guard;
}

}  // namespace regraft::rules
