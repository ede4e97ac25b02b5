#include "engine/rewrite/attempt.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/ir/control_flow.h"
#include "engine/lang/arithmetic.h"
#include "engine/semantics/claims/claims.h"

namespace regraft::rewrite {
namespace {

using rules::Pattern;
using Form = Pattern::Operand::Form;

std::string Origin(const ir::Value& value) {
  if (value.producer != nullptr) return "comes from " + value.producer->Describe();
  return value.constant ? "is a constant" : "is a graph input";
}

// A tag can stand for dozens.
std::string FewOf(const std::vector<const rules::Operator*>& operators) {
  constexpr size_t kMostNamed = 3;
  if (operators.empty() || operators.size() > kMostNamed) return "another operator";
  return Join(operators, " or ", [](const rules::Operator* op) { return op->name; });
}

// Joined to its user, it would be done again in each turn. A quantiser only says what integers
// mean.
bool IsWorkBeforeLoop(const ir::Node& producer, const ir::Node& user) {
  return ir::LoopAround(producer.region) != ir::LoopAround(user.region) &&
         !producer.op->HasTag(rules::kQuantizerTag) && !rules::OperatorOf(producer).view;
}

lang::Value AttributeOf(const ir::Node& node, const std::string& name) {
  const int index = IndexOfName(node.op->attributes, name);
  return index < 0 ? lang::Value() : lang::Value::OfAttribute(node.attributes[index]);
}

}  // namespace

std::vector<ir::Node*> Attempt::NodesIfNear() const {
  std::vector<ir::Node*> found(nodes_.begin(), nodes_.end());
  if (std::erase(found, nullptr) > (nodes_.size() < 3 ? 0 : 1)) found.clear();
  return found;
}

bool Attempt::MatchSibling(size_t index, ir::Node& node, const ir::Node& start) {
  const auto apart = [&] {
    return absl::StrCat(start.Describe(), " and ", node.Describe(),
                        " are not in the same branch or loop.");
  };
  return Step(!IsRoot(index) || node.region == start.region, apart) && MatchNode(index, node);
}

// Of several, that with the fewest readers.
std::optional<Attempt::Link> Attempt::NextLink() const {
  std::optional<Link> best;
  for (size_t k = way_.first; k < way_.end && way_.roots.size() > 1; ++k) {
    if (NodeAt(k) != nullptr) continue;
    for (const Pattern::Operand& operand : pattern_.nodes[k].operands) {
      const ir::Value* value = nullptr;
      if (const ir::Node* producer = operand.producer ? NodeAt(*operand.producer) : nullptr) {
        value = producer->outputs[operand.output];
      } else if (operand.variable) {
        ir::Value* const* bound = std::get_if<ir::Value*>(&tensors_[*operand.variable]);
        if (bound != nullptr) value = *bound;
      }
      if (value != nullptr && (!best || value->uses.size() < best->value->uses.size()))
        best = {k, value};
    }
  }
  return best;
}

bool Attempt::IsTaken(size_t index, const ir::Node& node) const {
  return IsRoot(index) &&
         std::ranges::any_of(way_.roots, [&](size_t root) { return NodeAt(root) == &node; });
}

bool Attempt::CheckStructure() {
  // A root that another one reads was matched as its operand, and has not been a sibling.
  for (const size_t root : way_.roots) {
    const auto is_same = [&](size_t other) {
      return other != root && NodeAt(other) == NodeAt(root);
    };
    const auto reason = [&] {
      return NodeAt(root)->Describe() + " is not a root of its own in the same branch or loop.";
    };
    if (std::ranges::any_of(way_.roots, is_same) || NodeAt(root)->region != nodes_.back()->region)
      return Step(false, reason);
  }
  for (size_t k = way_.first; k < way_.end && is_strict_; ++k) {
    if (!KeepsToDefaults(pattern_.nodes[k], *NodeAt(k)) ||
        !(IsRoot(k) ? IsReplacedWhole(k) : IsPrivate(k))) {
      return false;
    }
  }
  for (size_t k = way_.first; k < way_.end; ++k) {
    if (!BearsOutTags(k)) return false;
  }
  return true;
}

Match Attempt::Finish(std::unique_ptr<lang::Evaluator> evaluator,
                      lang::NamedValues parameters) const {
  Match match{{nodes_.begin(), nodes_.end()}, std::move(evaluator), std::move(parameters)};
  match.way = &way_ - pattern_.ways.data();
  for (const auto& [node, output] : way_.results)
    match.replaced.push_back(NodeAt(node)->outputs[output]);
  return match;
}

bool Attempt::BearsOutTags(size_t index) {
  const ir::Node& node = *NodeAt(index);
  if (rules::OperatorOf(node).is_built_in) return true;
  const auto has_one_of = [&](const std::vector<std::string>& tags) {
    const auto counts = [&](const std::string& tag) { return semantics::HasTag(node, tag); };
    return std::ranges::any_of(tags, counts) || Step(false, [&] {
             const std::string& tag = *std::ranges::find_if(
                 tags, [&](const std::string& each) { return node.op->HasTag(each); });
             return absl::StrCat("The tag `", tag, "` does not count at ", node.Describe(), ". ",
                                 semantics::CheckTag(node, tag).value().reason);
           });
  };
  const Pattern::Node& pattern = pattern_.nodes[index];
  return (std::ranges::count(pattern.named, node.op) > 0 || has_one_of(pattern.tags)) &&
         (!IsSwapped(index) || has_one_of({rules::kCommutativeTag}));
}

void Attempt::Bind(lang::Evaluator& evaluator) const {
  for (size_t k = 0; k < tensors_.size(); ++k) {
    const std::string& name = pattern_.variables[k].name;
    if (ir::Value* const* tensor = std::get_if<ir::Value*>(&tensors_[k])) {
      evaluator.BindTensor(name, *tensor);
    } else if (const Values* values = std::get_if<Values>(&tensors_[k])) {
      lang::List list;
      for (ir::Value* value : *values) list.push_back(evaluator.stage().TensorOf(name, value));
      evaluator.Bind(name, lang::Value::Of(std::move(list)));
    }
  }
  for (size_t k = way_.first; k < way_.end; ++k)
    BindAttributes(pattern_.nodes[k], *NodeAt(k), evaluator);
  for (const auto& [variable, code] : way_.bindings)
    evaluator.Defer(pattern_.variables[variable].name, *code);
}

bool Attempt::TestAttributes(lang::Evaluator& evaluator) {
  for (size_t k = way_.first; k < way_.end; ++k) {
    for (const Pattern::Attribute& attribute : pattern_.nodes[k].attributes) {
      if (!attribute.test) continue;
      const lang::Value found = AttributeOf(*NodeAt(k), attribute.name);
      const lang::Value wanted = evaluator.Evaluate(*attribute.test);
      const lang::Value equal = lang::Equal(evaluator.stage(), found, wanted);
      const auto reason = [&] {
        return absl::StrCat("`", attribute.name, "` of ", NodeAt(k)->Describe(), " is ",
                            found.ToString(), ", not ", wanted.ToString(), ".");
      };
      if (!Step(equal.is_known() && equal.AsBool(), reason)) return false;
    }
  }
  return true;
}

void Attempt::BindAttributes(const Pattern::Node& pattern, const ir::Node& node,
                             lang::Evaluator& evaluator) const {
  for (const Pattern::Attribute& attribute : pattern.attributes) {
    if (!attribute.variable) continue;
    evaluator.Bind(pattern_.variables[*attribute.variable].name, AttributeOf(node, attribute.name));
  }
  if (!pattern.other_attributes) return;
  lang::NamedValues others;
  for (size_t k = 0; k < node.attributes.size(); ++k) {
    const ir::Signature::AttributeSlot& slot = node.op->attributes[k];
    const bool is_stated = !slot.has_default || (node.changed_attributes >> k & 1) != 0;
    if (is_stated && IndexOfName(pattern.attributes, slot.name) < 0) {
      others.emplace_back(slot.name, lang::Value::OfAttribute(node.attributes[k]));
    }
  }
  evaluator.Bind(pattern_.variables[*pattern.other_attributes].name, lang::Value::Of(others));
}

bool Attempt::MatchNode(size_t index, ir::Node& node) {
  const Pattern::Node& pattern = pattern_.nodes[index];
  const bool is_swapped = IsSwapped(index);
  if (is_swapped && !node.op->HasTag(rules::kCommutativeTag)) return false;
  if (node.joins) return Step(false, [&] { return node.Describe() + " bounds an If or a loop."; });
  nodes_[index - way_.first] = &node;

  const auto input = [&](size_t k) {
    if (is_swapped && k < 2) k = 1 - k;
    return k < node.inputs.size() ? node.inputs[k] : nullptr;
  };
  for (size_t k = 0; k < std::max(node.inputs.size(), pattern.operands.size()); ++k) {
    if (k >= pattern.operands.size()) {
      const auto reason = [&] {
        return absl::StrCat(node.Describe(), " has the input `", node.op->InputAt(k).name,
                            "`, which the pattern leaves out.");
      };
      if (input(k) != nullptr && !Step(false, reason)) return false;
    } else if (pattern.operands[k].form == Form::kRest) {
      Values rest;
      for (size_t each = k; each < node.inputs.size(); ++each) rest.push_back(input(each));
      if (!MatchRest(pattern.operands[k], std::move(rest))) return false;
      break;
    } else if (!MatchOperand(pattern.operands[k], input(k), node)) {
      return false;
    }
  }
  return BindOutputs(pattern, node);
}

bool Attempt::MatchRest(const Pattern::Operand& operand, Values rest) {
  const auto is_constant = [](const ir::Value* v) { return v == nullptr || v->constant; };
  const bool fits = !operand.is_const || std::ranges::all_of(rest, is_constant);
  if (operand.variable) tensors_[*operand.variable] = std::move(rest);
  return Step(
      fits, [&] { return absl::StrCat("Not all of `", operand.span.Text(), "` are constants."); });
}

bool Attempt::MatchOperand(const Pattern::Operand& operand, ir::Value* value,
                           const ir::Node& user) {
  const auto fails = [&](absl::FunctionRef<std::string()> cause) {
    return Step(false, [&] {
      return absl::StrCat("The operand `", operand.span.Text(), "` of ", user.Describe(), " ",
                          cause(), ".");
    });
  };
  if (operand.form == Form::kAnything) return true;
  if (operand.form == Form::kAbsent) return value == nullptr || fails([] { return "is present"; });
  if (value == nullptr && !operand.is_optional) return fails([] { return "is absent"; });
  if (value != nullptr && operand.is_const && !value->constant) {
    return fails([&] { return "is not a constant: it " + Origin(*value); });
  }
  if (operand.variable) {
    ir::Value* const* bound = std::get_if<ir::Value*>(&tensors_[*operand.variable]);
    if (bound != nullptr && *bound != value)
      return fails([] { return "is another value than elsewhere"; });
    tensors_[*operand.variable] = value;
  }
  if (!operand.producer) {
    ++progress_;
    return true;
  }

  ir::Node* producer = value->producer;
  const std::vector<const rules::Operator*>& operators =
      pattern_.nodes[*operand.producer].operators;
  const ir::Node* earlier = NodeAt(*operand.producer);
  if (producer == nullptr || std::ranges::count(operators, producer->op) == 0 ||
      (earlier != nullptr && earlier != producer) || operand.output >= producer->outputs.size() ||
      producer->outputs[operand.output] != value) {
    return fails([&] {
      const bool is_other = producer == nullptr || std::ranges::count(operators, producer->op) == 0;
      return Origin(*value) + (is_other ? "; the pattern needs " + FewOf(operators) : "");
    });
  }
  if (IsWorkBeforeLoop(*producer, user))
    return fails([] { return "is computed once, outside the loop"; });
  ++progress_;
  return earlier != nullptr || MatchNode(*operand.producer, *producer);
}

bool Attempt::BindOutputs(const Pattern::Node& pattern, const ir::Node& node) {
  if (pattern.has_output_list) {
    if (pattern.outputs[0]) tensors_[*pattern.outputs[0]] = node.outputs;
    return true;
  }
  const auto wrong_count = [&] {
    return absl::StrCat(node.Describe(), " has ", Counted(std::ssize(node.outputs), "output"), ".");
  };
  const size_t named = std::max<size_t>(pattern.outputs.size(), 1);
  const bool must_name_all = is_strict_ && node.op->has_variadic_output();
  if (named > node.outputs.size() || (must_name_all && named < node.outputs.size())) {
    return Step(false, wrong_count);
  }
  for (size_t k = 0; k < pattern.outputs.size(); ++k) {
    if (pattern.outputs[k]) tensors_[*pattern.outputs[k]] = node.outputs[k];
  }
  for (size_t k = named; k < node.outputs.size() && is_strict_ && !pattern.is_shared; ++k) {
    const auto is_used = [&] {
      return absl::StrCat("The output `", node.op->OutputAt(k).name, "` of ", node.Describe(),
                          " is used, but the pattern leaves it out.");
    };
    if (node.outputs[k]->use_count() > 0) return Step(false, is_used);
  }
  return true;
}

bool Attempt::KeepsToDefaults(const Pattern::Node& pattern, const ir::Node& node) {
  for (size_t k = 0; k < node.attributes.size() && !pattern.takes_other_attributes; ++k) {
    const std::string& name = node.op->attributes[k].name;
    if ((node.changed_attributes >> k & 1) == 0 || IndexOfName(pattern.attributes, name) >= 0)
      continue;
    return Step(false, [&] {
      return absl::StrCat("`", name, "` of ", node.Describe(), " is ",
                          ir::AttributeText(node.attributes[k]),
                          ", and the pattern allows only its default.");
    });
  }
  return true;
}

bool Attempt::IsReplacedWhole(size_t index) {
  const ir::Node& node = *NodeAt(index);
  for (size_t k = 0; k < node.outputs.size() && !way_.results.empty(); ++k) {
    if (node.outputs[k]->use_count() == 0 ||
        std::ranges::count(way_.results, Pattern::Result{index, k}) > 0) {
      continue;
    }
    return Step(false, [&] {
      return absl::StrCat("The output `", node.op->OutputAt(k).name, "` of ", node.Describe(),
                          " is used, but the pattern does not list it.");
    });
  }
  return true;
}

bool Attempt::IsPrivate(size_t index) {
  if (pattern_.nodes[index].is_shared) return true;
  const ir::Node& node = *NodeAt(index);
  for (const ir::Value* output : node.outputs) {
    const auto outside = std::ranges::find_if(output->uses, [&](const ir::Use& use) {
      return std::ranges::count(nodes_, use.node) == 0;
    });
    const auto reason = [&] {
      return absl::StrCat(
          "The result of ", node.Describe(), " is also ",
          output->notes().ports.empty() ? "used by " + outside->node->Describe() : "a graph output",
          ".");
    };
    if (!Step(outside == output->uses.end() && output->notes().ports.empty(), reason)) return false;
  }
  return true;
}

}  // namespace regraft::rewrite
