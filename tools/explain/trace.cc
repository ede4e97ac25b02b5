#include "tools/explain/trace.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/ir/graph_text.h"
#include "tools/explain/step_diff.h"

namespace regraft::explain {
namespace {

using rewrite::Event;
using Outcome = Attempt::Outcome;

// The producers that have the operators which the pattern asks for above `root`. A refusal at the
// root is about them too.
std::vector<NodeLabel> NodesInReach(const rules::Pattern& pattern, const ir::Node& root) {
  std::vector<NodeLabel> reached;
  std::set<std::pair<size_t, const ir::Node*>> seen;
  std::vector<std::pair<size_t, const ir::Node*>> waiting;
  for (const rules::Pattern::Way& way : pattern.ways) {
    for (const size_t index : way.roots) waiting.emplace_back(index, &root);
  }
  while (!waiting.empty()) {
    const auto [index, node] = waiting.back();
    waiting.pop_back();
    for (const rules::Pattern::Operand& operand : pattern.nodes[index].operands) {
      for (const ir::Value* input : node->inputs) {
        if (!operand.producer || input == nullptr || input->producer == nullptr) continue;
        const auto& wanted = pattern.nodes[*operand.producer].operators;
        if (std::ranges::count(wanted, input->producer->op) == 0) continue;
        if (!seen.emplace(*operand.producer, input->producer).second) continue;
        waiting.emplace_back(*operand.producer, input->producer);
        reached.push_back(NodeLabel::Of(*input->producer));
      }
    }
  }
  return reached;
}

Attempt AttemptOf(Outcome outcome, const Event& event) {
  return {.outcome = outcome,
          .phase = event.phase,
          .rule = event.rule,
          .target = event.target,
          .node = NodeLabel::Of(*event.node),
          .reason = event.reason,
          .progress = event.progress};
}

}  // namespace

std::string NodeLabel::ToString() const {
  return absl::StrCat(Quoted(name), " (", Printable(op), ")");
}

std::string Attempt::ToString() const {
  const std::string at = node.ToString();
  switch (outcome) {
    case Outcome::kFired:
      return "fired at " + at;
    case Outcome::kUndone:
      return absl::StrCat("undone at ", at, ", since ", target,
                          " does not take the result: ", reason);
    case Outcome::kRefused:
      return absl::StrCat("refused at ", at, ": ", reason);
    case Outcome::kSkipped:
      return absl::StrCat("skipped at ", at, ": ", reason);
    case Outcome::kPlaced:
      return "takes " + at;
    case Outcome::kRejected:
      break;
  }
  return absl::StrCat("does not take ", at, ": ", reason);
}

OperatorCounts CountOperators(const ir::Graph& graph) {
  OperatorCounts counts;
  for (const ir::Node* node : graph.Nodes()) ++counts[node->op_name()];
  return counts;
}

Trace::Trace(const rules::Library& library, Detail detail) : detail_(detail) {
  for (const rules::Rule& rule : library.rules()) patterns_[rule.name] = &rule.pattern;
}

void Trace::Note(const Event& event) {
  switch (event.kind) {
    case Event::Kind::kPhaseBegan:
      phases_.push_back({event.phase, CountOperators(*event.graph)});
      break;
    case Event::Kind::kPhaseEnded:
      phases_.back().after = CountOperators(*event.graph);
      break;
    case Event::Kind::kFired:
      NoteFiring(event);
      break;
    case Event::Kind::kRefused:
      if (detail_.refusals) NoteRefusal(event);
      break;
    case Event::Kind::kSkipped:
      NoteSkip(event);
      break;
    case Event::Kind::kTrying:
      trial_ = attempts_.size();
      break;
    case Event::Kind::kPlaced:
    case Event::Kind::kRejected:
      NoteVerdict(event);
      break;
  }
}

std::vector<const Attempt*> Trace::Attempts() const {
  std::vector<const Attempt*> attempts;
  // A replacement may take over a node's name, and be refused in the same words.
  std::set<std::tuple<std::string, std::string, std::string>> refusals;
  for (const std::optional<Attempt>& attempt : attempts_) {
    if (attempt && (attempt->outcome != Outcome::kRefused ||
                    refusals.emplace(attempt->rule, attempt->node.name, attempt->reason).second)) {
      attempts.push_back(&*attempt);
    }
  }
  return attempts;
}

std::vector<const Attempt*> Trace::Skips() const {
  std::vector<const Attempt*> skips = Attempts();
  std::erase_if(skips, [](const Attempt* each) { return each->outcome != Outcome::kSkipped; });
  return skips;
}

std::vector<const Attempt*> Trace::Firings(rules::Phase phase) const {
  std::vector<const Attempt*> firings = Attempts();
  std::erase_if(firings, [&](const Attempt* each) {
    return each->outcome != Outcome::kFired || each->phase != phase;
  });
  return firings;
}

Trace::Meeting Trace::MeetingOf(const Event& event) {
  return {event.rule, event.node->position, event.node->name, event.node->op_name()};
}

void Trace::NoteFiring(const Event& event) {
  const auto [meeting, is_first] = meetings_.try_emplace(MeetingOf(event));
  if (!is_first && attempts_[meeting->second]->outcome == Outcome::kRefused) {
    attempts_[meeting->second].reset();
  }
  meeting->second = attempts_.size();

  Attempt attempt = AttemptOf(Outcome::kFired, event);
  const StepDiff step(event);
  for (const ir::Node* node : step.nodes()) {
    if (node != event.node) attempt.others.push_back(NodeLabel::Of(*node));
  }
  if (detail_.diffs) attempt.diff = step.Lines();
  attempts_.emplace_back(std::move(attempt));
}

void Trace::NoteRefusal(const Event& event) {
  const auto found = patterns_.find(event.rule);
  const bool is_fusion = found != patterns_.end() && found->second->Size() > 1;
  // A node on trial is cut off from its neighbours, so a fusion's reason would be untrue.
  if (trial_ && is_fusion && !found->second->MayBeOneNode()) return;
  const auto [meeting, is_first] = meetings_.try_emplace(MeetingOf(event));
  if (!is_first) {
    std::optional<Attempt>& earlier = attempts_[meeting->second];
    if (earlier->outcome != Outcome::kRefused || earlier->progress >= event.progress) return;
    earlier.reset();
  }
  meeting->second = attempts_.size();

  Attempt attempt = AttemptOf(Outcome::kRefused, event);
  if (is_fusion) attempt.others = NodesInReach(*found->second, *event.node);
  attempts_.emplace_back(std::move(attempt));
}

void Trace::NoteSkip(const Event& event) {
  const auto [meeting, is_first] = meetings_.try_emplace(MeetingOf(event));
  if (!is_first) {
    std::optional<Attempt>& earlier = attempts_[meeting->second];
    if (earlier->outcome == Outcome::kSkipped) return;
    if (earlier->outcome == Outcome::kRefused) earlier.reset();
  }
  meeting->second = attempts_.size();
  attempts_.emplace_back(AttemptOf(Outcome::kSkipped, event));
}

// After a trial that changed the node, the first verdict is on the result and the next on the node.
void Trace::NoteVerdict(const Event& event) {
  const bool is_rejected = event.kind == Event::Kind::kRejected;
  const size_t first = std::exchange(trial_, std::nullopt).value_or(attempts_.size());
  bool has_undone = false;
  for (size_t k = first; k < attempts_.size() && is_rejected; ++k) {
    if (!attempts_[k] || attempts_[k]->outcome != Outcome::kFired) continue;
    attempts_[k]->outcome = Outcome::kUndone;
    attempts_[k]->target = event.target;
    attempts_[k]->reason = event.reason;
    has_undone = true;
  }
  if (has_undone) return;
  attempts_.emplace_back(AttemptOf(is_rejected ? Outcome::kRejected : Outcome::kPlaced, event));
}

}  // namespace regraft::explain
