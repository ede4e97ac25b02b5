// The left side of a rule: nodes, with variables for their operands and attributes. Its
// alternatives and named patterns are spelt out, so that it is a list of plain ways to match.

#ifndef REGRAFT_ENGINE_RULES_PATTERN_H_
#define REGRAFT_ENGINE_RULES_PATTERN_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/lang/checker.h"
#include "engine/rules/operator.h"

namespace regraft::rules {

class Library;

struct Pattern {
  static constexpr size_t kMostWays = 64;

  struct Variable {
    std::string name;
    lang::Type type;
    lang::Span span;

    // Whether it is a named pattern's own, which the rule's code cannot see.
    bool is_hidden() const { return name.starts_with("_#"); }
  };

  struct Operand {
    enum class Form : uint8_t { kValue, kAnything, kAbsent, kRest };

    Form form = Form::kValue;
    bool is_const = false;
    bool is_optional = false;
    // Into `variables`.
    std::optional<size_t> variable;
    // Into `nodes`: what must produce it, and as which output.
    std::optional<size_t> producer;
    size_t output = 0;
    lang::Span span;
  };

  // It binds `variable`, or must equal `test`.
  struct Attribute {
    std::string name;
    std::optional<size_t> variable;
    lang::ExprPtr test;
  };

  struct Node {
    // Those named, or all that have the tag.
    std::vector<const Operator*> operators;
    // Which of the two it was.
    std::vector<const Operator*> named;
    std::vector<std::string> tags;
    std::vector<Operand> operands;
    std::vector<Attribute> attributes;
    // With `**`. The variable is absent for `**_`.
    bool takes_other_attributes = false;
    std::optional<size_t> other_attributes;
    // Into `variables`; absent for `_`. With `has_output_list`, one variable holds them all.
    std::vector<std::optional<size_t>> outputs;
    bool has_output_list = false;
    bool is_shared = false;
    // Of the operator's name.
    lang::Span span;
  };

  // A variable that gets the value of code, as after `with`.
  struct Binding {
    size_t variable = 0;
    lang::ExprPtr code;
  };

  struct Result {
    size_t node = 0;
    size_t output = 0;

    bool operator==(const Result&) const = default;
  };

  // What stands on one side of a `|`.
  struct Alternative {
    lang::Span span;
    // The calls of named patterns that lead to it, the outermost first.
    std::vector<lang::Span> calls;
  };

  // One choice of alternatives.
  struct Way {
    // Its part of `nodes`. Producers come before their users, so the last is a root.
    size_t first = 0;
    size_t end = 0;
    // Into `nodes`.
    std::vector<size_t> roots;
    // What the rule replaces, if the pattern lists that. Otherwise it is the outputs of the root.
    std::vector<Result> results;
    // Each may read those before it.
    std::vector<Binding> bindings;
    // Into `alternatives`: those that it takes.
    std::vector<size_t> alternatives;
    // Bit k is set if the operands of its node k are to be tried in both orders.
    uint64_t commutative = 0;

    size_t size() const { return end - first; }
  };

  // These three are for all the ways together.
  std::vector<Variable> variables;
  std::vector<Node> nodes;
  std::vector<Alternative> alternatives;
  // In the order in which they are tried.
  std::vector<Way> ways;
  // It has only the operators of all the roots, and the span of the first.
  Node any_root;

  const Node& root() const { return any_root; }
  std::span<const Node> NodesOf(const Way& way) const {
    return std::span(nodes).subspan(way.first, way.size());
  }
  // The most nodes in a chain.
  size_t Height() const;
  // The most nodes in a match.
  size_t Size() const;
  bool MayBeOneNode() const;
};

// A part of patterns, which they call like an operator.
struct NamedPattern : Definition {
  std::string name;
  std::vector<lang::Span> parameters;
  bool is_public = true;
};

// Declares the pattern's variables in `checker`. An attribute set to a name that `checker` already
// has is a test. Throws an Error with its location.
Pattern ParsePattern(const lang::Span& code, const Library& library, lang::Checker& checker);

// These throw an Error with its location.
void ReadParameters(NamedPattern& definition);
void CheckNamedPattern(const NamedPattern& definition, const Library& library);

}  // namespace regraft::rules

#endif  // REGRAFT_ENGINE_RULES_PATTERN_H_
