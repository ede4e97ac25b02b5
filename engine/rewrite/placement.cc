#include "engine/rewrite/placement.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <map>

#include "absl/strings/str_cat.h"
#include "engine/base/short_name.h"
#include "engine/base/text.h"
#include "engine/rewrite/acceptance.h"
#include "engine/rewrite/driver.h"
#include "engine/rewrite/matcher.h"
#include "engine/rewrite/near_misses.h"
#include "engine/rewrite/screening.h"
#include "engine/semantics/execution.h"

namespace regraft::rewrite {
namespace {

using PlacementPtr = std::shared_ptr<const ir::Placement>;

bool LowersOneNode(const rules::Rule& rule) {
  return rule.phase == rules::Phase::kLegalize && rule.pattern.MayBeOneNode();
}

class Placer {
 public:
  Placer(ir::Graph& graph, Session& session, NearMisses* near_misses)
      : graph_(graph), session_(session), near_misses_(near_misses) {}

  void Place(ir::Node& node, const rules::Target& first) {
    if (IsBlocked(node)) {
      Emit(Event::Kind::kRejected, node, first, node.placement->reason);
      return;
    }
    std::string reasons;
    for (const rules::Target* target = &first; target != nullptr; target = target->fallback) {
      const PlacementPtr placement = PlacementOn(target->name, reasons);
      std::optional<std::string> objection = Objection(*target, node);
      if (!objection) objection = session_.Objection(node);
      if (MayLegalize(node, *target)) {
        Emit(Event::Kind::kTrying, node, *target, "");
        std::vector<ir::Value*> inputs;
        ir::Graph scratch = ir::IsolateNode(node, &inputs);
        if (Legalize(scratch, *target)) {
          const std::optional<std::string> to_result = ObjectionToAny(scratch, *target);
          Emit(to_result ? Event::Kind::kRejected : Event::Kind::kPlaced, node, *target,
               to_result.value_or(""));
          if (!to_result) {
            Splice(scratch, inputs, placement, node);
            return;
          }
          if (objection) objection = to_result;
        } else if (objection) {
          objection = NearestMiss(node, *target).value_or(*objection);
        }
      }
      if (objection && target == &first && near_misses_ != nullptr)
        objection = near_misses_->ReasonFor(node).value_or(*objection);
      if (objection) objection = DisabledLowering(node, *target).value_or(*objection);
      const std::string skipped = objection ? session_.skips().At(node) : "";
      if (objection && !objection->ends_with(skipped)) *objection += skipped;
      Emit(objection ? Event::Kind::kRejected : Event::Kind::kPlaced, node, *target,
           objection.value_or(""));
      if (!objection) {
        node.placement = placement;
        return;
      }
      if (reasons.find(*objection) == std::string::npos) {
        absl::StrAppend(&reasons, reasons.empty() ? "" : " ", *objection);
      }
    }
    node.placement = PlacementOn("", reasons);
  }

 private:
  // Most nodes are placed as the one before them was, and so can share its record.
  PlacementPtr PlacementOn(const std::string& target, const std::string& reason) {
    if (!last_ || last_->target != target || last_->reason != reason)
      last_ = std::make_shared<const ir::Placement>(ir::Placement{target, reason});
    return last_;
  }
  void Emit(Event::Kind kind, const ir::Node& node, const rules::Target& target,
            const std::string& reason) const {
    session_.Emit([&] {
      return Event{.kind = kind,
                   .phase = rules::Phase::kLegalize,
                   .graph = &graph_,
                   .node = &node,
                   .target = target.name,
                   .reason = reason};
    });
  }

  bool MayLegalize(const ir::Node& node, const rules::Target& target) const {
    if (node.op == nullptr || !target.Runs(rules::Phase::kLegalize)) return false;
    const auto lowers = [](const rules::Rule* rule) { return LowersOneNode(*rule); };
    return rules::OperatorOf(node).expand ||
           std::ranges::any_of(session_.RulesFor(target, rules::Phase::kLegalize, *node.op),
                               lowers);
  }

  // The other rules' objections would hide that the user has turned off one that matches.
  std::optional<std::string> DisabledLowering(ir::Node& node, const rules::Target& target) const {
    const auto& is_enabled = session_.options().is_enabled;
    if (!is_enabled || node.op == nullptr) return std::nullopt;
    for (const rules::Rule* rule : session_.library().RulesAt(target, *node.op)) {
      if (LowersOneNode(*rule) && !is_enabled(*rule) && !ObjectionToLowering(target, node) &&
          MatchRule(*rule, target, node, nullptr)) {
        return absl::StrCat("The rule ", rule->name, " is disabled.");
      }
    }
    return std::nullopt;
  }

  // Returns whether anything changed.
  bool Legalize(ir::Graph& scratch, const rules::Target& target) const {
    const Pass pass{rules::Phase::kLegalize, &target};
    if (!RewriteToFixpoint(scratch, session_, pass)) return false;
    if (session_.options().only_rule == nullptr || !ObjectionToAny(scratch, target)) return true;
    // A rule that is tried alone may leave the rest of the way to the others.
    Options options = session_.options();
    options.only_rule = nullptr;
    Session all_rules(session_.library(), std::move(options));
    RewriteToFixpoint(scratch, all_rules, pass);
    return true;
  }

  std::optional<std::string> ObjectionToAny(const ir::Graph& scratch,
                                            const rules::Target& target) const {
    for (const ir::Node* node : scratch.Nodes()) {
      if (const std::optional<std::string> objection = Objection(target, *node)) {
        return NearestMiss(*node, target).value_or(*objection) + session_.skips().At(*node);
      }
    }
    return std::nullopt;
  }

  // Why no rule lowers a node whose operator the target lacks, from the one that came nearest. The
  // rules are tried again for this, since they give reasons only to a listener.
  std::optional<std::string> NearestMiss(const ir::Node& node, const rules::Target& target) const {
    if (!MayLegalize(node, target) || target.accepts.Has(&rules::OperatorOf(node)))
      return std::nullopt;
    if (!session_.skips().At(node).empty()) return std::nullopt;
    std::string reason;
    std::pair<int, int64_t> nearest = {0, std::numeric_limits<int64_t>::min()};
    Options options = session_.options();
    options.listener = [&](const Event& event) {
      if (event.kind != Event::Kind::kRefused) return;
      // Of those that match, it is the first. Of others that come equally near, it is the usual
      // rule, and not one for a special case or a last resort.
      const bool matches = event.progress == std::numeric_limits<int>::max();
      const rules::Rule* rule = matches ? nullptr : session_.library().FindRule(event.rule);
      const std::pair nearness(event.progress, rule == nullptr ? 0 : -std::abs(rule->priority));
      if (nearness <= nearest) return;
      nearest = nearness;
      reason = event.reason;
    };
    options.is_enabled = [&](const rules::Rule& rule) {
      const auto& is_enabled = session_.options().is_enabled;
      return LowersOneNode(rule) && (!is_enabled || is_enabled(rule));
    };
    Session listening(session_.library(), std::move(options));
    ir::Graph scratch = ir::IsolateNode(node, nullptr);
    RewriteToFixpoint(scratch, listening, {rules::Phase::kLegalize, &target});
    return reason.empty() ? std::nullopt : std::optional(reason);
  }

  void Splice(const ir::Graph& scratch, const std::vector<ir::Value*>& inputs,
              const PlacementPtr& placement, ir::Node& old) {
    ir::GraphCopier copier(graph_);
    for (size_t k = 0; k < inputs.size(); ++k) copier.Map(scratch.inputs()[k].value, inputs[k]);
    for (const ir::Node* node : scratch.Nodes()) copier.Copy(*node)->placement = placement;
    auto result = scratch.outputs().begin();
    for (ir::Value* output : old.outputs) {
      if (output->use_count() > 0) graph_.ReplaceUses(output, copier.Copy((result++)->value));
    }
    graph_.RemoveNode(&old);
  }

  ir::Graph& graph_;
  Session& session_;
  NearMisses* near_misses_;
  PlacementPtr last_;
};

}  // namespace

void PlaceNodes(ir::Graph& graph, Session& session, const rules::Target& target,
                NearMisses* near_misses) {
  Placer placer(graph, session, near_misses);
  for (ir::Node* node : graph.Nodes()) placer.Place(*node, target);
}

void RequireAllPlaced(const ir::Graph& graph) {
  // Nodes with the same operator and reason share a line.
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> blocked;
  int64_t count = 0;
  bool has_undefined = false;
  for (const ir::Node* node : graph.Nodes()) {
    const bool is_only_downstream = node->op == nullptr && node->source->problem.empty();
    if (!node->placement->target.empty() || is_only_downstream) continue;
    blocked[{node->op_name(), node->placement->reason}].push_back(node->name);
    has_undefined = has_undefined || (node->op == nullptr && node->source->is_undefined);
    ++count;
  }
  if (blocked.empty()) return;

  constexpr size_t kNamesShown = 8;
  std::string message =
      absl::StrCat(Counted(count, "node"), count == 1 ? " is" : " are", " not supported:");
  for (auto& [cause, names] : blocked) {
    const size_t hidden = names.size() - std::min(names.size(), kNamesShown);
    names.resize(names.size() - hidden);
    absl::StrAppend(&message, "\n  ", Printable(cause.first), " at ", Join(names, ", ", ShortName),
                    hidden == 0 ? "" : absl::StrCat(" and ", hidden, " more"), ": ", cause.second);
  }
  if (has_undefined) {
    absl::StrAppend(&message,
                    "\nTo add the operators, draft their files with `regraft new op --from MODEL`, "
                    "finish those, and pass them with --rules. No rebuild is needed.");
  }
  throw Error(message);
}

}  // namespace regraft::rewrite
