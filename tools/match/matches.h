// Where a pattern matches in a model, and what it binds there.

#ifndef REGRAFT_TOOLS_MATCH_MATCHES_H_
#define REGRAFT_TOOLS_MATCH_MATCHES_H_

#include <optional>
#include <string>
#include <vector>

#include "tools/compiler/compiler.h"

namespace regraft::match {

struct Query {
  // A pattern, or the name of a rule.
  std::string pattern;
  // Conditions, which come after a rule's own guards.
  std::vector<std::string> guards;
  // The graph is taken as this phase starts. By default it is the rule's, or else the first.
  std::optional<rules::Phase> phase;

  bool names_rule() const { return pattern.find('(') == std::string::npos; }
};

struct Binding {
  std::string name;
  lang::Value value;
};

struct Found {
  // A root is last.
  std::vector<ir::Node*> nodes;
  std::vector<Binding> bindings;
};

// A node that has the operator of the pattern's root, and does not match.
struct NearMiss {
  const ir::Node* node = nullptr;
  std::string reason;
  int progress = 0;
};

struct Matches {
  rules::Phase phase = rules::Phase::kSimplify;
  std::string target;
  // The lists point into it.
  ir::Graph graph;
  // In the graph's order.
  std::vector<Found> found;
  // The nearest first.
  std::vector<NearMiss> misses;
  // Those that could not be imported, and which no pattern matches.
  int64_t opaque_count = 0;
};

// It takes the compiler's graph as far as the phase, without the query's rule.
Matches FindMatches(compiler::Compiler& compiler, const Query& query);

std::string MatchesText(const Matches& matches, bool shows_all);
std::string MatchesJson(const Matches& matches);

}  // namespace regraft::match

#endif  // REGRAFT_TOOLS_MATCH_MATCHES_H_
