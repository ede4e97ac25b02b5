// What one firing does to a graph.

#ifndef REGRAFT_TOOLS_EXPLAIN_STEP_DIFF_H_
#define REGRAFT_TOOLS_EXPLAIN_STEP_DIFF_H_

#include <set>
#include <string>
#include <vector>

#include "engine/rewrite/events.h"

namespace regraft::explain {

// Like its event, it is good only while the listener runs.
class StepDiff {
 public:
  explicit StepDiff(const rewrite::Event& firing);

  // The match, and the nodes that only it used. The root is last.
  const std::vector<const ir::Node*>& nodes() const { return nodes_; }
  // Lines of the graph's text form: "- " goes, "+ " is new, and "  " is matched but stays.
  std::vector<std::string> Lines() const;

 private:
  void FindRemoved();
  bool IsLeftUnused(const ir::Node& node) const;

  const rewrite::Event& firing_;
  std::vector<const ir::Node*> nodes_;
  std::set<const ir::Node*> removed_;
};

}  // namespace regraft::explain

#endif  // REGRAFT_TOOLS_EXPLAIN_STEP_DIFF_H_
