#include "engine/rules/pattern.h"

#include <algorithm>
#include <bit>
#include <set>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/rules/pattern_ways.h"
#include "engine/rules/reader.h"

namespace regraft::rules {
namespace {

// Throws unless each way binds the variable. Returns a type that covers them all.
lang::Type TypeInAllWays(const Pattern& pattern, const std::vector<WayTypes>& types,
                         size_t variable) {
  const auto& [name, first_type, span] = pattern.variables[variable];
  std::set<size_t> binding;
  std::optional<lang::Type> common;
  for (size_t k = 0; k < types.size(); ++k) {
    if (!types[k].contains(variable)) continue;
    binding.insert(pattern.ways[k].alternatives.begin(), pattern.ways[k].alternatives.end());
    const lang::Type type = types[k].at(variable);
    const std::optional<lang::Type> both = lang::Type::Common(common.value_or(type), type);
    if (!both) {
      throw Error(span.Where(), "type-mismatch",
                  absl::StrCat("`", name, "` is ", common.value().ToString(),
                               " in one alternative, and ", type.ToString(), " in another."),
                  "Use two names, and give each `none` where it has no value.");
    }
    common = both;
  }
  for (size_t k = 0; k < types.size(); ++k) {
    if (types[k].contains(variable)) continue;
    const std::vector<size_t>& taken = pattern.ways[k].alternatives;
    const auto own = std::ranges::find_if(taken, [&](size_t a) { return !binding.contains(a); });
    const lang::Span& culprit = pattern.alternatives[own == taken.end() ? taken.back() : *own].span;
    throw Error(
        span.Where(), "pattern",
        absl::StrCat("`", name, "` has no value in the alternative `", culprit.Text(), "`."),
        absl::StrCat("Give it one there, as in `", culprit.Text(), " with(", name,
                     "=none)`, or write `_` for it."));
  }
  return common.value();
}

// The nodes that a node leads back to, and the variables that they need to be present.
struct Ancestry {
  std::set<size_t> nodes;
  std::set<size_t> variables;

  void Add(const Pattern& pattern, size_t node) {
    if (!nodes.insert(node).second) return;
    for (const Pattern::Operand& operand : pattern.nodes[node].operands) {
      if (operand.producer) Add(pattern, *operand.producer);
      if (operand.variable && operand.form == Pattern::Operand::Form::kValue &&
          !operand.is_optional) {
        variables.insert(*operand.variable);
      }
    }
  }

  bool Meets(const Ancestry& other) const {
    return std::ranges::find_first_of(nodes, other.nodes) != nodes.end() ||
           std::ranges::find_first_of(variables, other.variables) != variables.end();
  }
};

// The matcher goes from one root to the next through a value that both lead back to.
void RequireOnePiece(const Pattern& pattern, const Pattern::Way& way) {
  Ancestry joined;
  joined.Add(pattern, way.roots[0]);
  std::vector<size_t> apart(way.roots.begin() + 1, way.roots.end());
  const auto join = [&](size_t root) {
    Ancestry own;
    own.Add(pattern, root);
    if (!own.Meets(joined)) return false;
    joined.Add(pattern, root);
    return true;
  };
  while (std::erase_if(apart, join) > 0) {
  }
  if (!apart.empty()) {
    throw Error(pattern.nodes[apart[0]].span.Where(), "pattern",
                absl::StrCat("This root shares no value with the root `",
                             pattern.nodes[way.roots[0]].span.Text(), "`."),
                "Give both an operand of the same name that is not optional, or write two rules.");
  }
  for (size_t k = way.first; k < way.end; ++k) {
    if (joined.nodes.contains(k)) continue;
    throw Error(pattern.nodes[k].span.Where(), "pattern", "No root leads to this node.",
                "Pass a node only for a parameter that is an operand.");
  }
}

uint64_t CommutativeNodes(std::span<const Pattern::Node> nodes) {
  // Each one doubles the orders to try.
  constexpr int kMostCommutativeNodes = 12;
  const auto commutes = [](const Operator* op) { return op->HasTag(kCommutativeTag); };
  uint64_t mask = 0;
  for (size_t k = 0; k < nodes.size() && std::popcount(mask) < kMostCommutativeNodes; ++k) {
    if (std::ranges::any_of(nodes[k].operators, commutes)) mask |= uint64_t{1} << k;
  }
  return mask;
}

}  // namespace

size_t Pattern::Height() const {
  std::vector<size_t> heights;
  for (const Node& node : nodes) {
    size_t below = 0;
    for (const Operand& operand : node.operands) {
      if (operand.producer) below = std::max(below, heights[*operand.producer]);
    }
    heights.push_back(below + 1);
  }
  return heights.empty() ? 0 : std::ranges::max(heights);
}

size_t Pattern::Size() const {
  size_t largest = 0;
  for (const Way& way : ways) largest = std::max(largest, way.size());
  return largest;
}

bool Pattern::MayBeOneNode() const {
  return std::ranges::any_of(ways, [](const Way& way) { return way.size() == 1; });
}

Pattern ParsePattern(const lang::Span& code, const Library& library, lang::Checker& checker) {
  Pattern pattern;
  const std::vector<WayTypes> types = SpellOutWays(code, nullptr, library, checker, pattern);
  for (size_t k = 0; k < pattern.variables.size(); ++k) {
    Pattern::Variable& variable = pattern.variables[k];
    const auto binds = [&](const WayTypes& way) { return way.contains(k); };
    const bool is_local = variable.name.starts_with('_') && !std::ranges::all_of(types, binds);
    if (is_local || variable.is_hidden()) continue;
    variable.type = TypeInAllWays(pattern, types, k);
    checker.Declare(variable.name, variable.type);
  }
  std::vector<const Operator*>& ends = pattern.any_root.operators;
  for (Pattern::Way& way : pattern.ways) {
    RequireOnePiece(pattern, way);
    way.commutative = CommutativeNodes(pattern.NodesOf(way));
    for (const size_t root : way.roots) {
      for (const Operator* op : pattern.nodes[root].operators) {
        if (std::ranges::count(ends, op) == 0) ends.push_back(op);
      }
    }
  }
  pattern.any_root.span = pattern.nodes[pattern.ways[0].roots[0]].span;
  return pattern;
}

void ReadParameters(NamedPattern& definition) {
  for (const Yaml& parameter : definition.document->ItemsOf("takes")) {
    const std::string& name = NameOf(parameter);
    const auto is_same = [&](const lang::Span& other) { return other.Text() == name; };
    if (std::ranges::any_of(definition.parameters, is_same))
      throw Error(parameter.where, "duplicate-name", absl::StrCat("`", name, "` is listed twice."));
    definition.parameters.push_back(SpanOf(parameter));
  }
}

void CheckNamedPattern(const NamedPattern& definition, const Library& library) {
  Pattern pattern;
  const std::vector<WayTypes> types =
      SpellOutWays(SpanOf(definition.document->Get("match")), &definition, library,
                   lang::Checker(library), pattern);
  for (const lang::Span& parameter : definition.parameters) {
    const int variable = IndexOfName(pattern.variables, parameter.Text());
    if (variable < 0) {
      throw Error(parameter.Where(), "pattern",
                  absl::StrCat("The `match` does not bind `", parameter.Text(), "`."),
                  "Use it as an operand, an attribute's value or a result, or remove it.");
    }
    TypeInAllWays(pattern, types, variable);
  }
}

}  // namespace regraft::rules
