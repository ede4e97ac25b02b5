#include "engine/rewrite/driver.h"

#include <algorithm>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/base/text.h"
#include "engine/rewrite/acceptance.h"
#include "engine/rewrite/cycles.h"
#include "engine/rewrite/duplicates.h"
#include "engine/rewrite/matcher.h"
#include "engine/rewrite/near_misses.h"
#include "engine/rewrite/readers.h"
#include "engine/rewrite/worklist.h"
#include "engine/semantics/claims/claims.h"
#include "engine/semantics/execution.h"
#include "engine/semantics/node_builder.h"

namespace regraft::rewrite {
namespace {

// A replacement takes the position of what it replaces, so rules that never stop pile up at one.
constexpr int kMostRewritesAtOnePosition = 4096;
// With more users than this, a value cannot become private to one match by losing one.
constexpr size_t kFewUsers = 8;
// Such an operator is expanded at once, so that rules see its parts together with their neighbours.
constexpr const char* kShorthandTag = "shorthand";
constexpr const char* kUnfoldedTag = "unfolded";

// Folding may trade code for this much more data, and no more.
bool IsWorthFolding(const ir::Node& node) {
  constexpr int64_t kGrowthFactor = 8;
  int64_t allowance = 1 << 20;
  for (const ir::Value* input : node.inputs) {
    if (input != nullptr && input->constant) allowance += kGrowthFactor * input->type.ByteCount();
  }
  for (const ir::Value* output : node.outputs) {
    if (!output->type.is_fixed()) return false;
    allowance -= output->type.ByteCount();
  }
  return allowance >= 0;
}

class Driver {
 public:
  Driver(ir::Graph& graph, Session& session, const Pass& pass)
      : graph_(graph),
        session_(session),
        pass_(pass),
        first_node_count_(graph.node_count()),
        duplicates_(first_node_count_) {}

  bool Run() && {
    // From the back, so that no rule is blocked by a use that is about to go.
    const std::vector<ir::Node*> nodes = graph_.Nodes();
    for (size_t k = nodes.size(); k > 0; --k) {
      if (!nodes[k - 1]->is_removed && nodes[k - 1]->is_unused()) RemoveUnused(*nodes[k - 1]);
    }
    for (ir::Node* node : nodes) worklist_.Add(node);
    while (ir::Node* node = worklist_.Take()) {
      if (node->op != nullptr && !Fold(*node) && !Merge(*node)) ApplyFirstRule(*node);
    }
    return has_changed_;
  }

 private:
  // For a step of the engine. The last of `matched` goes.
  void EmitFired(const std::string& step, const std::vector<ir::Node*>& matched,
                 const std::vector<ir::Value*>& results = {}) {
    has_changed_ = true;
    if (session_.is_heard()) EmitFired(step, *matched.back(), {matched}, {}, results);
  }

  void EmitFired(const std::string& rule, const ir::Node& node, const Match& match,
                 const std::vector<ir::Node*>& created, const std::vector<ir::Value*>& results) {
    has_changed_ = true;
    session_.Emit([&] {
      Event event{Event::Kind::kFired, pass_.phase, &graph_, &node, rule, "", match.nodes, created};
      if (!results.empty()) event.replaced = match.replaced.empty() ? node.outputs : match.replaced;
      event.results = results;
      event.way = match.way;
      return event;
    });
  }

  void RemoveUnused(ir::Node& node) {
    EmitFired(Event::kRemove, {&node});
    Remove(node);
  }

  // Removes an unused node, and then the nodes that only it used.
  void Remove(ir::Node& first) {
    absl::InlinedVector<ir::Node*, 4> doomed = {&first};
    while (!doomed.empty()) {
      ir::Node* node = doomed.back();
      doomed.pop_back();
      if (node->is_removed) continue;
      const absl::InlinedVector<ir::Value*, 8> inputs(node->inputs.begin(), node->inputs.end());
      graph_.RemoveNode(node);
      for (const ir::Value* input : inputs) {
        if (input == nullptr || input->producer == nullptr) continue;
        if (input->producer->is_unused()) {
          doomed.push_back(input->producer);
        } else if (input->uses.size() <= kFewUsers) {
          worklist_.Add(input->producer);
          worklist_.AddUsers(*input, session_.reach());
        }
      }
    }
  }

  // `olds` are outputs of the nodes that go, among them all that are used.
  void Replace(const std::vector<ir::Value*>& olds, const std::vector<ir::Value*>& values) {
    absl::InlinedVector<ir::Node*, 4> roots;
    for (size_t k = 0; k < values.size(); ++k) {
      if (roots.empty() || roots.back() != olds[k]->producer) roots.push_back(olds[k]->producer);
      if (values[k] == nullptr) continue;
      worklist_.AddUsers(*olds[k], session_.reach());
      for (const ir::Use& use : olds[k]->uses) readers_.Note(values[k], *use.node);
      graph_.ReplaceUses(olds[k], values[k]);
    }
    for (ir::Node* root : roots) Remove(*root);
  }

  bool Fold(ir::Node& node) {
    if (!semantics::DependsOnlyOnConstants(node) || !IsWorthFolding(node)) return false;
    if (node.op->HasTag(kUnfoldedTag)) return false;
    if (!pass_.folds_quantizers && node.op->HasTag(rules::kQuantizerTag)) return false;
    std::vector<std::optional<ir::Tensor>> results;
    try {
      results = semantics::FoldNode(node);
    } catch (const Error&) {
      // It stays a node. If the cause was more than the limit on work, compiling it will say so.
      return false;
    }
    std::vector<ir::Value*> values(results.size());
    for (size_t k = 0; k < results.size(); ++k) {
      const ir::Value& output = *node.outputs[k];
      if (output.use_count() > 0) values[k] = graph_.AddConstant(output.name, results[k].value());
    }
    EmitFired(Event::kFold, {&node}, values);
    Replace(node.outputs, values);
    return true;
  }

  bool Merge(ir::Node& node) {
    ir::Node* twin = duplicates_.FindOrAdd(node);
    if (twin == nullptr) return false;
    EmitFired(Event::kMerge, {twin, &node}, twin->outputs);
    twin->origin = ir::Origin::Rewritten(Event::kMerge, {twin->origin, node.origin});
    worklist_.Add(twin);
    Replace(node.outputs, twin->outputs);
    return true;
  }

  void ApplyFirstRule(ir::Node& node) {
    const rules::Target* target =
        node.placement ? session_.library().FindTarget(node.placement->target) : pass_.target;
    if (target == nullptr) return;
    const std::optional<std::string> obstacle =
        pass_.phase == rules::Phase::kLegalize ? ObjectionToLowering(*target, node) : std::nullopt;
    for (const rules::Rule* rule : session_.RulesFor(*target, pass_.phase, *node.op)) {
      const bool may_match = MayMatch(rule->pattern, node);
      if (!session_.is_heard() && !may_match) continue;
      const bool is_noted =
          may_match && pass_.near_misses != nullptr && pass_.near_misses->Leads(*rule);
      if (is_noted) pass_.near_misses->Forget(*rule, node.position);
      Miss miss;
      const auto attempt = [&] {
        if (obstacle && rule->phase == rules::Phase::kLegalize) {
          miss = {*obstacle, 0};
          return false;
        }
        const auto take = [&](Match& match) {
          miss.progress = std::numeric_limits<int>::max();
          if (is_noted) miss.nodes = match.nodes;
          return MayDiffer(*rule, match, miss.reason) &&
                 Apply(node, match, rule, rule->name, *target, miss.reason);
        };
        return OfferMatches(*rule, *target, node, readers_,
                            session_.is_heard() || is_noted ? &miss : nullptr, take);
      };
      if (Attempt(rule->name, node, miss, attempt)) return;
      if (is_noted) pass_.near_misses->Note(*rule, node.position, miss);
    }
    const rules::Operator& op = rules::OperatorOf(node);
    if (op.expand && (pass_.phase == rules::Phase::kLegalize || op.HasTag(kShorthandTag)) &&
        !target->accepts.Has(&op) && !obstacle) {
      const std::string name = semantics::ExpansionName(op);
      Match match{{&node}, std::make_unique<lang::Evaluator>()};
      Miss miss{.progress = 0};
      Attempt(name, node, miss,
              [&] { return Apply(node, match, nullptr, name, *target, miss.reason); });
    }
  }

  // If it returns false, `reason` says why.
  bool MayDiffer(const rules::Rule& rule, const Match& match, std::string& reason) const {
    double steps = InexactSteps(rule, *match.nodes.back());
    for (const ir::Value* old : match.replaced)
      steps = std::max(steps, InexactSteps(rule, *old->producer));
    const Options& options = session_.options();
    if (steps == 0 || options.allows_inexact || options.only_rule != nullptr) return true;
    reason = absl::StrCat("The rule ", rule.name, " can move a result by ", steps,
                          steps == 1 ? " step" : " steps", ", so it needs --allow-inexact.");
    return false;
  }

  template <typename Action>
  bool Attempt(const std::string& rule, const ir::Node& node, const Miss& miss,
               const Action& action) {
    if (!session_.Try(rule, pass_.phase, graph_, node, miss, std::cref(action))) return false;
    CountRewrite(rule, last_position_);
    return true;
  }

  // `root` is the one at which the match was found. `source` is null for its own `expand`. If it
  // returns false, `reason` says why.
  bool Apply(ir::Node& root, Match& match, const rules::Rule* source, const std::string& rule,
             const rules::Target& target, std::string& reason) {
    semantics::NodeBuilder builder(graph_, *match.evaluator);
    std::vector<ir::Value*> values;
    try {
      RequireNoneBlocked(match.nodes);
      if (root.placement) RequireOneTarget(match.nodes, target);
      values = source == nullptr
                   ? builder.BuildExpansion(root)
                   : builder.BuildReplacement(*source->rewrite, rule, match.nodes, match.replaced);
      if (!match.replaced.empty()) RequireNoCycle(match, values);
      if (source != nullptr) RequireTagsToCarryOver(source->pattern, match, builder.created());
      if (root.placement) RequireAccepted(builder.created(), target);
      for (const ir::Node* node : builder.created()) {
        if (const auto objection = session_.Objection(*node)) throw Refusal(*objection);
      }
    } catch (const Refusal& refusal) {
      reason = refusal.what();
      return false;
    }
    builder.Keep();
    EmitFired(rule, root, match, builder.created(), values);
    // A rule that joins thousands of siblings one by one does not count as restless.
    last_position_ = root.position;
    for (const ir::Value* old : match.replaced)
      last_position_ = std::max(last_position_, old->producer->position);
    for (ir::Node* node : builder.created()) {
      for (const ir::Value* input : node->inputs) readers_.Note(input, *node);
    }
    Replace(match.replaced.empty() ? root.outputs : match.replaced, values);
    for (size_t k = builder.created().size(); k > 0; --k) {
      ir::Node* node = builder.created()[k - 1];
      if (!node->is_removed && node->is_unused()) Remove(*node);
      worklist_.Add(node);
    }
    return true;
  }

  static void RequireTagsToCarryOver(const rules::Pattern& pattern, const Match& match,
                                     const std::vector<ir::Node*>& created) {
    for (size_t k = 0; k < match.nodes.size(); ++k) {
      if (pattern.NodesOf(pattern.ways[match.way])[k].tags.empty()) continue;
      for (const ir::Node* node : created)
        semantics::RequireSameElementFunction(*match.nodes[k], *node);
    }
  }

  void RequireNoneBlocked(const std::vector<ir::Node*>& nodes) const {
    for (ir::Node* node : nodes) {
      if (pass_.screening != nullptr) pass_.screening->Screen(*node);
      if (IsBlocked(*node)) throw Refusal(absl::StrCat("No target takes ", node->Describe(), "."));
    }
  }

  static void RequireOneTarget(const std::vector<ir::Node*>& nodes, const rules::Target& target) {
    for (const ir::Node* node : nodes) {
      if (node->placement->target == target.name) continue;
      throw Refusal(absl::StrCat(node->Describe(), " is not placed on ", target.name, "."));
    }
  }

  // Nodes that only work on constants will be folded, so the target need not have them.
  static void RequireAccepted(const std::vector<ir::Node*>& nodes, const rules::Target& target) {
    std::set<const ir::Node*> folded;
    for (const ir::Node* node : nodes) {
      const auto is_constant = [&](const ir::Value* input) {
        return input == nullptr || input->constant || folded.contains(input->producer);
      };
      if (std::ranges::all_of(node->inputs, is_constant)) {
        folded.insert(node);
      } else if (const std::optional<std::string> objection = Objection(target, *node)) {
        throw Refusal(absl::StrCat(target.name, kResultNotTaken, *objection));
      }
    }
  }

  void CountRewrite(const std::string& rule, int64_t position) {
    const int count = ++rewrites_at_[position];
    if (count > kMostRewritesAtOnePosition / 2) restless_rules_.insert(rule);
    if (count <= kMostRewritesAtOnePosition) return;
    const bool grows = graph_.node_count() > first_node_count_ + kMostRewritesAtOnePosition / 8;
    const bool is_one = restless_rules_.size() == 1;
    const std::deque<rules::Rule>& rules = session_.library().rules();
    const int index = IndexOfName(rules, rule);
    throw Error(
        index < 0 ? Location() : rules[index].where(), "no-fixpoint",
        absl::StrCat(is_one ? "The rule " : "The rules ", absl::StrJoin(restless_rules_, " and "),
                     grows ? (is_one ? " grows the graph" : " grow the graph")
                           : (is_one ? " rewrites its own result" : " undo each other"),
                     " without end."),
        "Add a guard that refuses what has already been rewritten.");
  }

  ir::Graph& graph_;
  Session& session_;
  const Pass& pass_;
  const size_t first_node_count_;
  Worklist worklist_;
  Duplicates duplicates_;
  Readers readers_;
  // Of the latest root of the last rewrite.
  int64_t last_position_ = 0;
  absl::flat_hash_map<int64_t, int> rewrites_at_;
  std::set<std::string> restless_rules_;
  bool has_changed_ = false;
};

}  // namespace

bool RewriteToFixpoint(ir::Graph& graph, Session& session, const Pass& pass) {
  return Driver(graph, session, pass).Run();
}

}  // namespace regraft::rewrite
