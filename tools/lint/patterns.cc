#include "tools/lint/patterns.h"

#include <algorithm>
#include <map>

#include "engine/base/text.h"

namespace regraft::lint {
namespace {

using rules::Pattern;
using Form = Pattern::Operand::Form;

// That `subject` is a value which one of the operators allows for this attribute, or none.
Formula AllowedValues(const std::string& subject, const std::string& attribute,
                      const std::vector<const rules::Operator*>& operators) {
  lang::List values = {lang::Value()};
  for (const rules::Operator* op : operators) {
    const int index = IndexOfName(op->attributes, attribute);
    if (index < 0) continue;
    const rules::AttributeRules& rules = op->attribute_rules[index];
    if (rules.values.empty() || rules.normalize ||
        op->attributes[index].type != ir::AttributeType::kString) {
      return {};
    }
    for (const std::string& value : rules.values) values.push_back(lang::Value::Of(value));
  }
  return OneOf(subject, values);
}

void AddFacts(const Pattern& pattern, const Pattern::Node& node, bool is_last,
              std::vector<Formula>& facts) {
  const auto name = [&](size_t variable) { return pattern.variables[variable].name; };
  lang::List operators;
  for (const rules::Operator* op : node.operators) operators.push_back(lang::Value::Of(op->name));
  if (is_last) facts.push_back(OneOf("node . op", operators));
  for (const std::optional<size_t>& output : node.outputs) {
    if (output) facts.push_back(OneOf(name(*output) + " . op", operators));
  }
  for (const Pattern::Operand& operand : node.operands) {
    if (!operand.variable || operand.form != Form::kValue || operand.is_optional) continue;
    facts.push_back(Not(OneOf(name(*operand.variable), {lang::Value()})));
    if (!operand.is_const) continue;
    facts.push_back(OneOf(name(*operand.variable) + " . is_const", {lang::Value::Bool(true)}));
  }
  for (const Pattern::Attribute& attribute : node.attributes) {
    if (!attribute.variable) continue;
    facts.push_back(AllowedValues(name(*attribute.variable), attribute.name, node.operators));
  }
}

// Walks both patterns down from their roots. In doubt, it says no.
class Cover {
 public:
  Cover(const Pattern& general, const Pattern& special) : general_(general), special_(special) {}

  std::optional<Vocabulary::Renaming> Run(const Pattern::Way& general,
                                          const Pattern::Way& special) && {
    if (general.roots.size() != special.roots.size() ||
        general.results.size() != special.results.size()) {
      return std::nullopt;
    }
    for (size_t k = 0; k < general.roots.size(); ++k) {
      if (!Nodes(general.roots[k], special.roots[k])) return std::nullopt;
    }
    for (const Pattern::Variable& variable : general_.variables) {
      names_.try_emplace(variable.name, variable.name + "'");
    }
    return std::move(names_);
  }

 private:
  // A variable that comes twice must have the same counterpart both times.
  bool Pair(std::optional<size_t> general, std::optional<size_t> special) {
    if (!general) return true;
    const std::string& name = general_.variables[*general].name;
    const auto [entry, is_new] =
        names_.try_emplace(name, special ? special_.variables[*special].name : name + "'");
    return is_new || (special && entry->second == special_.variables[*special].name);
  }

  bool Nodes(size_t general_index, size_t special_index) {
    const auto [pair, is_new] = nodes_.try_emplace(general_index, special_index);
    if (!is_new) return pair->second == special_index;
    const Pattern::Node& a = general_.nodes[general_index];
    const Pattern::Node& b = special_.nodes[special_index];
    const auto is_covered = [&](const rules::Operator* op) {
      return std::ranges::count(a.operators, op) > 0;
    };
    if (!std::ranges::all_of(b.operators, is_covered) || (b.is_shared && !a.is_shared) ||
        a.has_output_list != b.has_output_list ||
        std::max<size_t>(a.outputs.size(), 1) != std::max<size_t>(b.outputs.size(), 1)) {
      return false;
    }
    for (size_t k = 0; k < std::min(a.outputs.size(), b.outputs.size()); ++k) {
      Pair(a.outputs[k], b.outputs[k]);
    }
    const Pattern::Operand absent{Form::kAbsent};
    for (size_t k = 0; k < std::max(a.operands.size(), b.operands.size()); ++k) {
      const Pattern::Operand& first = k < a.operands.size() ? a.operands[k] : absent;
      const Pattern::Operand& second = k < b.operands.size() ? b.operands[k] : absent;
      if (first.form == Form::kRest) {
        const bool is_rest = second.form == Form::kRest;
        return (!first.is_const || (is_rest && second.is_const)) && Attributes(a, b) &&
               Pair(first.variable, is_rest ? second.variable : std::nullopt);
      }
      if (!Operands(first, second)) return false;
    }
    return Attributes(a, b);
  }

  bool Operands(const Pattern::Operand& a, const Pattern::Operand& b) {
    if (b.form == Form::kRest) return false;
    if (a.form == Form::kAnything) return true;
    if (b.form == Form::kAbsent)
      return (a.form == Form::kAbsent || a.is_optional) && Pair(a.variable, {});
    const bool may_be_absent = b.form == Form::kAnything || b.is_optional;
    if (a.form == Form::kAbsent || (may_be_absent && !a.is_optional) ||
        (a.is_const && !b.is_const)) {
      return false;
    }
    if (a.producer) return b.producer && a.output == b.output && Nodes(*a.producer, *b.producer);
    if (!b.producer) return Pair(a.variable, b.variable);
    const std::vector<std::optional<size_t>>& outputs = special_.nodes[*b.producer].outputs;
    return Pair(a.variable, b.output < outputs.size() ? outputs[b.output] : std::nullopt);
  }

  bool Attributes(const Pattern::Node& a, const Pattern::Node& b) {
    for (const Pattern::Attribute& attribute : a.attributes) {
      const int index = IndexOfName(b.attributes, attribute.name);
      const Pattern::Attribute other = index < 0 ? Pattern::Attribute() : b.attributes[index];
      if (attribute.test && !(other.test && IsSameConstant(*attribute.test, *other.test))) {
        return false;
      }
      Pair(attribute.variable, other.variable);
    }
    if (a.takes_other_attributes) return true;
    return std::ranges::all_of(b.operators, [&](const rules::Operator* op) {
      return std::ranges::all_of(op->attributes, [&](const ir::Signature::AttributeSlot& slot) {
        const bool may_differ =
            b.takes_other_attributes || IndexOfName(b.attributes, slot.name) >= 0;
        return !slot.has_default || !may_differ || IndexOfName(a.attributes, slot.name) >= 0;
      });
    });
  }

  static bool IsSameConstant(const lang::Expr& a, const lang::Expr& b) {
    const Vocabulary nothing({}, {});
    return nothing.Constant(a) && nothing.Spell(a) == nothing.Spell(b);
  }

  const Pattern& general_;
  const Pattern& special_;
  Vocabulary::Renaming names_;
  std::map<size_t, size_t> nodes_;
};

}  // namespace

Formula FactsOf(const Pattern& pattern) {
  Formula facts{Formula::Form::kAny};
  for (const Pattern::Way& way : pattern.ways) facts.parts.push_back(FactsOf(pattern, way));
  return facts;
}

Formula FactsOf(const Pattern& pattern, const Pattern::Way& way) {
  Formula facts;
  for (size_t k = way.first; k < way.end; ++k)
    AddFacts(pattern, pattern.nodes[k], k + 1 == way.end, facts.parts);
  return facts;
}

Formula FactsOf(const rules::Operator& op) {
  Formula facts;
  for (const ir::Signature::AttributeSlot& slot : op.attributes) {
    facts.parts.push_back(AllowedValues(slot.name, slot.name, {&op}));
  }
  return facts;
}

std::vector<Vocabulary::Renaming> Covers(const Pattern& general, const Pattern& special,
                                         const Pattern::Way& way) {
  std::vector<Vocabulary::Renaming> covers;
  for (const Pattern::Way& each : general.ways) {
    if (auto names = Cover(general, special).Run(each, way)) covers.push_back(std::move(*names));
  }
  return covers;
}

}  // namespace regraft::lint
