#include "engine/rewrite/near_misses.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/lang/parts.h"
#include "engine/rewrite/acceptance.h"

namespace regraft::rewrite {
namespace {

bool NamesOperator(const rules::Pattern& pattern, const rules::Operator& op) {
  return std::ranges::any_of(pattern.nodes, [&](const rules::Pattern::Node& node) {
    return std::ranges::count(node.named, &op) > 0;
  });
}

// Rules of all kinds put views, quantisers and plain movements around what they are for.
bool DoesWork(const rules::Operator& op) {
  const auto is_plain = [](const std::string& tag) {
    return tag == rules::kMovementTag || tag == rules::kPermutableTag;
  };
  return !op.view && !op.HasTag(rules::kQuantizerTag) &&
         !(op.HasTag(rules::kMovementTag) && std::ranges::all_of(op.tags, is_plain));
}

// The node's inputs that are not constants, and its first output.
std::vector<const ir::Value*> DataOf(const ir::Node& node) {
  std::vector<const ir::Value*> values(node.inputs.begin(), node.inputs.end());
  std::erase_if(values, [](const ir::Value* value) { return value == nullptr || value->constant; });
  if (!node.outputs.empty()) values.push_back(node.outputs[0]);
  return values;
}

std::vector<ir::DType> InnerDTypes(const std::vector<ir::Node*>& nodes) {
  std::vector<ir::DType> inner;
  std::vector<ir::DType> outer;
  for (const ir::Node* node : nodes) {
    for (const ir::Value* value : DataOf(*node)) {
      const bool is_inner =
          value->producer != nodes.back() && std::ranges::count(nodes, value->producer) > 0;
      (is_inner ? inner : outer).push_back(value->type.dtype);
    }
  }
  std::erase_if(inner, [&](ir::DType dtype) { return std::ranges::count(outer, dtype) > 0; });
  return inner;
}

}  // namespace

bool NearMisses::Leads(const rules::Rule& rule) {
  // It is false while it is being worked out, since rules may lead round in a circle.
  const auto [known, is_new] = leads_.try_emplace(&rule, false);
  if (!is_new || !rule.rewrite) return known->second;
  bool leads = false;
  lang::ForEachPart(*rule.rewrite, [&](const lang::Expr& part) {
    const auto* op = static_cast<const rules::Operator*>(part.graph_operator);
    leads = leads || (op != nullptr && DoesWork(*op) && !NamesOperator(rule.pattern, *op) &&
                      HasWayToTake(*op));
  });
  return known->second = leads;
}

bool NearMisses::HasWayToTake(const rules::Operator& op) {
  const auto [known, is_new] = has_way_.try_emplace(&op, target_.accepts.Has(&op));
  if (!is_new || known->second) return known->second;
  const auto leads = [&](const rules::Rule* rule) {
    return rule->pattern.MayBeOneNode() && NamesOperator(rule->pattern, op) && Leads(*rule);
  };
  return known->second =
             HasLowering(op) || std::ranges::any_of(library_.RulesAt(target_, op), leads);
}

bool NearMisses::HasRuleFor(const rules::Operator& op) {
  const auto [known, is_new] = has_rule_.try_emplace(&op, true);
  if (!is_new || HasWayToTake(op)) return known->second;
  const auto has_op = [&](const rules::Pattern::Node& node) {
    return std::ranges::count(node.operators, &op) > 0;
  };
  const auto takes_in = [&](const rules::Rule& rule) {
    return target_.Runs(rule.phase) && rule.Serves(target_) &&
           std::ranges::any_of(rule.pattern.nodes, has_op) &&
           (NamesOperator(rule.pattern, op) || Leads(rule));
  };
  return known->second = std::ranges::any_of(library_.rules(), takes_in);
}

void NearMisses::Note(const rules::Rule& rule, int64_t position, const Miss& miss) {
  // A rule that tries every node with some tag was not meant for this one.
  const auto is_named = [&](const ir::Node* node) {
    return NamesOperator(rule.pattern, rules::OperatorOf(*node));
  };
  if (std::ranges::none_of(miss.nodes, is_named)) return;
  Entry entry{miss.reason, miss.progress, {}, InnerDTypes(miss.nodes)};
  for (const ir::Node* node : miss.nodes) entry.positions.push_back(node->position);
  entries_.insert_or_assign({position, rule.name}, std::move(entry));
}

void NearMisses::Forget(const rules::Rule& rule, int64_t position) {
  entries_.erase({position, rule.name});
}

std::optional<std::string> NearMisses::ReasonFor(const ir::Node& node) {
  if (node.op == nullptr || node.joins) return std::nullopt;
  if (by_position_.empty()) {
    for (const auto& entry : entries_) {
      for (const int64_t position : entry.second.positions) by_position_.emplace(position, &entry);
    }
  }
  const rules::Operator& op = rules::OperatorOf(node);
  const auto is_own = [&](const rules::Constraint& constraint) {
    return std::ranges::count(constraint.operators.names, op.name) > 0;
  };
  // A constraint that names the operator was written for it. One that has only its tag was not.
  const bool is_foreign = !target_.accepts.Has(&op) && !HasLowering(op) &&
                          std::ranges::none_of(target_.constraints, is_own);
  const std::vector<const ir::Value*> data = DataOf(node);
  const std::pair<const Key, Entry>* nearest = nullptr;
  const auto [first, end] = by_position_.equal_range(node.position);
  for (auto each = first; each != end; ++each) {
    const Entry& entry = each->second->second;
    const auto would_go = [&](const ir::Value* value) {
      return std::ranges::count(entry.inner_dtypes, value->type.dtype) > 0;
    };
    const bool explains =
        std::ranges::any_of(data, would_go) ||
        (is_foreign && (entry.positions.size() > 1 || !ObjectionToLowering(target_, node)));
    if (explains && (nearest == nullptr || entry.progress > nearest->second.progress))
      nearest = each->second;
  }
  if (nearest != nullptr)
    return absl::StrCat("The rule ", nearest->first.second,
                        " came nearest: ", nearest->second.reason);
  if (is_foreign && ObjectionToLowering(target_, node) && !HasRuleFor(op))
    return absl::StrCat(target_.name, " has no ", op.name, ".");
  return std::nullopt;
}

bool NearMisses::HasLowering(const rules::Operator& op) const {
  return op.expand ||
         std::ranges::any_of(library_.RulesAt(target_, op), [](const rules::Rule* rule) {
           return rule->phase == rules::Phase::kLegalize && rule->pattern.MayBeOneNode();
         });
}

}  // namespace regraft::rewrite
