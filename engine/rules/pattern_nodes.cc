#include "engine/rules/pattern_nodes.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/rules/library.h"

namespace regraft::rules {
namespace {

// Those that a file format gives this name to.
std::string OperatorsFor(const std::string& spelling, const Library& library) {
  std::vector<const Operator*> found = library.OperatorsSpelt(spelling);
  const auto has_name = [&](const Mapping& each) { return each.type + each.custom == spelling; };
  std::erase_if(found, [&](const Operator* op) {
    return std::ranges::none_of(op->onnx, has_name) && std::ranges::none_of(op->tflite, has_name);
  });
  return Join(found, " or ", [](const Operator* op) { return "`" + op->name + "`"; });
}

}  // namespace

void AddOperators(const Library& library, const PatternSyntax::Callee& callee,
                  Pattern::Node& node) {
  const auto& [name, is_tag, span] = callee;
  if (is_tag) {
    const std::vector<const Operator*> tagged = library.OperatorsWithTag(name);
    if (tagged.empty()) {
      throw Error(span.Where(), "unknown-tag",
                  absl::StrCat("No operator has the tag `", name, "`."),
                  DidYouMean(name, library.Tags()));
    }
    node.operators.insert(node.operators.end(), tagged.begin(), tagged.end());
    node.tags.push_back(name);
  } else if (library.FindPattern(name, span) != nullptr) {
    throw Error(
        span.Where(), "pattern",
        absl::StrCat("`", name, "` is a pattern, so it cannot be one of several operators."),
        absl::StrCat("Write alternatives, as in `", name, "(x) | Relu(x)`."));
  } else if (const Operator* op = library.FindOperator(name, span)) {
    node.operators.push_back(op);
    node.named.push_back(op);
  } else if (const NamedPattern* hidden = library.FindPattern(name, {})) {
    throw Error(span.Where(), "unknown-operator",
                absl::StrCat("The pattern `", name, "` is private to the built-in rules."),
                absl::StrCat("Copy it from ", hidden->where().ToString(), "."));
  } else if (const std::string meant = OperatorsFor(name, library); !meant.empty()) {
    throw Error(span.Where(), "unknown-operator",
                absl::StrCat("`", name, "` is a file format's name, and not an operator's."),
                absl::StrCat("Write ", meant, "."));
  } else {
    std::vector<std::string> names = library.OperatorNames();
    for (const NamedPattern& pattern : library.patterns()) names.push_back(pattern.name);
    throw Error(span.Where(), "unknown-operator",
                absl::StrCat("There is no operator `", name, "`."), DidYouMean(name, names));
  }
}

void CheckOperands(const Pattern::Node& node) {
  const auto rest =
      std::ranges::find(node.operands, Pattern::Operand::Form::kRest, &Pattern::Operand::form);
  const bool has_rest = rest != node.operands.end();
  if (has_rest && rest + 1 != node.operands.end())
    throw Error(rest[1].span.Where(), "syntax", "No operand can follow one with `...`.");
  const size_t count = rest - node.operands.begin();
  const auto fits = [&](const Operator* op) {
    const bool has_enough = has_rest || count >= op->inputs.size() || op->inputs[count].is_optional;
    return has_enough && (count <= op->inputs.size() || op->has_variadic_input());
  };
  if (std::ranges::any_of(node.operators, fits)) return;
  const Operator& op = *node.operators[0];
  throw Error(
      node.span.Where(), "argument-count",
      absl::StrCat("This gives `", op.name, "` ", Counted(static_cast<int64_t>(count), "operand"),
                   ", but its inputs are ",
                   Join(op.inputs, ", ", [](const auto& input) { return input.name; }), "."));
}

lang::Type NewAttributeType(const Pattern::Node& node, const lang::Span& name) {
  const std::string text = name.Text();
  if (IndexOfName(node.attributes, text) >= 0)
    throw Error(name.Where(), "duplicate-name", absl::StrCat("`", text, "` is given twice."));
  std::optional<lang::Type> common;
  for (const Operator* op : node.operators) {
    const int index = IndexOfName(op->attributes, text);
    if (index < 0) continue;
    const lang::Type type = lang::Type::Of(op->attributes[index].type);
    common = !common || common == type ? type : lang::kAnyType;
  }
  if (common) return *common;
  throw Error(name.Where(), "unknown-attribute",
              absl::StrCat("`", node.span.Text(), "` has no attribute `", text, "`."),
              SuggestOneOf(text, NamesOf(node.operators[0]->attributes)));
}

}  // namespace regraft::rules
