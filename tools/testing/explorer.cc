#include "tools/testing/explorer.h"

#include <algorithm>

#include "engine/rewrite/matcher.h"
#include "tools/testing/neighbours.h"
#include "tools/testing/variants.h"

namespace regraft::testing {

using Kind = Knob::Kind;

Explorer::Explorer(const Subject& subject, Random& random)
    : Dice(random), subject_(subject), numbers_(NumbersIn(CodeOf(subject.rule))) {}

std::optional<Example> Explorer::Varied(const Example& example) {
  try {
    return Vary(example, subject_.library, subject_.rule, random());
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

std::optional<Example> Explorer::Neighbour(const Example& example) {
  const std::vector<Edit> edits = EditsToNeighbours(example);
  return edits.empty() ? std::nullopt : Edited(example, Pick(edits));
}

std::optional<Example> Explorer::Nudged(const Example& example, int64_t most) {
  std::vector<Knob> knobs = Knobs(example, most);
  // A kernel has more ways to go wrong in its sizes than in its numbers.
  if (subject_.rule.kernel && Below(4) != 0)
    std::erase_if(knobs, [](const Knob& knob) { return knob.kind > Kind::kAttribute; });
  if (knobs.empty()) return std::nullopt;
  const Knob& knob = Pick(knobs);
  return Moved(example, {knob, knob.Somewhere(Landmarks(example, numbers_), *this)}, most);
}

std::optional<Example> Explorer::Pushed(const Example& example, int64_t most) {
  std::vector<Move> moves = MovesToEnds(example, most);
  if (moves.empty()) return std::nullopt;
  std::optional<Example> pushed = Moved(example, Toss() ? moves[0] : Pick(moves), most);
  if (!pushed || Toss()) return pushed;
  moves = MovesToEnds(*pushed, most);
  std::erase_if(moves, [](const Move& move) { return move.knob.kind != Kind::kConstant; });
  const std::optional<Example> both = moves.empty() ? std::nullopt : Moved(*pushed, moves[0], most);
  return both ? both : pushed;
}

std::optional<Example> Explorer::Widened(const Example& example, int64_t most) {
  for (const Knob& knob : Knobs(example, most)) {
    if (knob.kind != Kind::kSize || knob.reach.high < 2 * knob.position) continue;
    std::optional<Example> wide =
        Edited(example, [&](Example& own) { knob.set(own, knob.reach.high); });
    if (wide && Asker(2 * most)(*wide) == Answer::kTaken) return wide;
  }
  return std::nullopt;
}

std::vector<Explorer::Move> Explorer::MovesToEnds(const Example& example, int64_t most) {
  std::vector<Move> moves;
  for (const Knob& knob : Knobs(example, most)) {
    moves.push_back({knob, knob.reach.low});
    moves.push_back({knob, knob.reach.high});
    if (knob.kind != Kind::kAttribute || knob.is_float) continue;
    moves.push_back({knob, knob.position + 1});
    moves.push_back({knob, knob.plausible.high});
  }
  Shuffle(moves);
  const auto grows = std::ranges::find_if(moves, [](const Move& move) {
    return move.knob.kind == Kind::kSize && move.knob.position > 1 && move.goal > 1;
  });
  if (grows != moves.end()) std::iter_swap(moves.begin(), grows);
  return moves;
}

std::optional<Example> Explorer::Moved(const Example& example, const Move& move, int64_t most) {
  const auto& [knob, goal] = move;
  const bool may_mend = !knob.is_float && knob.kind <= Kind::kAttribute &&
                        goal <= knob.plausible.high && goal < knob.reach.high;
  std::optional<Example> moved;
  if (may_mend) moved = TurnAndMend(example, knob, goal, Asker(most), *this);
  if (!moved) moved = Turn(example, knob, goal, Asker(most));
  if (moved) moved->Resample(random());
  return moved;
}

InputMaker Explorer::InputsFor(const Example& example) {
  return {example, Landmarks(example, numbers_), subject_.rule.tolerance == 0, random()};
}

std::vector<Knob> Explorer::Knobs(const Example& example, int64_t most) const {
  return KnobsOf(example, most, subject_.rule.tolerance == 0);
}

// Matching is much quicker than rewriting.
Question Explorer::Asker(int64_t most) {
  return [this, most](const Example& example) {
    constexpr double kForEachCall = 20;
    constexpr double kForEachOutput = 10;
    constexpr double kForEachElement = 0.005;
    work_ += kForEachCall * static_cast<double>(example.calls.size());
    for (const Example::Leaf& leaf : example.leaves)
      work_ += kForEachElement * static_cast<double>(leaf.data.size());
    ir::Graph graph;
    try {
      const TestGraph built = example.Build();
      // An operator may give an output for each row.
      for (const ir::Node* node : built.graph.Nodes())
        work_ += kForEachOutput * static_cast<double>(node->outputs.size());
      graph = built.Closed();
      if (!IsWithin(graph, most)) return Answer::kInvalid;
    } catch (const Error&) {
      return Answer::kInvalid;
    }
    const rules::Pattern& pattern = subject_.rule.pattern;
    const auto matches = [&](ir::Node* node) {
      return std::ranges::count(pattern.root().operators, node->op) > 0 &&
             rewrite::MatchRule(subject_.rule, subject_.target, *node, nullptr);
    };
    try {
      return std::ranges::any_of(graph.Nodes(), matches) ? Answer::kTaken : Answer::kRefused;
    } catch (const Error&) {
      // The trial then shows whether the rule is at fault.
      return Answer::kTaken;
    }
  };
}

}  // namespace regraft::testing
