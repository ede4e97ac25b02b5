#include "tools/catalog/catalog.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "engine/rules/setting_value.h"
#include "engine/semantics/node_builder.h"
#include "tools/catalog/entries.h"

namespace regraft::catalog {
namespace {

using Operators = std::set<const ir::Signature*>;

void AddOnce(Texts& texts, const std::string& text) {
  if (std::ranges::count(texts, text) == 0) texts.push_back(text);
}

// A sentence that quotes a node's values describes a malformed node, and means little without one.
void AddLimits(const std::vector<rules::Guard>& guards, Texts& limits) {
  for (const rules::Guard& guard : guards) {
    if (guard.because->operands.size() == 1) AddOnce(limits, Sentence(guard, {}));
  }
}

// Ranges of opsets that touch are joined.
Texts OnnxNames(std::vector<rules::Mapping> mappings) {
  std::ranges::stable_sort(mappings, {}, [](const rules::Mapping& mapping) {
    return std::tie(mapping.domain, mapping.type, mapping.since);
  });
  Texts names;
  for (size_t k = 0; k < mappings.size(); ++k) {
    const rules::Mapping& first = mappings[k];
    while (k + 1 < mappings.size() && mappings[k + 1].domain == first.domain &&
           mappings[k + 1].type == first.type && mappings[k + 1].since - 1 <= mappings[k].until) {
      ++k;
    }
    const bool is_open = mappings[k].until == std::numeric_limits<int64_t>::max();
    names.push_back(absl::StrCat(OnnxName(first), " ", first.since,
                                 is_open ? "+" : absl::StrCat("-", mappings[k].until)));
  }
  return names;
}

OperatorFacts FactsOf(const rules::Operator& op) {
  OperatorFacts facts{op.name, OneLine(op.doc), OnnxNames(op.onnx)};
  for (const rules::Mapping& mapping : op.tflite) AddOnce(facts.tflite, TfliteName(mapping));
  for (size_t k = 0; k < op.inputs.size(); ++k) {
    const ir::Signature::Operand& input = op.inputs[k];
    facts.inputs.push_back(absl::StrCat(input.name, ": ", input.is_optional ? "optional " : "",
                                        input.is_variadic ? "variadic " : "",
                                        op.input_types[k].text));
  }
  for (const Item& attribute : AttributeItems(op)) facts.attributes.push_back(attribute.Code());
  for (const Item& output : OutputItems(op)) facts.outputs.push_back(output.Code());
  AddLimits(op.guards, facts.limits);
  for (const rules::Mapping& mapping : op.onnx) AddLimits(mapping.guards, facts.limits);
  for (const rules::Mapping& mapping : op.tflite) AddLimits(mapping.guards, facts.limits);
  return facts;
}

// A rule or an expansion that can take the place of one node while it is being placed.
struct Lowering {
  std::string name;
  const ir::Signature* from = nullptr;
  Operators into;
};

std::vector<Lowering> LoweringsFor(const rules::Library& library, const rules::Target& target) {
  std::vector<Lowering> lowerings;
  if (!target.Runs(rules::Phase::kLegalize)) return lowerings;
  // A lowering may do part of the work, and leave the rest to itself.
  const auto add = [&](const std::string& name, const ir::Signature* from, const Operators& into) {
    lowerings.emplace_back(Lowering{name, from, into}).into.erase(from);
  };
  for (const rules::Operator& op : library.operators()) {
    if (op.expand) add(semantics::ExpansionName(op), &op, CalledIn(*op.expand));
  }
  for (const rules::Rule& rule : library.rules()) {
    const bool lowers = rule.phase == rules::Phase::kLegalize && rule.pattern.MayBeOneNode();
    if (!lowers || !rule.Serves(target)) continue;
    const Operators called = CalledIn(*rule.rewrite);
    // A rule that calls no operator only drops or adjusts a node in a special case.
    if (called.empty()) continue;
    for (const rules::Operator* op : rule.pattern.root().operators) add(rule.name, op, called);
  }
  return lowerings;
}

// For each operator that the target has, or can be given: the lowerings that it takes, if any.
std::map<const ir::Signature*, Texts> Routes(const rules::Library& library,
                                             const rules::Target& target) {
  std::map<const ir::Signature*, Texts> routes;
  for (const rules::Operator& op : library.operators()) {
    if (target.accepts.Has(&op)) routes[&op] = {};
  }
  std::vector<Lowering> waiting = LoweringsFor(library, target);
  std::erase_if(waiting, [&](const Lowering& lowering) { return routes.contains(lowering.from); });
  const auto take = [&](const Lowering& lowering) {
    const auto has_route = [&](const ir::Signature* op) { return routes.contains(op); };
    if (!std::ranges::all_of(lowering.into, has_route)) return false;
    routes[lowering.from].push_back(lowering.name);
    return true;
  };
  // One lowering may open the way for another.
  while (std::erase_if(waiting, take) > 0) {
  }
  return routes;
}

bool TakesOnlyFloats(const rules::Operator& op) {
  if (op.input_types.empty() || op.quantized_compute) return false;
  const rules::InputType& first = op.input_types[0];
  return !first.any_int && (first.any_float || !first.dtypes.empty()) &&
         std::ranges::all_of(first.dtypes, &ir::DType::is_float);
}

// What a target says of floats, if it accepts them but cannot compute on them everywhere.
Texts FloatLimits(const rules::Target& target, const std::string& key) {
  const rules::SettingValue limit = rules::SettingOf(target, "float_limits")[key];
  return limit.is_given() ? Texts{OneLine(limit.Text())} : Texts{};
}

Support SupportOf(const rules::Library& library, const rules::Target& target,
                  const rules::Operator& op, const Texts& rewrites) {
  Support support{FactsOf(op), target.accepts.Has(&op), rewrites};
  std::ranges::sort(support.rewrites);
  if (TakesOnlyFloats(op)) support.constraints = FloatLimits(target, "float_operators");
  for (const rules::Constraint& constraint : target.constraints) {
    if (!constraint.operators.Has(&op)) continue;
    support.constraints.push_back(Sentence(constraint.guard, target.sets));
  }
  if (!support.is_accepted) return support;
  for (const rules::Rule& rule : library.rules()) {
    if (rule.kernel && target.Runs(rule.phase) && rule.Serves(target) &&
        std::ranges::count(rule.pattern.root().operators, &op) > 0) {
      support.kernels.push_back(rule.name);
    }
  }
  std::ranges::sort(support.kernels);
  return support;
}

}  // namespace

Catalog CatalogOf(const rules::Library& library, const rules::Target& target) {
  Catalog catalog{target.name, OneLine(target.doc),
                  target.fallback == nullptr ? "" : target.fallback->name,
                  FloatLimits(target, "every_node")};
  for (const rules::Constraint& constraint : target.constraints) {
    if (!constraint.operators.names.empty()) continue;
    catalog.constraints.push_back(Sentence(constraint.guard, target.sets));
  }
  // A user's operator comes first, and hides a built-in one of its name.
  std::map<std::string, const rules::Operator*> by_name;
  for (const rules::Operator& op : library.operators()) by_name.emplace(op.name, &op);
  const std::map<const ir::Signature*, Texts> routes = Routes(library, target);
  for (const auto& [name, op] : by_name) {
    const auto route = routes.find(op);
    if (route == routes.end()) continue;
    catalog.operators.push_back(SupportOf(library, target, *op, route->second));
  }
  return catalog;
}

}  // namespace regraft::catalog
