#include "engine/rewrite/cycles.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "engine/ir/control_flow.h"

namespace regraft::rewrite {
namespace {

using NodeSet = absl::flat_hash_set<const ir::Node*>;

constexpr size_t kMostNodesSearched = 4096;

// The producers of the root's operands, and of theirs as far as the match goes.
NodeSet SourcesOf(const ir::Node& root, const Match& match) {
  NodeSet sources;
  std::vector<const ir::Node*> waiting = {&root};
  while (!waiting.empty()) {
    const ir::Node* node = waiting.back();
    waiting.pop_back();
    for (const ir::Value* input : node->inputs) {
      if (input != nullptr && sources.insert(input->producer).second &&
          std::ranges::count(match.nodes, input->producer) > 0) {
        waiting.push_back(input->producer);
      }
    }
  }
  return sources;
}

}  // namespace

void RequireNoCycle(const Match& match, const std::vector<ir::Value*>& results) {
  // What all the roots are computed from is computed from none of them, so the search stops there.
  const ir::Node& first = *match.replaced[0]->producer;
  NodeSet seen = SourcesOf(first, match);
  NodeSet roots;
  for (const ir::Value* old : match.replaced) {
    roots.insert(old->producer);
    const NodeSet sources = SourcesOf(*old->producer, match);
    absl::erase_if(seen, [&](const ir::Node* node) { return !sources.contains(node); });
  }
  std::vector<const ir::Value*> waiting(results.begin(), results.end());
  for (size_t searched = 0; !waiting.empty();) {
    const ir::Node* node = waiting.back() == nullptr ? nullptr : waiting.back()->producer;
    waiting.pop_back();
    if (node == nullptr || node->region != first.region || ir::StartsLoop(*node) ||
        !seen.insert(node).second) {
      continue;
    }
    if (roots.contains(node)) {
      throw Refusal(
          absl::StrCat("The result would depend on ", node->Describe(), ", which it replaces."));
    }
    // An If or a loop runs as a whole, and any part of it may read a root.
    if (node->joins) {
      throw Refusal(absl::StrCat("The result would wait for ", node->Describe(),
                                 ", which ends an If or a loop that may need a root."));
    }
    if (++searched > kMostNodesSearched) {
      throw Refusal(absl::StrCat("The result rests on more than ", kMostNodesSearched,
                                 " nodes, any of which may need a root."));
    }
    waiting.insert(waiting.end(), node->inputs.begin(), node->inputs.end());
  }
}

}  // namespace regraft::rewrite
